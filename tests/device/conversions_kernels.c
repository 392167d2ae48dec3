#include "arguments.h"
#include "conversions.h"

#include <lanekit/device.h>

#define RUNS_OF(T)                                        \
    do {                                                  \
        LK_STATIC_BUFFER(T, RUN) nearest, saturated;      \
        LK_CONVERT_EACH(nearest, given);                  \
        LK_CONVERT_EACH_SATURATING(saturated, given);     \
        LK_CONVERT_EACH(widened, nearest);                \
        LK_STATIC_FOR (i, RUN) {                          \
            out->nearest[i] = LK_AT(nearest, i).bits;     \
            out->saturated[i] = LK_AT(saturated, i).bits; \
            out->widened[i] = LK_AT(widened, i);          \
        }                                                 \
    } while (0)

/* Each thread's run of floats, to the type `mode`. */
LK_KERNEL(runs, test_args, args, 64)
{
    int at = lk_block_id(LK_X) * 64 + lk_thread_id();
    converted *out = (converted *)args.out + at;
    LK_STATIC_BUFFER(float, RUN) given, widened;
    LK_STATIC_FOR (i, RUN)
        LK_AT(given, i) = ((const float *)args.in)[RUN * at + i];
    switch (args.mode) {
    case LK_F16: RUNS_OF(lk_f16); break;
    case LK_BF16: RUNS_OF(lk_bf16); break;
    case LK_E4M3: RUNS_OF(lk_e4m3); break;
    case LK_E5M2: RUNS_OF(lk_e5m2); break;
    case LK_E4M3FNUZ: RUNS_OF(lk_e4m3fnuz); break;
    default: RUNS_OF(lk_e5m2fnuz); break;
    }
}

/* Each thread's floats to bf16 and on to e5m2: as a pair, and then one by one. */
LK_KERNEL(chains, test_args, args, 64)
{
    int at = lk_block_id(LK_X) * 64 + lk_thread_id();
    uint16_t *out = (uint16_t *)args.out + 8 * at;
    LK_STATIC_BUFFER(float, 2) given;
    LK_STATIC_BUFFER(lk_bf16, 2) halves;
    LK_STATIC_BUFFER(lk_e5m2, 2) bytes;
    LK_ASSIGN(given, ((const float *)args.in)[2 * at], ((const float *)args.in)[2 * at + 1]);
    LK_CONVERT_EACH(halves, given);
    LK_CONVERT_EACH(bytes, halves);
    LK_STATIC_FOR (i, 2) {
        out[i] = LK_AT(halves, i).bits;
        out[2 + i] = LK_AT(bytes, i).bits;
        out[4 + i] = LK_CONVERT(lk_bf16, LK_AT(given, i)).bits;
        out[6 + i] = LK_CONVERT(lk_e5m2, LK_AT(halves, i)).bits;
    }
}

LK_KERNEL(blocks, test_args, args, 64)
{
    int at = lk_block_id(LK_X) * 64 + lk_thread_id();
    ((quantised *)args.out)[at] =
        quantise((const float *)args.in + LK_MX_BLOCK * at, at % LK_MX_BLOCK);
}
