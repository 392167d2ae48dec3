/* A GEMM for each group of rows, whose sizes only the device knows. The grid has a block for every
 * tile that there could be, and those that are left over return at once. An instance defines
 * LK_GEMM_NAME and LK_GEMM_TYPE, and may define LK_GEMM_MMA_TYPE. */
#include "search.h"

/* A block's arguments describe its own group. user[0] has the group's row numbers, if any. */
LK_DEVICE int row_of_a(lk_gemm_arguments args, int row)
{
    return args.user[0] ? ((const int32_t *)args.user[0])[row] : row;
}

#if LK_IS_CDNA
#define LK_GEMM_STAGGERED
#endif
/* A step is a whole cache line. To convert one, sm_90 has too few registers. */
#ifdef LK_GEMM_MMA_TYPE
#define LK_GEMM_K ((LK_IS_NVIDIA ? 64 : 128) / (int)sizeof(LK_GEMM_MMA_TYPE))
#define LK_GEMM_WAVES_M (LK_IS_NVIDIA ? 4 : 2)
#else
#define LK_GEMM_K (128 / (int)sizeof(LK_GEMM_TYPE))
#define LK_GEMM_WAVES_M 2
#endif
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_M GROUPED_TILE_M
#define LK_GEMM_N (GROUPED_COLUMNS_PER_LANE * LK_WAVE_SIZE)
#define LK_GEMM_TRANSPOSE_B 1
#define LK_GEMM_ROW_OF_A(row) row_of_a(args, row)
#include <lanekit/kernels/gemm_block.h>

#define JOIN(name, suffix) name##suffix
#define NAMED(name, suffix) JOIN(name, suffix)
#define OWN(suffix) NAMED(LK_GEMM_NAME, _##suffix)

LK_DEVICE lk_gemm_arguments problem_of_group(grouped_gemm_arguments all, group_span span)
{
    lk_gemm_arguments own = all.gemm;
    int64_t first_column = (int64_t)span.group * own.n;
    /* These are zero already. Saying so compiles their code away. */
    own.has_alpha = false;
    own.beta = 0;
    own.m = span.end_row - span.first_row;
    own.b = (const LK_GEMM_TYPE *)own.b + first_column * own.ldb;
    own.c = (char *)own.c + span.first_row * own.ldc * (own.out_type == LK_F32 ? 4 : 2);
    if (own.bias)
        own.bias += first_column;
    if (own.b_scales)
        own.b_scales += own.b_scale_per_column ? first_column : span.group;
    if (all.row_numbers) {
        own.user[0] = all.row_numbers + span.first_row;
    } else {
        own.a = (const LK_GEMM_TYPE *)own.a + span.first_row * own.lda;
        own.a_rows = own.m;
        if (own.a_scale_per_row)
            own.a_scales += span.first_row;
    }
    return own;
}

/* A's scales are gathered with its rows, where the GEMM's epilogue would take them by C's. */
LK_DEVICE void scale_rows(OWN(sums) * sums, lk_gemm_arguments args, int first_row)
{
    LK_ROW_VALUES(float, LK_GEMM_M / LK_GEMM_WAVES_M, LK_GEMM_MMA_SIDE) scales;
    LK_STATIC_FOR (i, LK_LANE_ROWS(*sums)) {
        int row = first_row + OWN(wave_corner)().row + lk_sums_row(*sums, i);
        int source = row_of_a(args, lk_min(row, args.m - 1));
        LK_AT(scales, i) = source >= 0 && source < args.a_rows ? args.a_scales[source] : 1.0F;
    }
    lk_sums_with_rows(sums, lk_multiply, &scales);
}

LK_KERNEL(LK_GEMM_NAME, grouped_gemm_arguments, all, LK_GEMM_THREADS, LK_WAVES_PER_SIMD(2))
{
    LK_SHARED_ARRAY(char, lds, OWN(shared_bytes));
    /* Only the real tiles are shared among the chiplets, so that each gets as much work. */
    uint32_t columns = all.tile_columns.value, tiles = count_tile_rows(all) * columns;
    if ((uint32_t)lk_block_id(LK_X) >= tiles)
        return;
    uint32_t block = lk_chiplet_order(lk_block_id(LK_X), tiles, LK_CHIPLETS);
    group_span span = find_group(all, (int)lk_divide(block, all.tile_columns));
    lk_point tile = lk_grouped_tile(block - span.first_tile * columns,
                                    span.end_tile - span.first_tile, (int)columns, 8);
    int row = tile.row * LK_GEMM_M, column = tile.column * LK_GEMM_N;

    lk_gemm_arguments args = problem_of_group(all, span);
    OWN(sums) sums;
    LK_CLEAR(sums);
    OWN(sum)(&sums, args, row, column, lds);
    if (args.a_scale_per_row) {
        scale_rows(&sums, args, row);
        args.a_scales = NULL;
        args.a_scale_per_row = false;
    }
    OWN(store)(args, row, column, &sums);
}
