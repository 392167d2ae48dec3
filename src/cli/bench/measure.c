#include "cli/bench/measure.h"

#include "cli/job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What the output holds before a launch: no float type reads it as a plausible result. */
enum { POISON = 0xFB };

static outcome copy_once(contest *all, contender *who, uint8_t *sent, double *seconds)
{
    lk_stream *stream = lk_default_stream(all->call.device);
    size_t bytes = all->copied.bytes[0];
    void *const *at = all->copied.originals.at;
    for (size_t i = 0; i < bytes; i++)
        sent[i] = (uint8_t)(i * 0x9E3779B1U >> 24);
    CALL(lk_upload(stream, at[0], sent, bytes));
    CALL(lk_memset(stream, at[OUTPUT_TENSOR], POISON, bytes));
    STEP(time_launches(all, who, 1, seconds));
    CALL(lk_download(stream, sent + bytes, at[OUTPUT_TENSOR], bytes));
    who->standing = memcmp(sent, sent + bytes, bytes) == 0 ? VALID : INVALID;
    if (who->standing == INVALID)
        complain("%s changed what it copied", who->name);
    return DONE;
}

static outcome validate_copy(contest *all, contender *who, double *seconds)
{
    uint8_t *both = malloc(2 * all->copied.bytes[0]);
    if (!both)
        return REFUSE("no memory to check %s", who->name);
    outcome result = copy_once(all, who, both, seconds);
    free(both);
    return result;
}

static outcome validate_result(contest *all, contender *who, expectation wanted, double *seconds)
{
    job *call = &all->call;
    if (bytes_of(&call->output))
        CALL(lk_memset(lk_default_stream(call->device), call->device_output, POISON,
                       bytes_of(&call->output)));
    STEP(time_launches(all, who, 1, seconds));
    STEP(fetch_output(call));
    comparison found = compare_with(&call->output, wanted);
    who->tolerance_used = found.share;
    who->standing = found.share <= 1 ? VALID : INVALID;
    if (who->standing == INVALID)
        complain("%s, %s: element %" PRId64 " is %.9g, and should be %.9g", call->operation->name,
                 who->name, found.index, found.got, found.expected);
    return DONE;
}

static outcome take_note(contender *who, outcome result)
{
    if (result != DONE)
        who->standing = FAILED;
    return result == REFUSED ? REFUSED : DONE;
}

outcome validate_contender(contest *all, contender *who, expectation wanted, double *seconds)
{
    return take_note(who, who->kind == BY_DEVICE_COPY ? validate_copy(all, who, seconds)
                                                      : validate_result(all, who, wanted, seconds));
}

static outcome warm_up(contest *all, contender *who, double budget_seconds)
{
    double each;
    who->times = start_warming_up();
    do
        STEP(time_launches(all, who, who->times.launches, &each));
    while (!is_warm_after(&who->times, each, budget_seconds));
    return DONE;
}

static outcome take_sample(contest *all, contender *who)
{
    double seconds;
    STEP(time_launches(all, who, who->times.launches, &seconds));
    add_sample(&who->times, seconds);
    return DONE;
}

outcome time_contenders(contest *all, double budget_seconds)
{
    contender *end = all->contenders + all->count;
    for (contender *who = all->contenders; who < end; who++)
        if (who->standing == VALID)
            STEP(take_note(who, warm_up(all, who, budget_seconds)));
    for (bool sampled = true; sampled;) {
        sampled = false;
        for (contender *who = all->contenders; who < end; who++)
            if (who->standing == VALID && !has_enough(&who->times, budget_seconds)) {
                STEP(take_note(who, take_sample(all, who)));
                sampled = true;
            }
    }
    return DONE;
}
