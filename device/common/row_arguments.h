/* What the host passes to every kernel that works on rows. */
#ifndef DEVICE_COMMON_ROW_ARGUMENTS_H
#define DEVICE_COMMON_ROW_ARGUMENTS_H

#include "common/block.h"

enum {
    /* A thread holds this many elements of a row at once, and so a block holds a tile of 8,192. */
    ROW_HELD = 32,
    ROW_TILE_COLUMNS = THREADS * ROW_HELD,
    /* The workspace has room for this much for each part of each row. */
    ROW_SUMMARY_BYTES = 32,
};

/* A row that is cut into parts takes two launches. The first writes a summary of each part, such as
 * its sum, to the workspace. The second merges a row's summaries, and writes the results. */
typedef enum row_pass { ROW_ONLY_PASS, ROW_FIRST_PASS, ROW_SECOND_PASS } row_pass;

typedef struct row_arguments {
    void *out;
    const void *in;
    int64_t rows, columns;
    void *summaries;
    int64_t part_columns;
    int parts;
    row_pass pass;
    int log2_team_threads;
    int is_aligned; /* Every row of every tensor is made of whole, aligned vectors. */
} row_arguments;

/* Returns the number of elements in a vector. Eight vectors in flight are enough. */
#define ROW_VECTOR_WIDTH(element_bytes) ((element_bytes) == 2 ? 8 : 4)

#endif
