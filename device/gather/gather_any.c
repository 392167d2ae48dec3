/* Copies rows by their indices, as bytes. A thread asks for all its indices, and then for all its
 * vectors, so that it waits for memory only twice. */
#include "arguments.h"

#include <lanekit/device.h>

typedef LK_STATIC_BUFFER(uint8_t, VECTOR_BYTES) vector;

typedef struct piece {
    int64_t row, first_byte;
    int bytes;
} piece;

/* Past the grid's end, this is an empty piece of the last row. */
LK_DEVICE piece piece_of(gather_arguments args, int v)
{
    uint32_t run = ((uint32_t)lk_block_id(LK_X) * GATHER_VECTORS + (uint32_t)v) * THREADS +
                   (uint32_t)lk_thread_id();
    uint32_t inside = lk_min(run, args.grid.runs - 1);
    int64_t first_byte = (int64_t)lk_remainder(inside, args.grid.per_row) * VECTOR_BYTES;
    piece own = {lk_divide(inside, args.grid.per_row), first_byte,
                 run == inside ? lk_clamp_count(args.row_bytes - first_byte, VECTOR_BYTES) : 0};
    return own;
}

LK_KERNEL(gather_any, gather_arguments, args, THREADS)
{
    LK_STATIC_BUFFER(int64_t, GATHER_VECTORS) sources;
    if (args.index_type == LK_I64) {
        LK_STATIC_FOR (v, GATHER_VECTORS)
            LK_AT(sources, v) = ((const int64_t *)args.indices)[piece_of(args, v).row];
    } else {
        LK_STATIC_FOR (v, GATHER_VECTORS)
            LK_AT(sources, v) = ((const int32_t *)args.indices)[piece_of(args, v).row];
    }

    LK_STATIC_BUFFER(vector, GATHER_VECTORS) held;
    LK_STATIC_FOR (v, GATHER_VECTORS) {
        piece own = piece_of(args, v);
        bool exists = (uint64_t)LK_AT(sources, v) < (uint64_t)args.in_rows;
        int64_t at = (exists ? LK_AT(sources, v) : 0) * args.row_bytes + own.first_byte;
        lk_load_from(&LK_AT(held, v), (const uint8_t *)args.in + at, exists ? own.bytes : 0);
    }
    LK_STATIC_FOR (v, GATHER_VECTORS) {
        piece own = piece_of(args, v);
        lk_store_to((uint8_t *)args.out + own.row * args.row_bytes + own.first_byte,
                    &LK_AT(held, v), own.bytes);
    }
}
