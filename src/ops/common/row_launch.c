#include "ops/common/row_launch.h"

#include "ops/common/units.h"

#include <lanekit/math.h>

enum {
    /* This many blocks hide the latency of memory, and fit on a compute unit at once. */
    BLOCKS_PER_UNIT = 3,
    /* A block finishes a shorter row before a second launch would. */
    LEAST_TILES_TO_CUT = 3,
};

/* Returns the columns of each part, which are whole tiles unless the row stays in one piece. */
static int64_t part_columns_for(const lk_device *device, int64_t rows, int64_t columns,
                                size_t workspace_bytes)
{
    int64_t tiles = lk_ceil_div(columns, ROW_TILE_COLUMNS);
    if (rows == 0 || tiles < LEAST_TILES_TO_CUT)
        return columns;
    int64_t blocks = (int64_t)lki_compute_units(device) * BLOCKS_PER_UNIT;
    int64_t summaries = (int64_t)(workspace_bytes / ROW_SUMMARY_BYTES);
    int64_t parts = lk_min(lk_min(blocks, summaries) / rows, (int64_t)LK_MAX_GRID_YZ);
    return parts < 2 ? columns : lk_ceil_div(tiles, parts) * ROW_TILE_COLUMNS;
}

lk_status lk_rows_workspace(const lk_device *device, int64_t rows, int64_t columns, size_t *bytes)
{
    REQUIRE(device);
    REQUIRE(bytes);
    int64_t elements;
    TRY(lki_count_elements("rows", rows, columns, 1, &elements));
    int64_t part_columns = part_columns_for(device, rows, columns, SIZE_MAX);
    *bytes = part_columns < columns
                 ? (size_t)(rows * lk_ceil_div(columns, part_columns)) * ROW_SUMMARY_BYTES
                 : 0;
    return LK_OK;
}

#define EACH_OPERAND(each, list) \
    for (const operand *each = (list); (each) < (list) + sizeof(list) / sizeof *(list); (each)++)

static lk_status check_workspace(const row_launch *launch, int64_t used_bytes)
{
    if (!lk_is_aligned(launch->workspace, 16))
        return INVALID("%s: the workspace, at %p, is not aligned to 16 bytes", launch->operation,
                       launch->workspace);
    operand workspace = {"the workspace", launch->workspace, LK_U8, used_bytes};
    EACH_OPERAND (each, launch->tiled)
        if (each->pointer)
            TRY(lki_check_operands(launch->operation, workspace, *each, false));
    EACH_OPERAND (each, launch->others)
        if (each->pointer)
            TRY(lki_check_operands(launch->operation, workspace, *each, false));
    return LK_OK;
}

static bool is_aligned(const row_launch *launch)
{
    EACH_OPERAND (each, launch->tiled)
        if (!lk_is_aligned(each->pointer, VECTOR_BYTES))
            return false;
    return launch->args->columns % ROW_VECTOR_WIDTH(lk_type_bytes(launch->type)) == 0;
}

static int log2_team_threads_for(int64_t columns)
{
    int log2_threads = 0;
    while (ROW_HELD << log2_threads < lk_min(columns, (int64_t)ROW_TILE_COLUMNS))
        log2_threads++;
    return log2_threads;
}

static lk_status launch_pass(lk_stream *stream, const row_launch *launch, row_pass pass, int parts)
{
    row_arguments *args = launch->args;
    args->pass = pass;
    lk_grid grid = lk_grid_flat(lk_ceil_div(args->rows, THREADS >> args->log2_team_threads));
    grid.z = parts;
    return lk_launch(stream, launch->kernel, grid, args, launch->argument_bytes);
}

lk_status lki_launch_rows(lk_stream *stream, const row_launch *launch)
{
    row_arguments *args = launch->args;
    args->log2_team_threads = log2_team_threads_for(args->columns);
    args->is_aligned = is_aligned(launch);
    args->summaries = launch->workspace;
    args->part_columns = part_columns_for(lk_stream_device(stream), args->rows, args->columns,
                                          launch->workspace ? launch->workspace_bytes : 0);
    if (args->part_columns == args->columns)
        return launch_pass(stream, launch, ROW_ONLY_PASS, 1);
    args->parts = (int)lk_ceil_div(args->columns, args->part_columns);
    TRY(check_workspace(launch, args->rows * args->parts * ROW_SUMMARY_BYTES));
    TRY(launch_pass(stream, launch, ROW_FIRST_PASS, args->parts));
    return launch_pass(stream, launch, ROW_SECOND_PASS,
                       launch->gives_one_result_per_row ? 1 : args->parts);
}
