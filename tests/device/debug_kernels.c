#include "arguments.h"
#include "debug.h"

#include <lanekit/device.h>

LK_KERNEL(print_formats, test_args, args, 1)
{
    EACH_PRINT(LK_PRINTF, args.n);
}

LK_KERNEL(print_from_each_lane, test_args, args, 96)
{
    int calls = 0;
    LK_PRINTF("<%d %d>\n", lk_block_id(LK_X) * 96 + lk_thread_id(), ++calls);
}

LK_KERNEL(assert_in_one_lane, test_args, args, 96)
{
    lk_barrier();
#line 500
    LK_ASSERT(lk_block_id(LK_X) * 96 + lk_thread_id() != args.n);
    lk_barrier();
}
