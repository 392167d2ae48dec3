/* A block's work on one tile of C. The including file has defined both operands, as
 * operand.h does, and the type gemm_a_panel. */
#include <lanekit/kernels/gemm/epilogue.h>
#include <lanekit/kernels/gemm/multiply.h>

/* Where the wave's part of the block's tile starts. */
LK_DEVICE lk_point gemm_wave_corner(void)
{
    lk_point corner = {lk_wave_id() / 2 * GEMM_WAVE_M, lk_wave_id() % 2 * GEMM_WAVE_N};
    return corner;
}

/* The main loop, which checks nothing. While a turn multiplies, the next one's loads fly. The last
 * turn fetches its own slice again, which is cheaper than a branch. */
LK_DEVICE void gemm_sum_whole_slices(gemm_sums *sums, lk_gemm_arguments args, gemm_a_panel a,
                                     gemm_panel b, gemm_shared a_lds, gemm_shared b_lds, int depth)
{
    lk_point wave = gemm_wave_corner();
    gemm_a_memory a_memory = gemm_a_bind(a, 0);
    gemm_b_memory b_memory = gemm_b_bind(b, 0);
    gemm_a_share next_a;
    gemm_b_share next_b;
    gemm_a_fetch(&next_a, a_memory, a, 0);
    gemm_b_fetch(&next_b, b_memory, b, 0);
    LK_NO_UNROLL
    for (int k = 0; k < depth; k += LK_GEMM_K) {
        gemm_a_stash(a_lds, &next_a, args, a, k);
        gemm_b_stash(b_lds, &next_b, args, b, k);
        lk_barrier();
        int next = lk_min(k + LK_GEMM_K, depth - LK_GEMM_K);
        gemm_a_fetch(&next_a, a_memory, a, next);
        gemm_b_fetch(&next_b, b_memory, b, next);
        lk_schedule_barrier();
        gemm_multiply(sums, a_lds, b_lds, wave);
        lk_barrier();
    }
}

/* A lane's sums are scattered over a square, so LDS turns them into whole runs of a row. */
LK_DEVICE void gemm_write_strip(lk_gemm_arguments args, LK_SHARED(gemm_sum) lds, lk_point corner)
{
    int64_t matrix = lk_block_id(LK_Y) * args.c_stride + lk_block_id(LK_Z) * args.part_stride;
    lk_distribution spread = lk_distribute(LK_WAVE_SIZE, LK_MMA_SIZE, LK_MMA_SUMS_TILE_COLUMNS);
    LK_NO_UNROLL
    for (int turn = 0; turn < GEMM_STRIP / GEMM_RUN / LK_WAVE_SIZE; turn++) {
        lk_point at = lk_distribution_at(spread, GEMM_RUN, lk_lane_id(), turn);
        int row = corner.row + at.row, column = corner.column + at.column;
        gemm_spot spot = {matrix + row * args.ldc + column, row, column, args.n - column};
        gemm_run sums;
        LK_STATIC_FOR (half, 2) {
            LK_STATIC_BUFFER(gemm_sum, 4) four;
            lk_load_fast(
                &four, lds,
                lk_tile_offset(lk_mma_sums_tile(LK_MMA_SIZE), at.row, at.column + 4 * half), 0);
            LK_SET_RUN(sums, half, four);
        }
        if (row < args.m && spot.count > 0)
            gemm_finish(args, spot, sums);
    }
}

/* The loop stays rolled, so that the epilogue is compiled once. */
LK_DEVICE void gemm_write(lk_gemm_arguments args, const gemm_sums *sums, LK_SHARED(gemm_sum) lds,
                          lk_point corner)
{
    enum { ABREAST = GEMM_ACROSS / GEMM_STRIP_SQUARES };
    LK_NO_UNROLL
    for (int strip = 0; strip < GEMM_DOWN * ABREAST; strip++) {
        lk_point at = {corner.row + strip / ABREAST * LK_MMA_SIZE,
                       corner.column + strip % ABREAST * LK_MMA_SUMS_TILE_COLUMNS};
        if (at.row >= args.m)
            return;
        LK_STATIC_FOR (square, GEMM_STRIP_SQUARES) {
            gemm_square picked = LK_AT(*sums, square);
            LK_STATIC_FOR (held, GEMM_DOWN * ABREAST) {
                if (held != strip)
                    continue;
                picked = LK_AT(*sums, held * GEMM_STRIP_SQUARES + square);
                /* Keeps compilers from merging the branches by way of scratch. */
                lk_schedule_barrier();
            }
            lk_mma_store(lds, lk_mma_sums_tile(LK_MMA_SIZE), 0, square * LK_MMA_SIZE, &picked);
        }
        lk_wave_barrier();
        gemm_write_strip(args, lds, at);
        lk_wave_barrier();
    }
}

/* The rows and k's of the block's two panels. */
LK_DEVICE void gemm_place_block(lk_gemm_arguments args, gemm_panel *a, gemm_panel *b)
{
    int tile_rows = (args.m - 1) / LK_GEMM_M + 1, tile_columns = (args.n - 1) / LK_GEMM_N + 1;
    uint32_t block = lk_chiplet_order(lk_block_id(LK_X), tile_rows * tile_columns, LK_CHIPLETS);
    lk_point tile = lk_grouped_tile(block, tile_rows, tile_columns, 8);
    a->first_row = tile.row * LK_GEMM_M;
    b->first_row = tile.column * LK_GEMM_N;
    a->rows = lk_min(args.m - a->first_row, LK_GEMM_M);
    b->rows = lk_min(args.n - b->first_row, LK_GEMM_N);
    a->first_k = b->first_k = lk_block_id(LK_Z) * args.part_k;
    a->depth = b->depth = args.part_k ? lk_min(args.k - a->first_k, args.part_k) : args.k;
    a->turned = args.transpose_a;
    b->turned = !args.transpose_b;
}

/* `whole` is whether both panels allow the main loop. */
LK_DEVICE void gemm_block(lk_gemm_arguments args, gemm_a_panel a, gemm_panel b, bool whole,
                          int first_row, char *lds)
{
    gemm_shared a_lds = lk_bind_shared((gemm_element *)lds, LK_GEMM_M * LK_GEMM_K);
    gemm_shared b_lds =
        lk_bind_shared((gemm_element *)lds + LK_GEMM_M * LK_GEMM_K, LK_GEMM_N * LK_GEMM_K);
    lk_point wave = gemm_wave_corner();

    gemm_sums sums;
    LK_CLEAR(sums);
    int fast_k = whole ? b.depth & -LK_GEMM_K : 0;
    if (fast_k > 0)
        gemm_sum_whole_slices(&sums, args, a, b, a_lds, b_lds, fast_k);
    LK_NO_UNROLL
    for (int k = fast_k; k < b.depth; k += LK_GEMM_K) {
        gemm_a_copy_ragged(a_lds, args, a, k);
        gemm_b_copy_ragged(b_lds, args, b, k);
        lk_barrier();
        gemm_multiply_rolled(&sums, a_lds, b_lds, wave);
        lk_barrier();
    }

    lk_point corner = {first_row + wave.row, b.first_row + wave.column};
    gemm_write(args, &sums, lk_bind_shared((gemm_sum *)lds + lk_wave_id() * GEMM_STRIP, GEMM_STRIP),
               corner);
}
