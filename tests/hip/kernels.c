#include "../device/arguments.h"

#include <lanekit/device.h>

LK_KERNEL(mirror, test_args, args, 256)
{
    LK_SHARED_ARRAY(int, lds, 256);
    lds[lk_thread_id()] = lk_grid_blocks(LK_X);
    lk_barrier();
    ((int *)args.out)[lk_thread_id()] = lds[255 - lk_thread_id()];
}
