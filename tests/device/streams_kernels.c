#include "arguments.h"

#include <lanekit/device.h>

/* Every second int from number n on becomes the one of `in`, or 1. */
LK_KERNEL(fill_alternate, test_args, args, 64)
{
    int64_t at = args.n + 2 * lk_thread_id();
    ((int *)args.out)[at] = args.in ? ((const int *)args.in)[at] : 1;
}

LK_KERNEL(count_threads, test_args, args, 64)
{
    lk_atomic_add(lk_bind_global((int *)args.out, 1), 0, 1, LK_SCOPE_DEVICE);
}
