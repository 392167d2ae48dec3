/* The launch of a kernel that is built on device/row.h. */
#ifndef OPS_ROWS_H
#define OPS_ROWS_H

#include "arguments.h"
#include "ops/operands.h"

static inline lk_grid lki_row_grid(const lk_stream *stream, int64_t rows, int64_t columns)
{
    int waves = THREADS / lk_device_describe(lk_stream_device(stream))->wave_size;
    return lk_grid_flat(columns <= WAVE_ROW_LIMIT ? lk_ceil_div(rows, waves) : rows);
}

#endif
