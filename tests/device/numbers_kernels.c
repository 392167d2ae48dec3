#include "arguments.h"

#include <lanekit/device.h>

/* Six results for each of n floats. */
LK_KERNEL(functions, test_args, args, 64)
{
    int at = lk_block_id(LK_X) * 64 + lk_thread_id();
    float x = ((const float *)args.in)[at];
    LK_STATIC_BUFFER(float, 6) results;
    LK_ASSIGN(results, lk_exp(x), lk_exp2(x), lk_log(x), lk_rsqrt(x), lk_tanh(x), lk_erf(x));
    lk_store(lk_bind_global((float *)args.out, 6 * args.n), 6 * at, &results);
}

LK_KERNEL(angles_and_roots, test_args, args, 64)
{
    int at = lk_block_id(LK_X) * 64 + lk_thread_id();
    float x = ((const float *)args.in)[at];
    LK_STATIC_BUFFER(float, 4) results;
    LK_ASSIGN(results, lk_sin(x), lk_cos(x), lk_sqrt(lk_abs(x)), lk_floor(x));
    lk_store(lk_bind_global((float *)args.out, 4 * args.n), 4 * at, &results);
}

#define ROUND_TRIPS(T)                               \
    out[0] = lk_to_f32(LK_CONVERT_SATURATING(T, x)); \
    out[1] = lk_to_f32(LK_CONVERT_STOCHASTIC(T, x, lk_random((uint64_t)args.n, (uint64_t)at)))

/* Each float to the type `mode` and back: saturating, and stochastic with the seed n. */
LK_KERNEL(roundings, test_args, args, 64)
{
    int at = lk_block_id(LK_X) * 64 + lk_thread_id();
    float x = ((const float *)args.in)[at], *out = (float *)args.out + 2 * at;
    switch (args.mode) {
    case LK_F16: ROUND_TRIPS(lk_f16); break;
    case LK_BF16: ROUND_TRIPS(lk_bf16); break;
    case LK_E4M3: ROUND_TRIPS(lk_e4m3); break;
    case LK_E5M2: ROUND_TRIPS(lk_e5m2); break;
    case LK_E4M3FNUZ: ROUND_TRIPS(lk_e4m3fnuz); break;
    default: ROUND_TRIPS(lk_e5m2fnuz); break;
    }
}

/* The minimum and the maximum of each thread's pair of floats. */
LK_KERNEL(extremes, test_args, args, 4)
{
    const float *pair = (const float *)args.in + 2 * lk_thread_id();
    float *out = (float *)args.out + 2 * lk_thread_id();
    out[0] = lk_min(pair[0], pair[1]);
    out[1] = lk_max(pair[0], pair[1]);
}

LK_KERNEL(quotients, test_args, args, 64)
{
    int at = lk_block_id(LK_X) * 64 + lk_thread_id();
    const double *pair = (const double *)args.in + 2 * at;
    ((double *)args.out)[at] = pair[0] / pair[1];
}
