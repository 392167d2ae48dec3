/* Adds up the parts of a GEMM that was split along k, in a fixed order, and finishes C. An instance
 * defines NAME and SUM. */
#include "arguments.h"

#include <lanekit/kernels/gemm/epilogue.h>

typedef SUM gemm_sum;
typedef LK_STATIC_BUFFER(gemm_sum, GEMM_RUN) gemm_run;

LK_STATIC_ASSERT((int)GEMM_RUN == (int)GEMM_PARTS_RUN, "the host pads rows to whole runs");

LK_KERNEL(NAME, gemm_parts_arguments, args, THREADS)
{
    uint32_t run = (uint32_t)lk_block_id(LK_X) * THREADS + (uint32_t)lk_thread_id();
    int row = (int)lk_divide(run, args.runs_per_row);
    int column = (int)lk_remainder(run, args.runs_per_row) * GEMM_RUN;
    if (row >= args.gemm.m)
        return;
    int64_t matrix = (int64_t)args.gemm.m * args.runs_per_row.value * GEMM_RUN;
    const gemm_sum *part =
        (const gemm_sum *)args.parts + lk_block_id(LK_Y) * matrix + (int64_t)run * GEMM_RUN;
    gemm_spot spot = {lk_block_id(LK_Y) * args.gemm.c_stride + row * args.gemm.ldc + column, row,
                      column, args.gemm.n - column};

    gemm_run sums;
    LK_CLEAR(sums);
    for (int left = args.part_count; left > 0; left--, part += args.gemm.part_stride) {
        gemm_run own;
        lk_load_from(&own, part, spot.count);
        LK_STATIC_FOR (i, GEMM_RUN)
            LK_AT(sums, i) = GEMM_ADD(LK_AT(sums, i), LK_AT(own, i));
    }

    bool keeps_integers = LK_TYPE_OF(gemm_sum) == LK_I32 && args.gemm.out_type == LK_I32;
    gemm_floats values;
    LK_STATIC_FOR (i, GEMM_RUN)
        LK_AT(values, i) = GEMM_AS_FLOAT(LK_AT(sums, i), keeps_integers);
    if (keeps_integers)
        gemm_finish_integers(args.gemm, spot, values);
    else
        gemm_store_floats(args.gemm.c, args.gemm.out_type, spot,
                          gemm_finish_floats(args.gemm, spot, values, true));
}
