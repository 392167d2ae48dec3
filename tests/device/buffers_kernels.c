#include "buffers.h"

#include <lanekit/device.h>

#define LOAD_THEN_STORE(from, to)                                              \
    do {                                                                       \
        lk_load_first(&loaded, lk_with_invalid(from, invalid), p.at, p.count); \
        lk_store_first(to, p.at, &given, p.count);                             \
    } while (0)

/* Loads from a copy of `in`, and stores what `in` holds after its first ELEMENTS. */
#define DEFINE_PROBE(name, T, W)                                                             \
    LK_KERNEL(name, test_args, args, 1)                                                      \
    {                                                                                        \
        LK_SHARED_BUFFER(T, lds, ELEMENTS + 4);                                              \
        const probe p = ((const probe *)args.extra)[lk_block_id(LK_X)];                      \
        const T *in = (const T *)args.in + p.skew;                                           \
        char *region = (char *)args.out + lk_block_id(LK_X) * REGION;                        \
        T *out = (T *)region + p.skew, invalid;                                              \
        LK_STATIC_BUFFER(T, W) loaded, given;                                                \
        LK_STATIC_BUFFER(T, ELEMENTS) held;                                                  \
        LKI_SET_BYTES(&invalid, p.has_invalid ? INVALID_BYTE : 0, sizeof invalid);           \
        LK_STATIC_FOR (i, W)                                                                 \
            LK_AT(given, i) = in[ELEMENTS + i];                                              \
        if (p.space == LK_SPACE_GLOBAL) {                                                    \
            LOAD_THEN_STORE(lk_bind_global(in, p.size), lk_bind_global(out, p.size));        \
        } else if (p.space == LK_SPACE_CONSTANT) {                                           \
            LOAD_THEN_STORE(lk_bind_constant(in, p.size), lk_bind_global(out, p.size));      \
        } else if (p.space == LK_SPACE_SHARED) {                                             \
            for (int i = 0; i < p.size; i++)                                                 \
                lk_set(lds, p.skew + i, in[i]);                                              \
            LOAD_THEN_STORE(lk_window(lds, p.skew, p.size), lk_window(lds, p.skew, p.size)); \
            for (int i = 0; i < p.size; i++)                                                 \
                out[i] = lk_get(lds, p.skew + i);                                            \
        } else {                                                                             \
            LK_STATIC_FOR (i, ELEMENTS)                                                      \
                LK_AT(held, i) = in[i];                                                      \
            LOAD_THEN_STORE(lk_bind_local(&held), lk_bind_local(&held));                     \
            LK_STATIC_FOR (i, ELEMENTS)                                                      \
                out[i] = LK_AT(held, i);                                                     \
        }                                                                                    \
        lk_store(lk_bind_global((T *)(region + LOADED_AT), W), 0, &loaded);                  \
    }
PROBES(DEFINE_PROBE)

/* An f16 buffer of three, by the default form and by the target's bare instruction. */
LK_KERNEL(across_the_end, test_args, args, 1)
{
    LK_STATIC_BUFFER(lk_f16, 4) exact, bare;
    lk_global_f16 out = lk_bind_global((lk_f16 *)args.out, 8);
    lk_load(&exact, lk_bind_global((const lk_f16 *)args.in, 3), 0);
    LK_CLEAR(bare);
#if !LK_IS_NVIDIA
    lki_range range = {(char *)args.in, 6};
    lki_buffer_load(&bare, 8, range, 0, 0, LK_CACHE_DEFAULT);
#endif
    lk_store(out, 0, &exact);
    lk_store(out, 4, &bare);
}

/* Thread t moves vector t + 2 of n floats through LDS, unless t is 1. */
LK_KERNEL(fast_forms, test_args, args, 8)
{
    LK_SHARED_BUFFER(float, lds, 40);
    LK_STATIC_BUFFER(float, 4) values, past;
    int at = 4 * lk_thread_id();
    lk_global_f32 in =
        lk_with_cache(lk_bind_global((const float *)args.in, args.n), LK_CACHE_STREAMING);
    lk_global_f32 out = lk_with_cache(lk_bind_global((float *)args.out, 64), LK_CACHE_DEVICE);
    lk_load_fast_if(&values, lk_with_invalid(in, 7), at, 8, lk_thread_id() != 1);
    lk_store_fast(lds, at, 8, &values);
    lk_load_fast(&values, lds, at + 8, 0);
    lk_store_fast(out, at, 0, &values);
    lk_load_fast(&past, lk_with_invalid(in, 9), args.n + at, 8);
    lk_store_fast_if(out, at, 32, &past, lk_thread_id() == 0);
}

/* Rows of 12,288 bf16. With mode 1 it leaves out the window. */
LK_KERNEL(far_row, test_args, args, 1)
{
    lk_global_bf16 all = lk_bind_global((const lk_bf16 *)args.in, (args.n + 1) * 12288);
    lk_bf16 *out = (lk_bf16 *)args.out;
    out[0] =
        args.mode ? lk_get(all, args.n * 12288) : lk_get(lk_window(all, args.n * 12288, 12288), 0);
    out[1] = lk_get(lk_window(all, args.n * 12288, INT64_MAX), 12288);
    out[2] = lk_get(lk_window(all, -1, 5), 1);
}

LK_KERNEL(carved, test_args, args, 1, LK_LAUNCH_SHARED(128))
{
    lk_arena arena = lk_launch_arena();
    lk_lds_f32 first = LK_CARVE(&arena, float, 14);
    lk_lds_u8 second = LK_CARVE(&arena, uint8_t, 3);
    lk_lds_i32 third = LK_CARVE_ALIGNED(&arena, int, args.n, 128);
    int *out = (int *)args.out;
    out[0] = (int)((char *)lk_pointer(second) - (char *)lk_pointer(first));
    out[1] = (int)((char *)lk_pointer(third) - (char *)lk_pointer(first));
    lk_set(third, args.n - 1, 5);
    out[2] = lk_get(third, LK_SIZE(third) - 1) + (int)((uintptr_t)lk_pointer(third) % 128);
}

LK_DEVICE int in_global(lk_global_f32 buffer)
{
    return (int)LK_SIZE(buffer);
}

LK_DEVICE int in_shared(lk_shared_f32 buffer)
{
    return -(int)LK_SIZE(buffer);
}

LK_DEVICE float pull(lk_shared_f32 to, lk_global_f32 from)
{
    return (float)(LK_SIZE(to) + LK_SIZE(from));
}

LK_DEVICE float push(lk_global_f32 to, lk_shared_f32 from)
{
    return (float)(LK_SIZE(to) * LK_SIZE(from));
}

#define WHERE(X) X(LK_SPACE_GLOBAL, in_global) X(LK_SPACE_SHARED, in_shared)
#define where(buffer) LK_BY_SPACE(WHERE, buffer)(buffer)
#define MOVE(X) X(LK_SPACE_SHARED, LK_SPACE_GLOBAL, pull) X(LK_SPACE_GLOBAL, LK_SPACE_SHARED, push)
#define move(to, from) LK_BY_SPACES(MOVE, to, from)(to, from)

typedef LK_STATIC_BUFFER(int, 6) six;

LK_DEVICE int weighted_sum(const six *values)
{
    int sum = 0;
    LK_STATIC_FOR (i, LK_SIZE(*values))
        LK_STATIC_FOR (j, i + 1)
            sum += LK_AT(*values, j);
    return sum;
}

LK_KERNEL(spaces_and_registers, test_args, args, 1)
{
    LK_SHARED_BUFFER(float, lds, 3);
    lk_global_f32 out = lk_bind_global((float *)args.out, 8);
    LK_STATIC_ASSERT(LK_SPACE_OF(lds) == LK_SPACE_LDS && LK_IS_DYNAMIC(out) && !LK_IS_STATIC(out) &&
                         LK_ELEMENT_TYPE(out) == LK_F32,
                     "queries");
    lk_global_f32 padded = lk_with_invalid(out, 1);
    six values;
    enum { THIRD = LK_STATIC_SIZE(values) / 3 };
    LK_STATIC_BUFFER(int, THIRD) pair;
    LK_ASSIGN(values, 1, 2, 3, 4, 5, (int)args.n);
    LK_GET_RUN(pair, values, 2);
    LK_SET_RUN(values, 0, pair);
    LK_STATIC_BUFFER(float, 8) results;
    LK_ASSIGN(results, (float)where(out), (float)where(lds), move(lds, out), move(out, lds),
              (float)weighted_sum(&values), (float)LK_AT_IF(values, 2, args.n < 0),
              (float)LK_INVALID_IS_ZERO(out), (float)LK_INVALID_IS_ZERO(padded));
    lk_store(out, 0, &results);
}

LK_KERNEL(grid_position, test_args, args, 70)
{
    int block =
        (lk_block_id(LK_Z) * lk_grid_blocks(LK_Y) + lk_block_id(LK_Y)) * lk_grid_blocks(LK_X) +
        lk_block_id(LK_X);
    ((int *)args.out)[block * lk_block_threads() + lk_thread_id()] =
        (block * 1000 + lk_wave_id() * LK_WAVE_SIZE + lk_lane_id()) * lk_grid_blocks(LK_Z);
}
