/* Kernel definitions, barriers, and a thread's position in its grid. */
#ifndef LANEKIT_KERNEL_H
#define LANEKIT_KERNEL_H

#include <lanekit/target/target.h>

#include <lanekit/target/entry.h>

#define LK_MAX_ARGUMENT_BYTES 4096

/* Defines a kernel, whose arguments are one struct:
 *
 *     LK_KERNEL(name, struct type, its variable, threads per block [, up to 8 attributes]) { ... }
 *
 * Host code refers to it through LK_DECLARE_KERNEL(name). */
#define LK_KERNEL(name, type, args, ...)                                                        \
    LKI_EXPAND(LKI_KERNEL, name, type, args, __VA_ARGS__, LKI_NO_ATTRIBUTES, LKI_NO_ATTRIBUTES, \
               LKI_NO_ATTRIBUTES, )

/* Lists the only architectures that lanekit_add_kernels builds this file for. Put it on a line of
 * its own. */
#define LK_ONLY_FOR(...) LK_STATIC_ASSERT(true, #__VA_ARGS__)
/* Leaves this file out of the build for emu: devices, so that it may use raw builtins and inline
 * assembly. Its kernels still run on GPUs and on sim: devices. Put it on a line of its own. */
#define LK_WITHOUT_EMULATOR() LK_STATIC_ASSERT(true, "")

/* This attribute gives every launch that much LDS for lk_launch_arena, unless the launch asks for
 * more. */
#define LK_LAUNCH_SHARED(bytes) (, LKI_FACT(LAUNCH_SHARED_BYTES, bytes))
/* This attribute limits a kernel's registers on AMD, so that this many waves fit on one SIMD. */
#define LK_WAVES_PER_SIMD(waves) LKI_WAVES_PER_SIMD(waves)

/* LKI_APPLY cannot serve here, because LKI_ENTRY expands it too. */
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
/* Does the same for the lanes of one wave. It costs no instruction on AMD. */
#define lk_wave_barrier() lki_wave_barrier(LKI_SITE)
/* Waits as lk_barrier does, but orders only accesses to LDS. Loads from global memory and
 * asynchronous copies stay in flight across it, except on CDNA 1, where the compiler waits for
 * them. */
#define lk_shared_barrier() lki_shared_barrier(LKI_SITE)
/* Acts as lk_shared_barrier does, but whole waves may reach different calls: each wave's nth call
 * meets the nth call of every other. Waves that make one extra call before a loop then run a phase
 * behind the rest. */
#define lk_counted_barrier() lki_counted_barrier(LKI_SITE)

typedef enum lk_axis { LK_X = 0, LK_Y = 1, LK_Z = 2 } lk_axis;

/* Returns this thread's index within its block. */
LK_DEVICE int lk_thread_id(void)
{
    return lki_thread_id();
}

/* Returns the number of threads in a block. */
LK_DEVICE int lk_block_threads(void)
{
    return lki_block_threads();
}

/* Returns this block's index along an axis of the grid. */
LK_DEVICE int lk_block_id(lk_axis axis)
{
    return lki_block_id(axis);
}

/* Returns the number of blocks along an axis of the grid. */
LK_DEVICE int lk_grid_blocks(lk_axis axis)
{
    return lki_grid_blocks(axis);
}

/* Returns this block's index in a grid from lk_grid_flat. Such a grid may have more blocks than
 * were asked for, so check the index. */
LK_DEVICE int64_t lk_flat_block_id(void)
{
    return (int64_t)lki_block_id(LK_Y) * LKI_FLAT_GRID_WIDTH + lki_block_id(LK_X);
}

/* Returns this thread's index within its wave. */
LK_DEVICE int lk_lane_id(void)
{
    return lki_lane_id();
}

/* Returns this wave's index within its block. The result is in a scalar register, so a global
 * buffer's address may depend on it. */
LK_DEVICE int lk_wave_id(void)
{
    return lki_known_uniform(lki_thread_id() / LK_WAVE_SIZE) &
           (LK_MAX_BLOCK_THREADS / LK_WAVE_SIZE - 1);
}

#endif
