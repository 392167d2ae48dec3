/* C = A B on the matrix cores. An instance is a file that defines these, then includes this one:
 *
 *     LK_GEMM_NAME                        the kernel's name
 *     LK_GEMM_TYPE                        the element type of A and B
 *     LK_GEMM_M, LK_GEMM_N, LK_GEMM_K     a block's tile of C, and its step along k
 *     LK_GEMM_TRANSPOSE_B                 1 if B is n x k; optional
 *     LK_GEMM_EPILOGUE(sum, row, column)  the float to store for a sum; optional */
#include <lanekit/device.h>
#include <lanekit/kernels/gemm_arguments.h>

#ifndef LK_GEMM_TRANSPOSE_B
#define LK_GEMM_TRANSPOSE_B 0
#endif
#ifndef LK_GEMM_EPILOGUE
#define LK_GEMM_EPILOGUE(sum, row, column) (sum)
#endif
#define LK_GEMM_THREADS 256

typedef LK_GEMM_TYPE gemm_element;
typedef LK_SHARED(gemm_element) gemm_shared;

enum {
    GEMM_WIDTH = 16 / sizeof(gemm_element),
    GEMM_WAVES = LK_GEMM_THREADS / LK_WAVE_SIZE,
    /* Waves stand two abreast, and each owns GEMM_DOWN x GEMM_ACROSS squares of sums. */
    GEMM_WAVE_M = LK_GEMM_M / (GEMM_WAVES / 2),
    GEMM_WAVE_N = LK_GEMM_N / 2,
    GEMM_DOWN = GEMM_WAVE_M / LK_MMA_SIZE,
    GEMM_ACROSS = GEMM_WAVE_N / LK_MMA_SIZE,
    /* Sums leave through LDS, a strip of squares per wave at a time. */
    GEMM_STRIP_SQUARES = LK_MMA_SUMS_TILE_COLUMNS / LK_MMA_SIZE,
    GEMM_STRIP = LK_MMA_SIZE * LK_MMA_SUMS_TILE_COLUMNS,
    GEMM_OPERAND_BYTES = (LK_GEMM_M + LK_GEMM_N) * LK_GEMM_K * sizeof(gemm_element),
    GEMM_STRIP_BYTES = GEMM_WAVES * GEMM_STRIP * sizeof(float),
    GEMM_SHARED_BYTES =
        GEMM_OPERAND_BYTES > GEMM_STRIP_BYTES ? GEMM_OPERAND_BYTES : GEMM_STRIP_BYTES,
};

LK_STATIC_ASSERT(
    LK_GEMM_M % 64 == 0 && LK_GEMM_N % 64 == 0 && LK_GEMM_K * sizeof(gemm_element) % 64 == 0 &&
        (LK_GEMM_K & (LK_GEMM_K - 1)) == 0,
    "a GEMM tile's M and N are multiples of 64, and its K a power of two of 64 bytes or more");

typedef LK_STATIC_BUFFER(gemm_element, GEMM_WIDTH) gemm_vector;
typedef LK_MMA_OPERAND(gemm_element) gemm_fragment;
typedef LK_MMA_SUMS(float) gemm_square;
typedef LK_STATIC_BUFFER(gemm_square, GEMM_DOWN *GEMM_ACROSS) gemm_sums;

/* The part of A or B that a block reads. */
typedef struct gemm_panel {
    LK_GLOBAL(gemm_element) memory;
    int64_t pitch, k_step;
    int rows;
    bool allows_fast;
} gemm_panel;

#define OPERAND(name) gemm_a_##name
#define OPERAND_ROWS LK_GEMM_M
#define OPERAND_K_CONTIGUOUS 1
#include <lanekit/kernels/gemm_operand.h>

#define OPERAND(name) gemm_b_##name
#define OPERAND_ROWS LK_GEMM_N
#define OPERAND_K_CONTIGUOUS LK_GEMM_TRANSPOSE_B
#include <lanekit/kernels/gemm_operand.h>

/* Where the wave's part of the block's tile starts. */
LK_DEVICE lk_point gemm_wave_corner(void)
{
    lk_point corner = {lk_wave_id() / 2 * GEMM_WAVE_M, lk_wave_id() % 2 * GEMM_WAVE_N};
    return corner;
}

LK_DEVICE void gemm_multiply(gemm_sums *sums, gemm_shared a_lds, gemm_shared b_lds, lk_point wave)
{
    lk_tile a_tile = lk_mma_operand_tile(gemm_element, LK_GEMM_M, LK_GEMM_K);
    lk_tile b_tile = lk_mma_operand_tile(gemm_element, LK_GEMM_N, LK_GEMM_K);
    LK_STATIC_FOR (step, LK_GEMM_K / LK_MMA_K(gemm_element)) {
        int k = step * LK_MMA_K(gemm_element);
        LK_STATIC_BUFFER(gemm_fragment, GEMM_DOWN) a;
        LK_STATIC_BUFFER(gemm_fragment, GEMM_ACROSS) b;
        LK_STATIC_FOR (j, GEMM_ACROSS)
            lk_mma_load(&LK_AT(b, j), b_lds, b_tile, wave.column + j * LK_MMA_SIZE, k);
        LK_STATIC_FOR (i, GEMM_DOWN)
            lk_mma_load(&LK_AT(a, i), a_lds, a_tile, wave.row + i * LK_MMA_SIZE, k);
        LK_STATIC_FOR (i, GEMM_DOWN)
            LK_STATIC_FOR (j, GEMM_ACROSS)
                lk_mma(&LK_AT(*sums, i * GEMM_ACROSS + j), &LK_AT(a, i), &LK_AT(b, j));
    }
}

/* The main loop, which checks nothing. While a turn multiplies, the next one's loads fly. The last
 * turn fetches its own slice again, which is cheaper than a branch. */
LK_DEVICE void gemm_sum_whole_slices(gemm_sums *sums, gemm_panel a, gemm_panel b, gemm_shared a_lds,
                                     gemm_shared b_lds, int depth)
{
    lk_point wave = gemm_wave_corner();
    gemm_a_share next_a;
    gemm_b_share next_b;
    gemm_a_fetch(&next_a, a, 0);
    gemm_b_fetch(&next_b, b, 0);
    LK_NO_UNROLL
    for (int k = 0; k < depth; k += LK_GEMM_K) {
        gemm_a_stash(a_lds, &next_a);
        gemm_b_stash(b_lds, &next_b);
        lk_barrier();
        int next = lk_min(k + LK_GEMM_K, depth - LK_GEMM_K);
        gemm_a_fetch(&next_a, a, next);
        gemm_b_fetch(&next_b, b, next);
        lk_schedule_barrier();
        gemm_multiply(sums, a_lds, b_lds, wave);
        lk_barrier();
    }
}

typedef LK_STATIC_BUFFER(float, 8) gemm_results;

/* Stores the first `count` results at element `at` of the block's part of C, as type T. */
#define GEMM_STORE_AS(T)                                                                 \
    do {                                                                                 \
        LK_STATIC_BUFFER(T, 8) narrowed;                                                 \
        LK_CONVERT_EACH(narrowed, *results);                                             \
        lk_store_first(lk_bind_global((T *)args.c + first, size), at, &narrowed, count); \
    } while (0)

LK_DEVICE void gemm_store(lk_gemm_arguments args, int64_t first, int64_t size, int64_t at,
                          const gemm_results *results, int count)
{
    if (args.out_type == LK_F16)
        GEMM_STORE_AS(lk_f16);
    else
        GEMM_STORE_AS(float);
}

/* A lane's sums are scattered over a square, so LDS turns them into whole vectors of a row. */
LK_DEVICE void gemm_write_strip(lk_gemm_arguments args, lk_shared_f32 lds, lk_point corner)
{
    lk_tile out =
        lk_tile_strided(lk_min(args.m - corner.row, (int)LK_MMA_SIZE),
                        lk_min(args.n - corner.column, (int)LK_MMA_SUMS_TILE_COLUMNS), args.ldc);
    lk_distribution spread = lk_distribute(LK_WAVE_SIZE, LK_MMA_SIZE, LK_MMA_SUMS_TILE_COLUMNS);
    LK_NO_UNROLL
    for (int turn = 0; turn < GEMM_STRIP / 8 / LK_WAVE_SIZE; turn++) {
        lk_point at = lk_distribution_at(spread, 8, lk_lane_id(), turn);
        int count = at.row < out.rows ? out.columns - at.column : 0;
        gemm_results results;
        LK_STATIC_FOR (half, 2) {
            LK_STATIC_BUFFER(float, 4) four;
            lk_load_fast(
                &four, lds,
                lk_tile_offset(lk_mma_sums_tile(LK_MMA_SIZE), at.row, at.column + 4 * half), 0);
            LK_SET_RUN(results, half, four);
        }
        LK_STATIC_FOR (i, 8)
            if (i < count)
                LK_AT(results, i) = LK_GEMM_EPILOGUE(LK_AT(results, i), (corner.row + at.row),
                                                     (corner.column + at.column + i));
        gemm_store(args, corner.row * args.ldc + corner.column, lk_tile_span(out),
                   lk_tile_offset(out, at.row, at.column), &results, count);
    }
}

/* The loop stays rolled, so that the epilogue is compiled once. */
LK_DEVICE void gemm_write(lk_gemm_arguments args, const gemm_sums *sums, lk_shared_f32 lds,
                          lk_point corner)
{
    enum { ABREAST = GEMM_ACROSS / GEMM_STRIP_SQUARES };
    LK_NO_UNROLL
    for (int strip = 0; strip < GEMM_DOWN * ABREAST; strip++) {
        lk_point at = {corner.row + strip / ABREAST * LK_MMA_SIZE,
                       corner.column + strip % ABREAST * LK_MMA_SUMS_TILE_COLUMNS};
        LK_STATIC_FOR (held, GEMM_DOWN * ABREAST) {
            if (held != strip)
                continue;
            LK_STATIC_FOR (square, GEMM_STRIP_SQUARES)
                lk_mma_store(lds, lk_mma_sums_tile(LK_MMA_SIZE), 0, square * LK_MMA_SIZE,
                             &LK_AT(*sums, held * GEMM_STRIP_SQUARES + square));
            /* Keeps older compilers from merging the branches by way of scratch. */
            lk_schedule_barrier();
        }
        lk_wave_barrier();
        gemm_write_strip(args, lds, at);
        lk_wave_barrier();
    }
}

LK_KERNEL(LK_GEMM_NAME, lk_gemm_arguments, args, LK_GEMM_THREADS, LK_WAVES_PER_SIMD(2))
{
    LK_SHARED_ARRAY(char, lds, GEMM_SHARED_BYTES);
    gemm_shared a_lds = lk_bind_shared((gemm_element *)lds, LK_GEMM_M * LK_GEMM_K);
    gemm_shared b_lds =
        lk_bind_shared((gemm_element *)lds + LK_GEMM_M * LK_GEMM_K, LK_GEMM_N * LK_GEMM_K);

    int tile_rows = (args.m - 1) / LK_GEMM_M + 1, tile_columns = (args.n - 1) / LK_GEMM_N + 1;
    uint32_t block = lk_chiplet_order(lk_block_id(LK_X), tile_rows * tile_columns, LK_CHIPLETS);
    lk_point tile = lk_grouped_tile(block, tile_rows, tile_columns, 8), wave = gemm_wave_corner();
    gemm_panel a = gemm_a_panel(args.a, args.lda, tile.row * LK_GEMM_M, args.m, args.k);
    gemm_panel b = gemm_b_panel(args.b, args.ldb, tile.column * LK_GEMM_N, args.n, args.k);

    gemm_sums sums;
    LK_CLEAR(sums);
    int fast_k = a.allows_fast && b.allows_fast ? args.k - args.k % LK_GEMM_K : 0;
    if (fast_k > 0)
        gemm_sum_whole_slices(&sums, a, b, a_lds, b_lds, fast_k);
    LK_NO_UNROLL
    for (int left = args.k - fast_k; left > 0; left -= LK_GEMM_K) {
        gemm_a_copy_ragged(a_lds, a, args.k - left, lk_min(left, LK_GEMM_K));
        gemm_b_copy_ragged(b_lds, b, args.k - left, lk_min(left, LK_GEMM_K));
        lk_barrier();
        gemm_multiply(&sums, a_lds, b_lds, wave);
        lk_barrier();
    }

    lk_point corner = {tile.row * LK_GEMM_M + wave.row, tile.column * LK_GEMM_N + wave.column};
    gemm_write(args, &sums, lk_bind_shared((float *)lds + lk_wave_id() * GEMM_STRIP, GEMM_STRIP),
               corner);
}
