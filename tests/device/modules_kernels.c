#include "arguments.h"

#include <lanekit/device.h>

LK_KERNEL(add_offset, test_args, args, 128)
{
    ((int *)args.out)[lk_block_id(LK_X) * 128 + lk_thread_id()] =
        (int)args.n + lk_thread_id() + 1000 * lk_grid_blocks(LK_X);
}
