#include "tutorial.h"

#include <lanekit/device.h>

LK_KERNEL(copy, matrix_args, args, THREADS)
{
    lk_global_f32 in = lk_bind_global(args.in, args.rows * args.columns);
    lk_global_f32 out = lk_bind_global(args.out, args.rows * args.columns);
    int at = (lk_block_id(LK_X) * THREADS + lk_thread_id()) * WIDTH;
    LK_STATIC_BUFFER(float, WIDTH) mine;
    lk_load(&mine, in, at);
    lk_store(out, at, &mine);
}
