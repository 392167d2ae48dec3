#include "arguments.h"

#include <lanekit/device.h>

/* Sixteen results for each of n floats. */
LK_KERNEL(functions, test_args, args, 64)
{
    int at = lk_block_id(LK_X) * 64 + lk_thread_id();
    float x = ((const float *)args.in)[at];
    LK_STATIC_BUFFER(float, 16) results;
    LK_ASSIGN(results, lk_exp(x), lk_exp2(x), lk_log(x), lk_rsqrt(x), lk_tanh(x), lk_erf(x),
              lk_sin(x), lk_cos(x), lk_sqrt(x), lk_floor(x), lk_relu(x), lk_sigmoid(x), lk_silu(x),
              lk_gelu(x), lk_gelu_tanh(x), lk_activate((lk_activation)args.mode, x));
    lk_store(lk_bind_global((float *)args.out, 16 * args.n), 16 * at, &results);
}

/* Eight results for each double. */
LK_KERNEL(wide_functions, test_args, args, 64)
{
    int at = lk_block_id(LK_X) * 64 + lk_thread_id();
    double x = ((const double *)args.in)[at];
    LK_STATIC_BUFFER(double, 8) results;
    LK_ASSIGN(results, lk_exp(x), lk_exp2(x), lk_log(x), lk_rsqrt(x), lk_tanh(x), lk_erf(x),
              lk_sin(x), lk_cos(x));
    lk_store(lk_bind_global((double *)args.out, 8 * args.n), 8 * at, &results);
}

LK_KERNEL(of_doubles, test_args, args, 1)
{
    double *out = (double *)args.out, x = out[0];
    out[0] = lk_sqrt(x);
    out[1] = lk_rsqrt(x);
    out[2] = lk_floor(x);
    out[3] = lk_fma(x, 3, 1.0F);
    out[4] = sizeof lk_sqrt(args.n) + sizeof lk_fma(1.0F, 2, 3.0F);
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
