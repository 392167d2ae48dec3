#include "reverse.h"

#include <lanekit/device.h>

/* Reverses each tile of 1,024 floats. */
LK_KERNEL(reverse_tiles, reverse_args, args, THREADS)
{
    LK_SHARED_BUFFER(float, tile, TILE);
    lk_global_f32 in = lk_bind_global(args.in, args.n);
    lk_global_f32 out = lk_bind_global(args.out, args.n);
    LK_STATIC_BUFFER(float, WIDTH) mine, flipped;
    int first = lk_block_id(LK_X) * TILE, at = lk_thread_id() * WIDTH;

    lk_load(&mine, in, first + at); /* one 16-byte load; zero past the end */
    LK_STATIC_FOR (i, WIDTH)
        LK_AT(flipped, i) = LK_AT(mine, WIDTH - 1 - i);
    lk_store(tile, TILE - WIDTH - at, &flipped);
    lk_barrier();
    lk_load(&mine, tile, at);
    lk_store(out, first + at, &mine);
}
