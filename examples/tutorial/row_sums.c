#include "tutorial.h"

#include <lanekit/device.h>

LK_KERNEL(row_sums, matrix_args, args, THREADS)
{
    LK_BLOCK_SCRATCH(scratch, THREADS);
    int row = lk_block_id(LK_X);
    lk_global_f32 in = lk_bind_global(args.in + row * args.columns, args.columns);
    float sum = 0;
    for (int first = 0; first < args.columns; first += THREADS * WIDTH) {
        LK_STATIC_BUFFER(float, WIDTH) mine;
        lk_load(&mine, in, first + lk_thread_id() * WIDTH);
        LK_STATIC_FOR (i, WIDTH)
            sum += LK_AT(mine, i);
    }
    sum = lk_block_reduce(&scratch, lk_add, sum);
    lk_set_if(lk_bind_global(args.out, args.rows), row, sum, lk_thread_id() == 0);
}
