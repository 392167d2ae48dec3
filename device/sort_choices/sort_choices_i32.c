/* A stable counting sort. A block takes one group, and reads all the choices twice: to count those
 * of earlier groups, and to number its own. So it needs no atomics, workspace or second launch. */
#include "arguments.h"

#include <lanekit/device.h>

enum { PER_THREAD = 16, STEP = THREADS * PER_THREAD };
typedef LK_STATIC_BUFFER(int32_t, PER_THREAD) group_run;

/* A bad choice counts as of the group after the last, and one past the end as of a later one yet.
 */
LK_DEVICE group_run load_groups(sort_choices_arguments args, int first)
{
    group_run run;
    lk_load_from(&run, args.choices + first, args.count - first);
    LK_STATIC_FOR (i, PER_THREAD)
        LK_AT(run, i) = first + i < args.count
                            ? (int32_t)lk_min((uint32_t)LK_AT(run, i), (uint32_t)args.groups)
                            : INT32_MAX;
    return run;
}

LK_KERNEL(sort_choices_i32, sort_choices_arguments, args, THREADS)
{
    LK_BLOCK_SCRATCH(scratch, THREADS);
    int group = lk_block_id(LK_X), own_first = lk_thread_id() * PER_THREAD;
    bool is_kept = group < args.groups;

    int earlier = 0;
    for (int first = own_first; first < args.count; first += STEP) {
        group_run run = load_groups(args, first);
        LK_STATIC_FOR (i, PER_THREAD)
            earlier += LK_AT(run, i) < group;
    }
    int end = lk_block_reduce(&scratch, lk_add, earlier);

    for (int step = 0; step < args.count; step += STEP) {
        int first = step + own_first, found = 0, found_in_step;
        group_run run = load_groups(args, first);
        LK_STATIC_FOR (i, PER_THREAD)
            found += LK_AT(run, i) == group;
        int place = end + lk_block_scan_exclusive(&scratch, lk_add, 0, found, &found_in_step);
        end += found_in_step;
        LK_STATIC_FOR (i, PER_THREAD)
            if (LK_AT(run, i) == group) {
                args.places[first + i] = is_kept ? place : -1;
                args.row_numbers[place++] =
                    is_kept ? (int)lk_divide((uint32_t)(first + i), args.k) : -1;
            }
    }
    if (is_kept && lk_thread_id() == 0)
        args.ends[group] = end;
}
