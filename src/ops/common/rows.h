/* The host's side of the operations that an lk_rows_problem describes. */
#ifndef OPS_COMMON_ROWS_H
#define OPS_COMMON_ROWS_H

#include "ops/common/row_launch.h"

/* Each of these checks and launches a problem of its own kind. */
lk_status lki_softmax(lk_stream *stream, const lk_rows_problem *problem);
lk_status lki_normalize(lk_stream *stream, const lk_rows_problem *problem);
lk_status lki_reduce(lk_stream *stream, const lk_rows_problem *problem);
lk_status lki_scan(lk_stream *stream, const lk_rows_problem *problem);

enum { TILED_IN, TILED_OUT, TILED_GAMMA, TILED_BETA };

/* Checks a problem's sizes, and fills in a launch and its row_arguments, with an output that is
 * like the input. The caller has set the launch's operation, kernel and arguments. */
lk_status lki_describe_rows(const lk_rows_problem *problem, row_launch *launch);
/* Checks all but the type, and launches a kernel that takes nothing but row_arguments. */
lk_status lki_map_rows(const char *operation, const lk_kernel *kernel, lk_stream *stream,
                       const lk_rows_problem *problem);
lk_status lki_check_norm(const char *operation, lk_type type, lk_type weight_type, float eps);
/* Describes a tensor that may be NULL. */
operand lki_optional_operand(const char *name, const void *pointer, lk_type type, int64_t elements);

#endif
