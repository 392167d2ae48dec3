/* Adds up the parts of a GEMM that was split along k, in a fixed order, and finishes C. An instance
 * defines NAME and SUM. */
#include "arguments.h"

#include <lanekit/kernels/gemm/epilogue.h>
#include <lanekit/kernels/gemm/job.h>

enum { IN_FLIGHT = 4 };

typedef SUM gemm_sum;
typedef LK_STATIC_BUFFER(gemm_sum, GEMM_RUN) gemm_run;

LK_STATIC_ASSERT((int)GEMM_RUN == (int)GEMM_PARTS_RUN, "the host pads rows to whole runs");

LK_KERNEL(NAME, gemm_parts_arguments, args, THREADS)
{
    gemm_load_arguments(args.gemm);
    lk_load_argument(args.parts);
    lk_load_argument(args.part_count);
    lk_load_argument(args.runs_per_row.value);
    uint32_t run = (uint32_t)lk_block_id(LK_X) * THREADS + (uint32_t)lk_thread_id();
    int row = (int)lk_divide(run, args.runs_per_row);
    int column = (int)lk_remainder(run, args.runs_per_row) * GEMM_RUN;
    if (row >= args.gemm.m)
        return;
    int64_t matrix = (int64_t)args.gemm.m * args.runs_per_row.value * GEMM_RUN;
    int64_t first = (int64_t)lk_block_id(LK_X) * THREADS * GEMM_RUN;
    int size = (int)lk_min(matrix - first, (int64_t)THREADS * GEMM_RUN);
    const gemm_sum *part = (const gemm_sum *)args.parts + lk_block_id(LK_Y) * matrix + first;
    gemm_spot spot = {lk_block_id(LK_Y) * args.gemm.c_stride + row * args.gemm.ldc + column, row,
                      column, args.gemm.n - column};

    gemm_run sums;
    LK_CLEAR(sums);
    for (int left = args.part_count; left > 0; left -= IN_FLIGHT) {
        /* A part past the last is an empty buffer, which loads zeros. */
        gemm_run own[IN_FLIGHT];
        LK_STATIC_FOR (p, IN_FLIGHT) {
            lk_load_fast(&own[p], lk_bind_global(part, p < left ? size : 0),
                         lk_thread_id() * GEMM_RUN, 0);
            part += p + 1 < left ? args.gemm.part_stride : 0;
        }
        LK_STATIC_FOR (p, IN_FLIGHT)
            LK_STATIC_FOR (i, GEMM_RUN)
                LK_AT(sums, i) = GEMM_ADD(LK_AT(sums, i), LK_AT(own[p], i));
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
