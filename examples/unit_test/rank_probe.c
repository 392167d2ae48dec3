/* A device function is tested through a kernel that does nothing but call it. */
#include "compact.h"
#include "rank.h"

LK_KERNEL(rank_probe, compact_args, args, THREADS)
{
    args.out[lk_thread_id()] = rank_in_wave(args.in[lk_thread_id()] > 0);
}
