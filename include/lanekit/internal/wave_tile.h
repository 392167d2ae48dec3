/* The work behind wave_tile.h. A tile's shape is constant at every call, so these loops unroll.
 *
 * An operand's registers hold its fragments of `side` rows in turn, and each fragment its steps
 * along k. The sums' registers hold their fragments row by row. */
#ifndef LANEKIT_INTERNAL_WAVE_TILE_H
#define LANEKIT_INTERNAL_WAVE_TILE_H

#include <lanekit/matrix.h>
#include <lanekit/target/debug.h>

enum { LKI_ROLE_A = 1, LKI_ROLE_B = 2, LKI_ROLE_SUMS = 3 };
enum { LKI_STEP_REGISTER_BYTES = 16 * LK_MMA_RUNS };

/* An operand's columns are its values of k. */
typedef struct lki_shape {
    int role, rows, columns, side, element;
} lki_shape;

LK_DEVICE lki_shape lki_shape_of(int role, int rows, int columns, int side, int element)
{
    lki_shape shape = {role, rows, columns, side, element};
    return shape;
}

/* How many neighbouring columns of sums a lane holds. */
#define LKI_SUM_RUN_OF(columns, side) ((columns) % (8 * LKI_ROW_PARTS(side)) == 0 ? 8 : 4)
/* How many sums a lane holds on one line of one fragment. */
#define LKI_PLACES(side) ((side) / LKI_ROW_PARTS(side))

/* The column of a part's sum number `place` along its line. */
LK_DEVICE int lki_column_of(int columns, int side, int part, int place)
{
    unsigned run = LKI_SUM_RUN_OF(columns, side);
    return (int)(((unsigned)place / run * LKI_ROW_PARTS(side) + (unsigned)part) * run +
                 (unsigned)place % run);
}

LK_DEVICE int lki_line_row(int side, int line)
{
    return line / LKI_FRAGMENT_LINES * side +
           lki_fragment_row(side, lk_lane_id(), line % LKI_FRAGMENT_LINES);
}

LK_DEVICE int lki_sum_index(int columns, int side, int line, int place)
{
    int fragment = line / LKI_FRAGMENT_LINES * (columns / side) + place / LKI_PLACES(side);
    return fragment * (side * side / LK_WAVE_SIZE) +
           LKI_FRAGMENT_SLOT(line % LKI_FRAGMENT_LINES, place % LKI_PLACES(side));
}

/* The operand's row that a lane loads: `.row` is a constant multiple of 16, and `.column` the
 * rest. B's rows are permuted, so that each lane's sums come out as runs of neighbours. */
LK_DEVICE lk_point lki_source_of_lane(lki_shape shape, int lane, int fragment, int run)
{
    int side = shape.side, row = lki_fragment_row(side, lane, run);
    lk_point source = {fragment * side, row};
    if (shape.role == LKI_ROLE_A)
        return source;
    /* The f64 instruction deals its rows to the parts one at a time, and the others four. */
    if (shape.element == 8)
        row = (row & 3) << 2 | row >> 2;
    int together = LKI_SUM_RUN_OF(shape.rows, side) > LKI_PLACES(side) ? 2 : 1;
    source.row = fragment / together * together * side;
    source.column =
        lki_column_of(shape.rows, side, lki_receiving_part(side, row),
                      fragment % together * LKI_PLACES(side) + lki_receiving_place(side, row));
    return source;
}

LK_DEVICE lk_point lki_operand_source(lki_shape shape, int fragment, int run)
{
    return lki_source_of_lane(shape, lk_lane_id(), fragment, run);
}

LK_DEVICE int lki_operand_steps(lki_shape shape)
{
    return shape.columns * shape.element / LKI_STEP_BYTES(shape.side);
}

LK_DEVICE int lki_operand_k_of(lki_shape shape, int vector)
{
    int run = vector % LK_MMA_RUNS, step = vector / LK_MMA_RUNS % lki_operand_steps(shape);
    return (int)((unsigned)(step * LKI_STEP_BYTES(shape.side) +
                            lki_fragment_k_bytes(shape.side, lk_lane_id(), run)) /
                 (unsigned)shape.element);
}

LK_DEVICE lk_point lki_operand_at(lki_shape shape, int vector)
{
    lk_point source = lki_operand_source(shape, vector / LK_MMA_RUNS / lki_operand_steps(shape),
                                         vector % LK_MMA_RUNS);
    lk_point at = {source.row + source.column, lki_operand_k_of(shape, vector)};
    return at;
}

/* How many elements from this point on are inside the tile's row. */
LK_DEVICE int lki_count_inside(lk_tile tile, int row, int column)
{
    return (unsigned)row < (unsigned)tile.rows ? tile.columns - column : 0;
}

/* Loads `width` elements from the lane's `source` among the rows from `row` on. */
LK_DEVICE void lki_load_of_operand(void *to, int width, int element, lk_space space, lki_view view,
                                   lk_tile tile, int row, lk_point source, int column)
{
    int own = row + source.row + source.column;
    if (space != LK_SPACE_SHARED)
        lki_load(to, width, space, element, view, lk_tile_offset(tile, own, column),
                 lki_count_inside(tile, own, column));
    /* Where the swizzle repeats every 16 rows, the fragment becomes an immediate offset. */
    else if (tile.lki_swizzle <= 0xFFFF)
        lki_load_fast(to, width, space, element, view,
                      lk_tile_offset(tile, source.column, column) + row * tile.pitch,
                      source.row * tile.pitch, false, true);
    else
        lki_load_fast(to, width, space, element, view, lk_tile_offset(tile, own, column), 0, false,
                      true);
}

LK_DEVICE void lki_operand_load(void *to, lki_shape shape, lk_space space, lki_view view,
                                lk_tile tile, int row, int k)
{
    const int steps = lki_operand_steps(shape), width = 16 / shape.element;
    LKI_WHEN_CHECKED(LKI_REQUIRE(space != LK_SPACE_SHARED || row % 16 == 0,
                                 "\"an operand in LDS starts at a multiple of 16 rows\""));
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < shape.rows / shape.side * steps * LK_MMA_RUNS; i++) {
        lk_point source = lki_operand_source(shape, i / LK_MMA_RUNS / steps, i % LK_MMA_RUNS);
        int column = k + lki_operand_k_of(shape, i);
        lki_load_of_operand((char *)to + 16 * i, width, shape.element, space, view, tile, row,
                            source, column);
    }
}

typedef struct lki_operand {
    const void *registers;
    lki_shape shape;
    lk_type type;
} lki_operand;

LK_DEVICE lki_operand lki_operand_of(const void *registers, lki_shape shape, lk_type type)
{
    lki_operand operand = {registers, shape, type};
    return operand;
}

LK_DEVICE void lki_check_part_of_sums(lki_shape sums, int row, int column, lki_shape a, lki_shape b)
{
    LKI_REQUIRE(row >= 0 && row % sums.side == 0 && row + a.rows <= sums.rows && column >= 0 &&
                    column % (LKI_SUM_RUN_OF(sums.columns, sums.side) == 8 ? 32 : 16) == 0 &&
                    column + b.rows <= sums.columns,
                "\"a product lies inside its sums, and starts at a fragment\"");
}

LK_DEVICE void lki_sums_multiply(void *sums, lki_shape shape, int row, int column, lki_operand a,
                                 lki_operand b, const char *site)
{
    const int side = shape.side, steps = lki_operand_steps(a.shape);
    const int at_once = steps % 2 ? 1 : lki_steps_at_once(a.type);
    const int down = a.shape.rows / side, across = b.shape.rows / side;
    lki_check_part_of_sums(shape, row, column, a.shape, b.shape);
    LKI_UNROLL_ON_GPU
    for (int n = 0; n < steps / at_once * down * across; n++) {
        int step = n / (down * across) * at_once, i = n / across % down, j = n % across;
        int fragment = (row / side + i) * (shape.columns / side) + column / side + j;
        lki_fragment_mma(side, at_once, a.type, b.type,
                         (char *)sums + fragment * side * side / LK_WAVE_SIZE * shape.element,
                         (const char *)a.registers + (i * steps + step) * LKI_STEP_REGISTER_BYTES,
                         (const char *)b.registers + (j * steps + step) * LKI_STEP_REGISTER_BYTES,
                         site);
    }
}

#endif
