/* What a block of any GEMM has to do, and the parts of A and B that it reads. */
#ifndef LANEKIT_KERNELS_GEMM_JOB_H
#define LANEKIT_KERNELS_GEMM_JOB_H

#include <lanekit/kernel.h>
#include <lanekit/kernels/gemm_arguments.h>
#include <lanekit/schedule.h>
#include <lanekit/tile.h>

enum { GEMM_MAX_WINDOW_BYTES = INT32_MAX };
#define GEMM_OUTSIDE UINT32_C(0x80000000) /* a byte offset past every window */

typedef struct gemm_job {
    int first_row, first_column, first_k, depth;
    int64_t a_offset, b_offset, c_offset; /* of its matrices, in a batch or among parts */
    const struct lk_layout *a_layout;
    int matrix; /* its number in the batch */
} gemm_job;

LK_DEVICE gemm_job gemm_job_at(lk_gemm_arguments args, int row, int column)
{
    gemm_job job = {row, column, 0, args.k, 0, 0, 0, NULL, 0};
    return job;
}

LK_DEVICE void gemm_load_arguments(lk_gemm_arguments args)
{
    lk_load_argument(args.a);
    lk_load_argument(args.b);
    lk_load_argument(args.c);
    lk_load_argument(args.lda);
    lk_load_argument(args.ldb);
    lk_load_argument(args.ldc);
    lk_load_argument(args.m);
    lk_load_argument(args.n);
    lk_load_argument(args.k);
    lk_load_argument(args.out_type);
    lk_load_argument(args.a_stride);
    lk_load_argument(args.b_stride);
    lk_load_argument(args.c_stride);
    lk_load_argument(args.part_stride);
    lk_load_argument(args.part_k);
    lk_load_argument(args.transpose_a);
    lk_load_argument(args.transpose_b);
    lk_load_argument(args.a_scale_per_row);
    lk_load_argument(args.b_scale_per_column);
    lk_load_argument(args.has_alpha);
    lk_load_argument(args.activation);
    lk_load_argument(args.alpha);
    lk_load_argument(args.beta);
    lk_load_argument(args.addend);
    lk_load_argument(args.bias);
    lk_load_argument(args.a_scales);
    lk_load_argument(args.b_scales);
}

/* The branches spare a short kernel the divisions and wide products that it does not need. */
LK_DEVICE gemm_job gemm_job_in_grid(lk_gemm_arguments args, int tile_m, int tile_n)
{
    gemm_load_arguments(args);
    lk_point tile = {0, lk_block_id(LK_X)};
    if (args.m > tile_m) {
        uint32_t rows = (uint32_t)(args.m - 1) / (uint32_t)tile_m + 1;
        uint32_t columns = (uint32_t)(args.n - 1) / (uint32_t)tile_n + 1;
        tile = lk_grouped_tile(lk_chiplet_order(lk_block_id(LK_X), rows * columns, LK_CHIPLETS),
                               (int)rows, (int)columns, 8);
    }
    gemm_job job = gemm_job_at(args, tile.row * tile_m, tile.column * tile_n);
    if (args.part_k) {
        job.first_k = lk_block_id(LK_Z) * args.part_k;
        job.depth = lk_min(args.k - job.first_k, args.part_k);
        job.c_offset = lk_block_id(LK_Z) * args.part_stride;
    }
    job.matrix = lk_block_id(LK_Y);
    if (job.matrix > 0) {
        job.a_offset = lk_block_id(LK_Y) * args.a_stride;
        job.b_offset = lk_block_id(LK_Y) * args.b_stride;
        job.c_offset += lk_block_id(LK_Y) * args.c_stride;
    }
    return job;
}

/* The rows of A, or the columns of B, that a block reads. Both are called rows. */
typedef struct gemm_panel {
    int first_row, rows, first_k, depth;
    bool is_transposed; /* its memory is contiguous along the rows, and not along k */
    uint32_t obstacles; /* to the fast loads, unless this is zero */
    const void *start;
    int64_t pitch;
    int window;
    const struct lk_layout *layout;
} gemm_panel;

LK_DEVICE gemm_panel gemm_panel_of(gemm_job job, int first_row, int rows, bool is_transposed)
{
    gemm_panel panel = {first_row, rows, job.first_k, job.depth, is_transposed,
                        0,         NULL, 0,           0,         job.a_layout};
    return panel;
}

/* One pass of the pipeline. It takes the last step along k first, before its loop, since only that
 * step can be short. So the loop checks nothing, and takes the whole steps from k = 0 on. */
typedef struct gemm_steps {
    int count;
    int first_k, first_depth;
    bool starts_ragged; /* the fast loads cannot take the first step */
} gemm_steps;

/* Where a step after the first starts. Past the last, that is negative, and loads zeros. */
LK_DEVICE int gemm_fast_k(gemm_steps steps, int step, int depth_of_step)
{
    return step < steps.count ? (step - 1) * depth_of_step : -1;
}

/* LDS holds `height` rows of each wave together: those from `first` on of its `wave_rows`. This
 * gives the tile's row for one of those. */
LK_DEVICE int gemm_row_in_part(int row, int first, int height, int wave_rows)
{
    if (height == wave_rows)
        return row;
    return (int)((unsigned)row / (unsigned)height) * (wave_rows - height) + row + first;
}

LK_DEVICE int gemm_next_stage(int at, int stage_bytes, int stages)
{
    if (stages <= 2)
        return stages == 1 ? 0 : at ^ stage_bytes;
    return at == (stages - 1) * stage_bytes ? 0 : at + stage_bytes;
}

#endif
