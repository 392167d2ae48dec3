/* A command line, an argument a line, as far as the plan of the operation that it names. */
#include "fuzz.h"

#include "cli/job.h"

/* Large shapes are valid, but only slow to fill. */
static bool is_small(const options *given, const option *which)
{
    shape sizes = {0};
    if (read_numbers(given, which, &sizes) != DONE)
        return true;
    double count = 1;
    for (int i = 0; i < sizes.rank; i++)
        count *= sizes.sizes[i] > 1 ? (double)sizes.sizes[i] : 1;
    return count <= 2048;
}

static void use(const options *given)
{
    allow_only(given, OPTIONS(DEVICE_OPTIONS), NULL, "a command");
    for (int i = 0; i < given->count; i++) {
        const option *which = given->given[i].which;
        lk_type type = LK_F32;
        shape list = {0};
        float number;
        read_float(given, which, &number);
        HOLDS(read_type(given, which, &type) != DONE || lk_type_bytes(type) > 0);
        HOLDS(read_numbers(given, which, &list) != DONE || list.rank <= MAX_RANK);
    }
    job call = {.options = given};
    if (given->word_count > 0 && find_operation(given->words[0], &call.operation) == DONE &&
        is_small(given, &shape_option) && is_small(given, &(option){.name = "--shape-b"}))
        generate_inputs(&call);
    free_job(&call);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { MOST = 2 * MAX_WORDS };
    char *text = as_text(data, size), *arguments[MOST];
    int count = 0;
    for (char *rest = text; rest && count < MOST;)
        arguments[count++] = strdup(strsep(&rest, "\n"));
    options given;
    if (parse_options(count, arguments, &given) == DONE)
        use(&given);
    while (count > 0)
        free(arguments[--count]);
    free(text);
    return 0;
}
