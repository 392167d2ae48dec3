/* gpt2 FOLDER [DEVICE]: continues the prompt greedily, and compares each step with the reference.
 */
#include "model.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Of a logit's error, as a share of the step's largest logit: four roundings to f16. */
static const double tolerance = 0x1p-9;

/* A row of `spellings` is a length, then that many bytes. */
static void print_token(array spellings, int64_t token)
{
    const uint8_t *row = (const uint8_t *)spellings.data + token * spellings.columns;
    fwrite(row + 1, 1, (size_t)lk_min((int64_t)row[0], spellings.columns - 1), stdout);
    fflush(stdout);
}

static double largest_difference(const float *a, const float *b, int64_t count)
{
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        double difference = fabs((double)a[i] - (b ? b[i] : 0));
        largest = isnan(difference) ? INFINITY : fmax(largest, difference);
    }
    return largest;
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3)
        fail("usage: gpt2 FOLDER [DEVICE], with a folder that prepare.py wrote");
    array prompt = read_array(argv[1], "prompt", LK_I64, 1, ANY);
    array expected = read_array(argv[1], "reference_tokens", LK_I64, 1, ANY);
    int64_t steps = expected.columns;
    lk_device *device;
    check(lk_device_open(argc == 3 ? argv[2] : NULL, &device));
    lk_stream *stream = lk_default_stream(device);
    model m;
    load_model(&m, device, argv[1], prompt.columns + steps);
    array spellings = read_array(argv[1], "spellings", LK_U8, m.vocabulary, ANY);
    array reference = read_array(argv[1], "reference_logits", LK_F32, steps, m.vocabulary);
    float *logits = malloc((size_t)m.vocabulary * sizeof *logits);
    if (!logits)
        fail("out of memory");

    for (const int64_t *first = prompt.data, *token = first; token < first + prompt.columns;
         token++) {
        if (*token < 0 || *token >= m.vocabulary)
            fail("the prompt's token %" PRId64 " is not in the vocabulary", *token);
        print_token(spellings, *token);
    }
    check(lk_upload(stream, m.tokens, prompt.data, prompt.bytes));
    int64_t agreeing = 0;
    double worst = 0, worst_share = 0;
    for (int64_t step = 0; step < steps; step++) {
        int64_t known = prompt.columns + step, fresh = step == 0 ? known : 1, token;
        predict(&m, known - fresh, fresh);
        check(lk_download(stream, &token, m.tokens + known, sizeof token));
        check(lk_download(stream, logits, m.logits, (size_t)m.vocabulary * sizeof *logits));
        print_token(spellings, token);
        const float *wanted = (const float *)reference.data + step * m.vocabulary;
        double error = largest_difference(logits, wanted, m.vocabulary);
        worst = fmax(worst, error);
        worst_share = fmax(worst_share, error / largest_difference(wanted, NULL, m.vocabulary));
        agreeing += token == ((const int64_t *)expected.data)[step];
    }
    printf("\n\n%s: %" PRId64 " of %" PRId64
           " tokens equal the reference's; logits differ by up to "
           "%.3g, or %.2g of the largest (%.2g is allowed)\n",
           lk_device_describe(device)->name, agreeing, steps, worst, worst_share, tolerance);
    lk_device_close(device);
    void *held[] = {prompt.data, expected.data, spellings.data, reference.data, logits};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        free(held[i]);
    return agreeing == steps && worst_share <= tolerance ? 0 : 1;
}
