/* Defining a kernel, and where a thread stands in its grid. */
#ifndef LANEKIT_KERNEL_H
#define LANEKIT_KERNEL_H

#include <lanekit/target/target.h>

#include <lanekit/target/entry.h>

#define LK_MAX_ARGUMENT_BYTES 4096

/* LK_KERNEL(name, argument type, argument name, threads per block [, up to 8 attributes]) { ... }
 */
#define LK_KERNEL(name, type, args, ...)                                                        \
    LKI_EXPAND(LKI_KERNEL, name, type, args, __VA_ARGS__, LKI_NO_ATTRIBUTES, LKI_NO_ATTRIBUTES, \
               LKI_NO_ATTRIBUTES, )

/* On a line of its own: the only architectures that lanekit_add_kernels builds this file for. */
#define LK_ONLY_FOR(...) LK_STATIC_ASSERT(true, #__VA_ARGS__)
/* On a line of its own: this file is not built for emu: devices, so it may use raw builtins and
 * inline assembly. Its kernels still run on GPUs, and on sim: devices. */
#define LK_WITHOUT_EMULATOR() LK_STATIC_ASSERT(true, "")

/* Attribute: LDS that every launch of the kernel gets for lk_launch_arena, unless it asks for more.
 */
#define LK_LAUNCH_SHARED(bytes) (, LKI_FACT(LAUNCH_SHARED_BYTES, bytes))
/* Attribute, for AMD: use few enough registers that this many waves fit on one SIMD. */
#define LK_WAVES_PER_SIMD(waves) LKI_WAVES_PER_SIMD(waves)

/* Not LKI_APPLY, which the entry needs itself. */
#define LKI_EXPAND(macro, ...) macro(__VA_ARGS__)
#define LKI_NO_ATTRIBUTES (, ), (, ), (, )
#define LKI_KERNEL(name, type, args, threads, a, b, c, d, e, f, g, h, extra, ...)             \
    LK_STATIC_ASSERT(sizeof #extra <= sizeof "(, )", "a kernel takes at most 8 attributes");  \
    LK_STATIC_ASSERT((threads) >= 1 && (threads) <= LK_MAX_BLOCK_THREADS,                     \
                     "a block has 1 to 1024 threads");                                        \
    LK_STATIC_ASSERT(sizeof(type) <= LK_MAX_ARGUMENT_BYTES && __alignof__(type) <= 128,       \
                     "a kernel's arguments take at most 4096 bytes, aligned to at most 128"); \
    LKI_SHOW_LAYOUT(name, type)                                                               \
    LKI_ENTRY(name, type, args, threads, (a, b, c, d, e, f, g, h))

/* Waits for every live thread of the block, and orders their accesses to all memory. */
#define lk_barrier() lki_barrier(LKI_SITE)
/* The same for the lanes of one wave. It costs no instruction on AMD. */
#define lk_wave_barrier() lki_wave_barrier(LKI_SITE)
/* Like lk_barrier, but it orders accesses to LDS only. Loads from global memory and asynchronous
 * copies stay in flight across it, except on CDNA 1, where the compiler waits for them. */
#define lk_shared_barrier() lki_shared_barrier(LKI_SITE)
/* Like lk_shared_barrier, but whole waves may reach different calls: each wave's nth call meets the
 * nth of every other. One extra call before a loop makes some waves run a phase behind the rest. */
#define lk_counted_barrier() lki_counted_barrier(LKI_SITE)

typedef enum lk_axis { LK_X = 0, LK_Y = 1, LK_Z = 2 } lk_axis;

LK_DEVICE int lk_thread_id(void)
{
    return lki_thread_id();
}

LK_DEVICE int lk_block_threads(void)
{
    return lki_block_threads();
}

LK_DEVICE int lk_block_id(lk_axis axis)
{
    return lki_block_id(axis);
}

LK_DEVICE int lk_grid_blocks(lk_axis axis)
{
    return lki_grid_blocks(axis);
}

/* The block's number in a grid from lk_grid_flat, which may hold some blocks more than it was
 * asked. */
LK_DEVICE int64_t lk_flat_block_id(void)
{
    return (int64_t)lki_block_id(LK_Y) * LKI_FLAT_GRID_WIDTH + lki_block_id(LK_X);
}

LK_DEVICE int lk_lane_id(void)
{
    return lki_lane_id();
}

/* In a scalar register, so that a buffer can be bound with it. */
LK_DEVICE int lk_wave_id(void)
{
    return lki_known_uniform(lki_thread_id() / LK_WAVE_SIZE) &
           (LK_MAX_BLOCK_THREADS / LK_WAVE_SIZE - 1);
}

#endif
