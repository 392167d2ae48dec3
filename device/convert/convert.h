/* From any float type to another, by way of f32, which holds every smaller one exactly. One
 * instance serves all pairs, since the branches are uniform and the time goes to memory. */
#include "arguments.h"

#include <lanekit/device.h>

enum { PER_BLOCK = THREADS * CONVERT_WIDTH };
typedef LK_STATIC_BUFFER(float, CONVERT_WIDTH) floats;

#define LOAD(T, widen)                                                           \
    do {                                                                         \
        LK_STATIC_BUFFER(T, CONVERT_WIDTH) stored;                               \
        lk_load(&stored, lk_bind_global((const T *)args.in + first, count), at); \
        LK_STATIC_FOR (i, CONVERT_WIDTH)                                         \
            LK_AT(values, i) = widen(LK_AT(stored, i));                          \
    } while (0)

/* An f64 must be rounded only once on its way to a small float. */
#define FROM_F64(x) (args.out_type == LK_F32 ? (float)(x) : lk_round_to_odd(x))

LK_DEVICE floats load(convert_arguments args, int64_t first, int count, int at)
{
    floats values;
    switch (args.in_type) {
    case LK_F64: LOAD(double, FROM_F64); break;
    case LK_F32: LOAD(float, lk_to_f32); break;
    case LK_F16: LOAD(lk_f16, lk_to_f32); break;
    case LK_BF16: LOAD(lk_bf16, lk_to_f32); break;
    case LK_E4M3: LOAD(lk_e4m3, lk_to_f32); break;
    case LK_E5M2: LOAD(lk_e5m2, lk_to_f32); break;
    case LK_E4M3FNUZ: LOAD(lk_e4m3fnuz, lk_to_f32); break;
    default: LOAD(lk_e5m2fnuz, lk_to_f32); break;
    }
    return values;
}

#define STORE(T)                                                             \
    do {                                                                     \
        LK_STATIC_BUFFER(T, CONVERT_WIDTH) stored;                           \
        LK_CONVERT_EACH(stored, values);                                     \
        lk_store(lk_bind_global((T *)args.out + first, count), at, &stored); \
    } while (0)

LK_KERNEL(NAME, convert_arguments, args, THREADS)
{
    int64_t first = lk_flat_block_id() * PER_BLOCK;
    int count = lk_clamp_count(args.count - first, PER_BLOCK), at = lk_thread_id() * CONVERT_WIDTH;
    floats values = load(args, first, count, at);
    if (args.limit != 0)
        LK_STATIC_FOR (i, CONVERT_WIDTH) {
            float x = LK_AT(values, i);
            LK_AT(values, i) = x > args.limit ? args.limit : x < -args.limit ? -args.limit : x;
        }
    switch (args.out_type) {
    case LK_F32: STORE(float); break;
    case LK_F16: STORE(lk_f16); break;
    case LK_BF16: STORE(lk_bf16); break;
    case LK_E4M3: STORE(lk_e4m3); break;
    case LK_E5M2: STORE(lk_e5m2); break;
    case LK_E4M3FNUZ: STORE(lk_e4m3fnuz); break;
    default: STORE(lk_e5m2fnuz); break;
    }
}
