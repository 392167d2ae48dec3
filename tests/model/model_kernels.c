#include "../device/arguments.h"

#include <lanekit/device.h>

/* Each block copies 4 KiB. With a mode, every block reads the same ones. */
LK_KERNEL(copy_tiles, test_args, args, 256)
{
    int64_t tile = lk_block_id(LK_X) * (int64_t)1024;
    lk_global_f32 in = lk_bind_global((const float *)args.in + (args.mode ? 0 : tile), 1024);
    LK_STATIC_BUFFER(float, 4) mine;
    lk_load(&mine, in, 4 * lk_thread_id());
    lk_store(lk_bind_global((float *)args.out + tile, 1024), 4 * lk_thread_id(), &mine);
}

/* Follows n links, each of which only the load before it can tell. */
LK_KERNEL(chase, test_args, args, 64)
{
    const int *links = (const int *)args.in;
    int at = lk_thread_id();
    for (int64_t i = 0; i < args.n; i++)
        at = links[at];
    ((int *)args.out)[lk_thread_id()] = at;
}

/* Block b makes n steps, or with a mode n times b + 1. */
LK_KERNEL(count_steps, test_args, args, 64)
{
    float value = (float)lk_thread_id();
    for (int64_t i = 0; i < args.n * (args.mode ? lk_block_id(LK_X) + 1 : 1); i++)
        value = value * value + 0.25F;
    ((float *)args.out)[lk_thread_id()] = value;
}

/* Takes a ticket, and waits until the blocks with earlier ones have had their turns. */
LK_KERNEL(take_turns, test_args, args, 64)
{
    lk_global_i32 counters = lk_bind_global((int *)args.out, 2);
    if (lk_thread_id() != 0)
        return;
    int ticket = lk_atomic_add(counters, 0, 1, LK_SCOPE_DEVICE);
    while (lk_atomic_load(counters, 1, LK_SCOPE_DEVICE) != ticket) {
    }
    lk_atomic_add(counters, 1, 1, LK_SCOPE_DEVICE);
}

/* Half of the lanes change their address, which another wave then takes from LDS. */
LK_KERNEL(gather_through_lds, test_args, args, 128)
{
    LK_SHARED_BUFFER(int, places, 128);
    int place = lk_thread_id();
    if (lk_thread_id() % 2)
        place = ((const int *)args.in)[lk_thread_id()];
    lk_set(places, lk_thread_id(), place);
    lk_barrier();
    ((int *)args.out)[lk_get(places, 127 - lk_thread_id())] = 1;
}
