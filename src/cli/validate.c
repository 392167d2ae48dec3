/* lanekit validate: each operation's cases against its reference, at an aligned address and again
 * one element past one. */
#include "cli/commands.h"
#include "cli/compare.h"
#include "cli/job.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The output starts as this byte too, which no float type reads as a plausible result. */
enum { GUARD_BYTES = 256, GUARD = 0xFB };

static outcome check_guard(const job *call, const char *guard, const char *side, const char *text)
{
    unsigned char bytes[GUARD_BYTES];
    CALL(lk_download(lk_default_stream(call->device), bytes, guard, sizeof bytes));
    for (int i = 0; i < GUARD_BYTES; i++)
        if (bytes[i] != GUARD) {
            complain("%s %s wrote %s its output", call->operation->name, text, side);
            return WRONG;
        }
    return DONE;
}

static outcome try_case(job *call, const char *text, int skew, comparison *found)
{
    STEP(generate_inputs(call));
    if (call->operation->roughen)
        call->operation->roughen(call);
    STEP(place_on_device(call, skew, GUARD_BYTES));
    char *output = call->device_output;
    size_t bytes = bytes_of(&call->output);
    CALL(lk_memset(lk_default_stream(call->device), output - GUARD_BYTES, GUARD,
                   bytes + 2 * (size_t)GUARD_BYTES));
    STEP(launch_job(call));
    STEP(fetch_output(call));
    STEP(compare_output(call, found));
    STEP(check_guard(call, output - GUARD_BYTES, "before", text));
    STEP(check_guard(call, output + bytes, "after", text));
    if (found->share <= 1)
        return DONE;
    complain("%s %s, %s: element %" PRId64 " is %.9g, and should be %.9g", call->operation->name,
             text, skew ? "misaligned" : "aligned", found->index, found->got, found->expected);
    return WRONG;
}

static outcome validate_case(lk_device *device, const operation *op, const char *text, int skew,
                             comparison *found)
{
    char line[256], *words[MAX_WORDS], *rest = line;
    int count = 0;
    snprintf(line, sizeof line, "%s", text);
    while (rest)
        words[count++] = strsep(&rest, " ");
    options given;
    STEP(parse_options(count, words, &given));
    job call = {.operation = op, .options = &given, .device = device};
    outcome result = try_case(&call, text, skew, found);
    free_job(&call);
    return result;
}

static outcome validate_operation(lk_device *device, const operation *op)
{
    if (!runs_on(op, device)) {
        printf("%-20s %34s  skipped: needs clusters\n", op->name, "");
        return DONE;
    }
    comparison worst = {0};
    int cases = 0, failed = 0;
    for (const char *const *text = op->cases; *text; text++)
        for (int skew = 0; skew < 2; skew++, cases++) {
            comparison found = {0};
            outcome result = validate_case(device, op, *text,
                                           op->alignment ? skew * op->alignment : skew, &found);
            if (result == REFUSED)
                return REFUSED;
            failed += result == WRONG;
            worst.error = fmax(worst.error, found.error);
            worst.share = fmax(worst.share, found.share);
        }
    printf("%-20s %6d %12.2e %13.0f%%  %s\n", op->name, cases, worst.error, 100 * worst.share,
           failed ? "FAILED" : "ok");
    fflush(stdout);
    return failed ? WRONG : DONE;
}

outcome validate_command(const options *given)
{
    STEP(allow_only(given, OPTIONS(DEVICE_OPTIONS), NULL, "validate"));
    const operation *named[MAX_WORDS] = {0};
    for (int i = 1; i < given->word_count; i++)
        STEP(find_operation(given->words[i], &named[i - 1]));
    lk_device *device = NULL;
    outcome result = open_device(given, &device);
    if (result == DONE)
        printf("%s: %s\n%-20s %6s %12s %14s  %s\n", lk_device_describe(device)->name,
               lk_device_describe(device)->description, "operation", "cases", "worst error",
               "of tolerance", "result");
    const operation *op;
    for (int i = 0; (op = *named ? named[i] : operation_at(i)) && device && result != REFUSED;
         i++) {
        outcome own = validate_operation(device, op);
        result = own > result ? own : result;
    }
    close_device(given, device);
    return result;
}
