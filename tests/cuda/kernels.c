#include "arguments.h"

#include <lanekit/device.h>

LK_ONLY_FOR(sm_90);

LK_KERNEL(read_rank, mapped_args, args, 1)
{
    *args.out = args.map.rank;
}
