#include "../device/arguments.h"

#include <lanekit/device.h>

LK_KERNEL(talk, test_args, args, 64)
{
    for (int line = 0; line < args.n && lk_thread_id() == 0; line++)
        LK_PRINTF("%05d\n", line);
}
