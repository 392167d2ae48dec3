/* Moves runs of f32, f16 or bf16 whose type is known only at run time, so that one instance of a
 * kernel serves all three. Loading and widening are apart, so that several loads can be in flight.
 */
#ifndef DEVICE_COMMON_FLOAT_RUN_H
#define DEVICE_COMMON_FLOAT_RUN_H

#include "common/run_grid.h"

#include <lanekit/device.h>

typedef LK_STATIC_BUFFER(float, RUN) float_run;
typedef LK_STATIC_BUFFER(uint16_t, RUN) narrow_run;

/* Only the member for the run's type is loaded. */
typedef struct stored_run {
    float_run wide;
    narrow_run narrow;
} stored_run;

LK_DEVICE uint32_t own_run(void)
{
    return (uint32_t)lk_block_id(LK_X) * THREADS + (uint32_t)lk_thread_id();
}

/* Loads the first `count` elements from element `at` on, and gives zero for the rest. */
LK_DEVICE stored_run load_run(lk_type type, const void *tensor, int64_t at, int count)
{
    stored_run run;
    LK_CLEAR(run.wide);
    LK_CLEAR(run.narrow);
    if (type == LK_F32)
        lk_load_from(&run.wide, (const float *)tensor + at, count);
    else
        lk_load_from(&run.narrow, (const uint16_t *)tensor + at, count);
    return run;
}

#define WIDEN(T)                             \
    LK_STATIC_FOR (i, RUN) {                 \
        T value = {LK_AT(run.narrow, i)};    \
        LK_AT(values, i) = lk_to_f32(value); \
    }

LK_DEVICE float_run widen_run(lk_type type, stored_run run)
{
    float_run values = run.wide;
    if (type == LK_F16)
        WIDEN(lk_f16)
    else if (type == LK_BF16)
        WIDEN(lk_bf16)
    return values;
}

/* Rounds a float_run to T, and puts the bits into a static buffer of integers. */
#define ROUND_TO_BITS(T, integers, values)               \
    do {                                                 \
        LK_STATIC_BUFFER(T, RUN) rounded;                \
        LK_CONVERT_EACH(rounded, values);                \
        LK_STATIC_FOR (i, RUN)                           \
            LK_AT(integers, i) = LK_AT(rounded, i).bits; \
    } while (0)

LK_DEVICE void store_run(lk_type type, void *tensor, int64_t at, float_run values, int count)
{
    if (type == LK_F32) {
        lk_store_to((float *)tensor + at, &values, count);
        return;
    }
    narrow_run narrow;
    if (type == LK_F16)
        ROUND_TO_BITS(lk_f16, narrow, values);
    else
        ROUND_TO_BITS(lk_bf16, narrow, values);
    lk_store_to((uint16_t *)tensor + at, &narrow, count);
}

typedef struct run_pair {
    float_run first, second;
} run_pair;

/* Sorts two consecutive runs into their even elements and their odd ones. */
LK_DEVICE run_pair deinterleave(run_pair mixed)
{
    run_pair apart;
    LK_STATIC_FOR (i, RUN / 2) {
        LK_AT(apart.first, i) = LK_AT(mixed.first, 2 * i);
        LK_AT(apart.second, i) = LK_AT(mixed.first, 2 * i + 1);
        LK_AT(apart.first, RUN / 2 + i) = LK_AT(mixed.second, 2 * i);
        LK_AT(apart.second, RUN / 2 + i) = LK_AT(mixed.second, 2 * i + 1);
    }
    return apart;
}

LK_DEVICE run_pair interleave(run_pair apart)
{
    run_pair mixed;
    LK_STATIC_FOR (i, RUN / 2) {
        LK_AT(mixed.first, 2 * i) = LK_AT(apart.first, i);
        LK_AT(mixed.first, 2 * i + 1) = LK_AT(apart.second, i);
        LK_AT(mixed.second, 2 * i) = LK_AT(apart.first, RUN / 2 + i);
        LK_AT(mixed.second, 2 * i + 1) = LK_AT(apart.second, RUN / 2 + i);
    }
    return mixed;
}

#endif
