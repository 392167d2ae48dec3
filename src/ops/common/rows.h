/* The host's side of the kernels that are built on device/common/row.h. */
#ifndef OPS_COMMON_ROWS_H
#define OPS_COMMON_ROWS_H

#include "common/row_arguments.h"
#include "ops/common/operands.h"

/* Checks the sizes, and describes the input. */
lk_status lki_check_rows(const char *operation, lk_type type, row_arguments args, operand *in);
lk_grid lki_grid_for_rows(const lk_stream *stream, row_arguments args);
/* Checks all but the type, and launches an operation whose output is like its input. */
lk_status lki_map_rows(const char *operation, const lk_kernel *const *instances, lk_stream *stream,
                       lk_type type, row_arguments args);

lk_status lki_check_norm(const char *operation, lk_type type, lk_type weight_type, float eps);

#endif
