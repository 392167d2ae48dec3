#include "arguments.h"
#include "wave_tiles.h"

#include <lanekit/device.h>

#define LAYOUT_DIRECT lk_mma_operand_tile
#define LAYOUT_TRANSPOSED lk_transposed_operand_tile
/* An operand is the last rows, and the last values of k, of its tile. */
#define LOAD_DIRECT(operand, lds, tile, count, depth) \
    lk_operand_load(operand, lds, tile, ROWS - (count), (tile).columns - (depth))
#define LOAD_TRANSPOSED(operand, lds, tile, count, depth) \
    lk_operand_load_transposed(operand, lds, tile, (tile).columns - (count), ROWS - (depth))

/* Copies two matrices of ints into LDS, in rows of n bytes with the layout `mode`, and adds the
 * product of their operands to 32 rows of thousands. */
#define PRODUCT(name, T, side, width, bytes, how)                                       \
    LK_KERNEL(name, test_args, args, LK_WAVE_SIZE)                                      \
    {                                                                                   \
        enum { DEPTH = (bytes) / sizeof(T) };                                           \
        LK_SHARED_BUFFER(T, left, MATRIX / sizeof(T));                                  \
        LK_SHARED_BUFFER(T, right, MATRIX / sizeof(T));                                 \
        const int columns = (int)args.n / (int)sizeof(T), *in = (const int *)args.in;   \
        lk_tile tile = args.mode == SWIZZLED ? LAYOUT_##how(T, ROWS, columns)           \
                                             : lk_tile_strided(ROWS, columns, columns); \
        for (int i = lk_lane_id(); i < ROWS * columns; i += LK_WAVE_SIZE) {             \
            int64_t at = lk_tile_offset(tile, i / columns, i % columns);                \
            const int *from = in + i / columns * PITCH + i % columns;                   \
            lk_set(left, at, LK_CONVERT(T, (float)from[0]));                            \
            lk_set(right, at, LK_CONVERT(T, (float)from[MATRIX]));                      \
        }                                                                               \
        lk_wave_barrier();                                                              \
        LK_A_TILE(T, 32, DEPTH, side) a;                                                \
        LK_B_TILE(T, width, DEPTH, side) b;                                             \
        LK_SUM_TILE(LK_MMA_SUM_TYPE(T), 32, width, side) sums;                          \
        LOAD_##how(&a, left, tile, 32, DEPTH);                                          \
        LOAD_##how(&b, right, tile, width, DEPTH);                                      \
        LK_FILL(sums, 1000);                                                            \
        lk_sums_multiply(&sums, &a, &b);                                                \
        lk_sums_store_fast(lk_bind_global((float *)args.out, MATRIX),                   \
                           lk_tile_strided(32, width, PITCH), 0, 0, &sums);             \
    }
#define NO_PRODUCT(name, ...)                      \
    LK_KERNEL(name, test_args, args, LK_WAVE_SIZE) \
    {                                              \
        (void)args;                                \
    }

COMMON_PRODUCTS(PRODUCT)

#if LK_HAS_FP8
typedef lk_e4m3 fp8;
FP8_PRODUCTS(PRODUCT)
#elif LK_HAS_FP8_FNUZ
typedef lk_e4m3fnuz fp8;
FP8_PRODUCTS(PRODUCT)
#else
FP8_PRODUCTS(NO_PRODUCT)
#endif

#if LK_IS_CDNA
F32_PRODUCTS(PRODUCT)
#else
F32_PRODUCTS(NO_PRODUCT)
#endif

/* The wave, or as many lanes as `extra` holds, loads an operand at row n and k `mode`. */
LK_KERNEL(transposed_from, test_args, args, LK_WAVE_SIZE)
{
    LK_SHARED_BUFFER(lk_f16, lds, 64 * 32);
    LK_A_TILE(lk_f16, 16, 32, 16) a;
    for (int i = lk_lane_id(); i < 64 * 32; i += LK_WAVE_SIZE)
        lk_set(lds, i, LK_CONVERT(lk_f16, 1));
    lk_wave_barrier();
    if (args.extra && lk_lane_id() >= *(const int *)args.extra)
        return;
    lk_operand_load_transposed(&a, lds, lk_tile_strided(64, 32, 32), (int)args.n, args.mode);
    ((lk_f16 *)args.out)[lk_lane_id()] = LK_AT(a, 0);
}

/* out = C + A B, straight from global memory, with the extent in `extra`. `in` has the three f16
 * matrices. Each block takes 32 x 32 sums. */
#define RAGGED(side)                                                                           \
    LK_KERNEL(ragged_##side, test_args, args, LK_WAVE_SIZE)                                    \
    {                                                                                          \
        const extent size = *(const extent *)args.extra;                                       \
        const int row = lk_block_id(LK_X) / 2 * 32, column = lk_block_id(LK_X) % 2 * 32;       \
        const lk_tile result = lk_tile_strided(size.rows, size.columns, size.pitch);           \
        lk_f16 *in = (lk_f16 *)args.in;                                                        \
        LK_A_TILE(lk_f16, 32, LK_TILE_DEPTH(lk_f16, side), side) a;                            \
        LK_B_TILE(lk_f16, 32, LK_TILE_DEPTH(lk_f16, side), side) b;                            \
        LK_SUM_TILE(float, 32, 32, side) sums;                                                 \
        lk_sums_load(&sums, lk_bind_global(in + 2 * MATRIX, MATRIX), result, row, column);     \
        for (int k = 0; k < size.depth; k += LK_TILE_DEPTH(lk_f16, side)) {                    \
            lk_operand_load(&a, lk_bind_global(in, MATRIX),                                    \
                            lk_tile_strided(size.rows, size.depth, size.pitch), row, k);       \
            lk_operand_load(&b, lk_bind_global(in + MATRIX, MATRIX),                           \
                            lk_tile_strided(size.columns, size.depth, size.pitch), column, k); \
            lk_sums_multiply(&sums, &a, &b);                                                   \
        }                                                                                      \
        lk_sums_store(lk_bind_global((float *)args.out, MATRIX), result, row, column, &sums);  \
    }
RAGGED(16)
RAGGED(32)

LK_DEVICE float doubled(float x)
{
    return 2 * x;
}

LK_DEVICE float with_place(float x, int row, int column)
{
    return x + (float)(row - 3 * column);
}

LK_DEVICE float minus(float x, float y)
{
    return x - y;
}

/* From matrices x and y: z = 2 x + row - 3 column - y. Writes z less its rows' maxima, and then as
 * a second matrix y less the sums of z's columns. */
#define ALONG_LINES(name, rows, columns, side)                             \
    LK_KERNEL(name, test_args, args, LK_WAVE_SIZE)                         \
    {                                                                      \
        lk_global_f32 in = lk_bind_global((float *)args.in, 2 * MATRIX);   \
        lk_global_f32 out = lk_bind_global((float *)args.out, 2 * MATRIX); \
        const lk_tile both = lk_tile_strided(2 * ROWS, PITCH, PITCH);      \
        LK_SUM_TILE(float, rows, columns, side) z, y;                      \
        LK_ROW_VALUES(float, rows, side) largest;                          \
        LK_COLUMN_VALUES(float, columns, side) totals;                     \
        lk_sums_load_fast(&z, in, both, 0, 0);                             \
        lk_sums_load_fast(&y, in, both, ROWS, 0);                          \
        lk_sums_map(&z, doubled);                                          \
        lk_sums_map_at(&z, with_place);                                    \
        lk_sums_combine(&z, minus, &y);                                    \
        lk_sums_reduce_rows(&largest, lk_max, &z);                         \
        lk_sums_reduce_columns(&totals, lk_add, &z);                       \
        lk_sums_with_rows(&z, minus, &largest);                            \
        lk_sums_with_columns(&y, minus, &totals);                          \
        lk_sums_store_fast(out, both, 0, 0, &z);                           \
        lk_sums_store_fast(out, both, ROWS, 0, &y);                        \
    }
ALONG_LINES(lines_16, 32, 32, 16)
ALONG_LINES(lines_32, 32, 32, 32)
ALONG_LINES(lines_narrow, 16, 48, 16)

/* Columns 32 to 63 of the floats in `in` become A, and the bf16 in `extra` are B. The product goes
 * to the lower right of 64 x 64 zeros. */
#define CHAINED(side)                                                                       \
    LK_KERNEL(chained_##side, test_args, args, LK_WAVE_SIZE)                                \
    {                                                                                       \
        const lk_tile tile = lk_tile_strided(ROWS, PITCH, PITCH);                           \
        LK_SUM_TILE(float, 32, 64, side) first;                                             \
        LK_SUM_TILE(float, 64, 64, side) second;                                            \
        LK_A_TILE(lk_bf16, 32, 32, side) a;                                                 \
        LK_B_TILE(lk_bf16, 32, 32, side) b;                                                 \
        lk_sums_load_fast(&first, lk_bind_global((float *)args.in, MATRIX), tile, 0, 0);    \
        lk_sums_to_operand(&a, &first, 32);                                                 \
        lk_operand_load(&b, lk_bind_global((lk_bf16 *)args.extra, MATRIX), tile, 0, 0);     \
        LK_CLEAR(second);                                                                   \
        lk_sums_multiply_at(&second, 32, 32, &a, &b);                                       \
        lk_sums_store_fast(lk_bind_global((float *)args.out, MATRIX), tile, 0, 0, &second); \
    }
CHAINED(16)
CHAINED(32)

enum { STAGED = STAGE_ROWS * STAGE_COLUMNS };
typedef LK_STAGE(int, STAGE_ROWS, STAGE_COLUMNS, STAGE_THREADS) int_stage;

LK_DEVICE lk_tile staged_tile(void)
{
    return lk_mma_operand_tile(int, STAGE_ROWS, STAGE_COLUMNS);
}

/* Between two barriers, each thread writes out elements that others have copied. */
LK_DEVICE void write_out(int *out, lk_shared_i32 lds)
{
    lk_shared_barrier();
    for (int i = STAGE_THREADS - 1 - lk_thread_id(); i < STAGED; i += STAGE_THREADS) {
        int row = i / STAGE_COLUMNS, column = i % STAGE_COLUMNS;
        out[row * PITCH + column] = lk_get(lds, lk_tile_offset(staged_tile(), row, column));
    }
    lk_shared_barrier();
}

/* Copies n rows, a tile at a time, while the next tile is in flight. The last tile lacks four
 * columns. A `mode` of 1 claims one later copy too many. */
LK_KERNEL(staged_steps, test_args, args, STAGE_THREADS)
{
    LK_SHARED_BUFFER(int, lds, 2 * STAGED);
    lk_global_i32 in = lk_bind_global((int *)args.in, MATRIX);
    int_stage stages[2];
    LK_STATIC_FOR (next, STAGE_STEPS + 1) {
        if (next < STAGE_STEPS) {
            int columns = STAGE_COLUMNS - (next == STAGE_STEPS - 1 ? 4 : 0);
            lk_stage_aim(&stages[next % 2], staged_tile(),
                         lk_tile_strided((int)args.n, columns, PITCH));
            lk_stage_start(&stages[next % 2], lk_window(lds, next % 2 * STAGED, STAGED),
                           lk_window(in, next * STAGE_COLUMNS, MATRIX));
        }
        if (next > 0) {
            lk_shared_i32 ready = lk_window(lds, (next - 1) % 2 * STAGED, STAGED);
            lk_stage_finish(&stages[(next - 1) % 2], ready,
                            next < STAGE_STEPS ? LK_STAGE_VECTORS(stages[0]) + args.mode : 0);
            write_out((int *)args.out + (next - 1) * STAGE_COLUMNS, ready);
        }
    }
}

/* Gathers the rows that `extra` names, of which a negative one is zeros; through registers if
 * `mode` is 1. */
LK_KERNEL(staged_gather, test_args, args, STAGE_THREADS)
{
    LK_SHARED_BUFFER(int, lds, STAGED);
    lk_global_i32 in = lk_bind_global((int *)args.in, MATRIX);
    int_stage stage;
    LK_STATIC_FOR (v, LK_STAGE_VECTORS(stage)) {
        lk_point point = lk_stage_point(&stage, staged_tile(), v);
        int row = ((const int *)args.extra)[point.row];
        lk_stage_aim_vector(&stage, v, row * PITCH + point.column, row >= 0);
    }
    if (args.mode) {
        lk_stage_load(&stage, in);
        lk_stage_store(&stage, lds);
    } else {
        lk_stage_start(&stage, lds, in);
        lk_stage_finish(&stage, lds, 0);
    }
    write_out((int *)args.out, lds);
}

/* Each wave copies its own share of the rows. */
LK_KERNEL(staged_by_waves, test_args, args, STAGE_THREADS)
{
    enum { SHARE = STAGE_ROWS * LK_WAVE_SIZE / STAGE_THREADS };
    LK_SHARED_BUFFER(int, lds, STAGED);
    const int first = lk_wave_id() * SHARE;
    lk_shared_i32 own = lk_window(lds, first * STAGE_COLUMNS, SHARE * STAGE_COLUMNS);
    LK_STAGE(int, SHARE, STAGE_COLUMNS, LK_WAVE_SIZE) stage;
    lk_stage_aim(&stage, lk_tile_strided(SHARE, STAGE_COLUMNS, STAGE_COLUMNS),
                 lk_tile_strided(SHARE, STAGE_COLUMNS, PITCH));
    lk_stage_start(&stage, own, lk_bind_global((int *)args.in + first * PITCH, SHARE * PITCH));
    lk_stage_finish(&stage, own, 0);
    lk_shared_barrier();
    for (int i = STAGE_THREADS - 1 - lk_thread_id(); i < STAGED; i += STAGE_THREADS)
        ((int *)args.out)[i / STAGE_COLUMNS * PITCH + i % STAGE_COLUMNS] = lk_get(lds, i);
}

/* Rounds 16 x 32 floats to an operand of bf16, and writes each element's bits where lk_operand_at
 * says that it lies. */
LK_KERNEL(rounded_fast, test_args, args, LK_WAVE_SIZE)
{
    test_args own;
    lk_read_held_arguments(&own, lk_hold_arguments(&args, sizeof args), sizeof own);
    LK_SUM_TILE(float, 16, 32, 16) sums;
    LK_A_TILE(lk_bf16, 16, 32, 16) a;
    lk_sums_load(&sums, lk_bind_global((float *)own.in, 16 * 32), lk_tile_strided(16, 32, 32), 0,
                 0);
    lk_await_registers(&sums);
    lk_sums_to_operand_fast(&a, &sums, 0);
    LK_STATIC_FOR (i, 8 * LK_LANE_VECTORS(a)) {
        lk_point at = lk_operand_at(a, i / 8);
        /* RDNA 3 holds each element in both halves of the wave. */
        lk_atomic_max(lk_bind_global((int *)own.out, 16 * 32), at.row * 32 + at.column + i % 8,
                      LK_AT(a, i).bits, LK_SCOPE_DEVICE);
    }
}
