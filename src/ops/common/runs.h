/* The host's side of the kernels that are built on device/common/run_grid.h. */
#ifndef OPS_COMMON_RUNS_H
#define OPS_COMMON_RUNS_H

#include "common/run_grid.h"
#include "ops/common/operands.h"

/* Numbers the runs of `rows` rows, or refuses more than a launch takes. */
lk_status lki_plan_runs(const char *operation, int64_t rows, int64_t per_row, run_grid *grid);
/* Launches a thread for each `per_thread` runs, or nothing if there are none. */
lk_status lki_launch_runs(lk_stream *stream, const lk_kernel *kernel, run_grid grid, int per_thread,
                          const void *arguments, size_t argument_bytes);
/* Checks that each of the first `outputs` tensors is aligned, and apart from all the others. */
lk_status lki_check_apart(const char *operation, const operand *tensors, int outputs, int count);

#endif
