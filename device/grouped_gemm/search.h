/* Finds the group of a block's tile. Each group's rows are cut into tiles of their own, and the
 * rows of tiles are numbered through all the groups. Every wave does the whole search, with each
 * lane reading a few ends, so that one load serves hundreds of groups and no barrier is needed. */
#ifndef DEVICE_GROUPED_GEMM_SEARCH_H
#define DEVICE_GROUPED_GEMM_SEARCH_H

#include "arguments.h"

#include <lanekit/device.h>

enum { LANE_GROUPS = 4, WAVE_GROUPS = LANE_GROUPS * LK_WAVE_SIZE };

/* A group's rows of C, and the numbers of their rows of tiles. Neither range includes its end. */
typedef struct group_span {
    int group, first_row, end_row, first_tile, end_tile;
} group_span;

typedef LK_STATIC_BUFFER(group_span, LANE_GROUPS) lane_spans;

/* Gives the lane's share of the WAVE_GROUPS groups that follow *last, and moves *last to the last
 * of them. An end counts as at least the one before it and at most m, so that whatever the device
 * holds, the groups lie inside C and do not overlap. Groups past the real ones are empty. */
LK_DEVICE lane_spans next_spans(grouped_gemm_arguments args, group_span *last)
{
    int first = last->group + 1 + lk_lane_id() * LANE_GROUPS;
    LK_STATIC_BUFFER(int32_t, LANE_GROUPS) ends;
    lk_load(&ends, lk_bind_global(args.ends, args.groups), first);
    int largest = 0;
    LK_STATIC_FOR (i, LANE_GROUPS)
        largest = lk_max(largest, LK_AT(ends, i));
    int row = lk_scan_exclusive(LK_WAVE, lk_max, 0, largest);
    row = lk_min(lk_max(row, last->end_row), args.gemm.m);

    lane_spans spans;
    int tiles = 0;
    LK_STATIC_FOR (i, LANE_GROUPS) {
        int end = lk_min(lk_max(row, LK_AT(ends, i)), args.gemm.m);
        int own = (int)((uint32_t)(end - row + GROUPED_TILE_M - 1) / GROUPED_TILE_M);
        group_span span = {first + i, row, end, tiles, tiles + own};
        LK_AT(spans, i) = span;
        row = end;
        tiles += own;
    }
    int before = last->end_tile + lk_scan(LK_WAVE, lk_add, 0, tiles) - tiles;
    LK_STATIC_FOR (i, LANE_GROUPS) {
        LK_AT(spans, i).first_tile += before;
        LK_AT(spans, i).end_tile += before;
    }
    *last = lk_broadcast(LK_AT(spans, LANE_GROUPS - 1), LK_WAVE_SIZE - 1);
    return spans;
}

LK_DEVICE int count_tile_rows(grouped_gemm_arguments args)
{
    group_span last = {-1, 0, 0, 0, 0};
    LK_NO_UNROLL
    while (last.group + 1 < args.groups)
        next_spans(args, &last);
    return last.end_tile;
}

/* `tile_row` is below count_tile_rows. */
LK_DEVICE group_span find_group(grouped_gemm_arguments args, int tile_row)
{
    group_span last = {-1, 0, 0, 0, 0};
    lane_spans spans;
    LK_NO_UNROLL
    do
        spans = next_spans(args, &last);
    while (last.end_tile <= tile_row && last.group + 1 < args.groups);
    group_span found = LK_AT(spans, 0);
    LK_STATIC_FOR (i, LANE_GROUPS - 1)
        if (LK_AT(spans, i).end_tile <= tile_row)
            found = LK_AT(spans, i + 1);
    int lanes_before = lk_reduce(LK_WAVE, lk_add, (int)(found.end_tile <= tile_row));
    return lk_broadcast(found, lk_min(lk_uniform(lanes_before), LK_WAVE_SIZE - 1));
}

#endif
