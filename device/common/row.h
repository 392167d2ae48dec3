/* What the kernels that work on rows share. A team, which is a wave or a whole block, walks a row
 * in steps of one vector per thread. The including file defines ELEMENT, and NUMBER if it does not
 * compute in f32. */
#ifndef DEVICE_ROW_H
#define DEVICE_ROW_H

#include "common/row_arguments.h"

#include <lanekit/device.h>

#ifndef NUMBER
#define NUMBER float
#endif

enum { WIDTH = VECTOR_BYTES / sizeof(ELEMENT) };
typedef LK_STATIC_BUFFER(ELEMENT, WIDTH) vector;
typedef LK_STATIC_BUFFER(NUMBER, WIDTH) numbers;

typedef struct row_team {
    bool is_wave;
    int rank;
    int stride; /* the elements of one step */
    int64_t row;
} row_team;

LK_DEVICE row_team team_for(int64_t columns)
{
    row_team team = {false, lk_thread_id(), THREADS * WIDTH, lk_flat_block_id()};
    if (columns <= WAVE_ROW_LIMIT) {
        team.is_wave = true;
        team.rank = lk_lane_id();
        team.stride = LK_WAVE_SIZE * WIDTH;
        team.row = team.row * (THREADS / LK_WAVE_SIZE) + lk_wave_id();
    }
    return team;
}

#define TEAM_REDUCE(team, scratch, op, value) \
    ((team).is_wave ? lk_reduce(LK_WAVE, op, value) : lk_block_reduce(scratch, op, value))

/* The thread's vector of the step that starts at column `first`, with `padding` past the row's end.
 */
LK_DEVICE numbers load_step(row_team team, row_arguments args, int64_t first, NUMBER padding)
{
    const ELEMENT *start = (const ELEMENT *)args.in + team.row * args.columns + first;
    LK_GLOBAL(ELEMENT) step =
        lk_bind_global(start, lk_clamp_count(args.columns - first, team.stride));
    vector stored;
    numbers values;
    lk_load(&stored, lk_with_invalid(step, LK_CONVERT(ELEMENT, padding)), team.rank * WIDTH);
    LK_CONVERT_EACH(values, stored);
    return values;
}

LK_DEVICE void store_step(row_team team, row_arguments args, int64_t first, numbers values)
{
    ELEMENT *start = (ELEMENT *)args.out + team.row * args.columns + first;
    vector stored;
    LK_CONVERT_EACH(stored, values);
    lk_store(lk_bind_global(start, lk_clamp_count(args.columns - first, team.stride)),
             team.rank * WIDTH, &stored);
}

#endif
