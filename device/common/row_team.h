/* Which threads work on which row. A team is just large enough to hold its row in registers, so
 * short rows share a wave. A row that is longer than a tile gets a whole block, which walks it, or
 * one part of it, a tile at a time. The including file defines ELEMENT. */
#ifndef DEVICE_COMMON_ROW_TEAM_H
#define DEVICE_COMMON_ROW_TEAM_H

#include "common/row_arguments.h"

#include <lanekit/device.h>

typedef struct row_team {
    lk_block_scratch *scratch;
    int threads, rank;
    int lanes, log2_lanes; /* The team has this many threads in each of its waves. */
    /* The block has `block_rows` rows from `block_row` on. A team past those only takes part in the
     * exchanges. */
    int64_t block_row;
    int block_rows, row_in_block;
    int64_t columns;
    int64_t first, end; /* These columns bound the team's part of the row. */
    int part;
    row_pass pass;
    bool is_aligned;
    bool is_interleaved; /* The lanes take single elements in rotation, and not vectors. */
    bool is_one_tile;    /* The compiler knows that the row is one aligned tile. */
} row_team;

/* The arguments are loaded together, so that a block waits for them only once. */
LK_DEVICE row_team team_for(row_arguments args, lk_block_scratch *scratch)
{
    lk_load_argument(args.out);
    lk_load_argument(args.in);
    lk_load_argument(args.summaries);
    lk_load_argument(args.part_columns);
    lk_load_argument(args.parts);
    row_team team;
    team.scratch = scratch;
    team.threads = 1 << args.log2_team_threads;
    team.rank = lk_thread_id() & (team.threads - 1);
    team.log2_lanes = lk_min(args.log2_team_threads, LK_WAVE_SIZE == 64 ? 6 : 5);
    team.lanes = 1 << team.log2_lanes;
    int teams = THREADS >> args.log2_team_threads;
    team.block_row = lk_flat_block_id() * teams;
    team.block_rows = lk_clamp_count(args.rows - team.block_row, teams);
    team.row_in_block = lk_thread_id() >> args.log2_team_threads;
    team.columns = args.columns;
    team.part = lk_block_id(LK_Z);
    team.first = team.part * args.part_columns;
    team.end = lk_min(team.first + args.part_columns, args.columns);
    team.pass = args.pass;
    team.is_aligned = args.is_aligned != 0;
    team.is_interleaved = args.columns % ROW_VECTOR_WIDTH(sizeof(ELEMENT)) != 0;
    team.is_one_tile = false;
    return team;
}

LK_DEVICE row_team as_one_tile(row_team team)
{
    team.is_one_tile = team.is_aligned = true;
    team.is_interleaved = false;
    team.pass = ROW_ONLY_PASS;
    team.part = 0;
    team.first = 0;
    team.end = team.columns = (int)team.columns;
    return team;
}

/* Calls `function` with the thread's team and the kernel's arguments. Most rows are one aligned
 * tile, so for AMD's GPUs the function is compiled a second time for those, which leaves no loops.
 * Under nvcc, that second copy would spill. */
#define RUN_IN_TEAMS(function, rows, args)                         \
    do {                                                           \
        LK_BLOCK_SCRATCH(scratch, THREADS);                        \
        row_team team = team_for(rows, &scratch);                  \
        if (!LK_IS_EMULATED && !LK_IS_NVIDIA && team.is_aligned && \
            team.columns <= ROW_TILE_COLUMNS)                      \
            function(as_one_tile(team), args);                     \
        else                                                       \
            function(team, args);                                  \
    } while (0)

#define TEAM_REDUCE(team, op, value) lk_team_reduce((team).scratch, (team).threads, op, value)

LK_DEVICE int64_t row_of(row_team team)
{
    return team.block_row + team.row_in_block;
}

/* One thread of a team writes what there is one of in a row. */
LK_DEVICE bool leads(row_team team)
{
    return team.rank == 0 && team.row_in_block < team.block_rows;
}

/* These loops give `column` the first column of each tile of the team's part. */
#define EACH_TILE(column, team)         \
    for (int64_t column = (team).first; \
         (team).is_one_tile ? (column) == 0 : (column) < (team).end; (column) += ROW_TILE_COLUMNS)
/* A second walk goes backwards, because the last tile is still in registers, and those just before
 * it are the likeliest to be in a cache. */
#define EACH_TILE_BACKWARDS(column, team)                                                \
    for (int64_t column = (team).is_one_tile ? 0 : ((team).end - 1) & -ROW_TILE_COLUMNS; \
         (column) >= (team).first; (column) -= ROW_TILE_COLUMNS)

/* Says whether this tile stays in registers from the first walk to the second. */
LK_DEVICE bool stays_in_registers(row_team team, int64_t column)
{
    return team.is_one_tile ||
           (team.pass == ROW_ONLY_PASS && column + ROW_TILE_COLUMNS >= team.end);
}

/* The threads share out the summaries of a row's first `count` parts. */
#define EACH_PART(part, count) for (int part = lk_thread_id(); (part) < (count); (part) += THREADS)

/* Points to the summaries of the row's parts, which are of type T. */
#define SUMMARIES(T, team, args) ((T *)(args).summaries + (team).block_row * (args).parts)

#endif
