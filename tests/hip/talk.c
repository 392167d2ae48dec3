#include "../device/arguments.h"

#include <lanekit/device.h>

LK_KERNEL(talk, test_args, args, 64)
{
    LK_PRINTF("%s %d\n", "lane", lk_thread_id());
    LK_ASSERT(args.n > 0);
}
