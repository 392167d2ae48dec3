/* Shares rows out among teams and blocks, and launches a kernel that is built on row_team.h. */
#ifndef OPS_COMMON_ROW_LAUNCH_H
#define OPS_COMMON_ROW_LAUNCH_H

#include "common/row_arguments.h"
#include "ops/common/operands.h"

typedef struct row_launch {
    const char *operation;
    const lk_kernel *kernel;
    lk_type type;
    /* The kernel's arguments start with these, of which the caller sets the first four. */
    row_arguments *args;
    size_t argument_bytes;
    /* The tensors that the kernel reads and writes in vectors, and any that it takes otherwise. */
    operand tiled[5], others[2];
    bool gives_one_result_per_row;
    void *workspace;
    size_t workspace_bytes;
} row_launch;

/* Checks the workspace, and launches one pass or two. The caller has checked everything else. */
lk_status lki_launch_rows(lk_stream *stream, const row_launch *launch);

#endif
