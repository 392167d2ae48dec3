/* out = in. An instance defines NAME and ELEMENT. */
#include "arguments.h"

#include <lanekit/device.h>

enum { WIDTH = VECTOR_BYTES / sizeof(ELEMENT), PER_BLOCK = COPY_BLOCK_BYTES / sizeof(ELEMENT) };
typedef LK_STATIC_BUFFER(ELEMENT, WIDTH) vector;

LK_KERNEL(NAME, copy_arguments, args, THREADS)
{
    int64_t first = lk_flat_block_id() * PER_BLOCK;
    int count = lk_clamp_count(args.count - first, PER_BLOCK);
    LK_GLOBAL(ELEMENT) in = lk_bind_global((const ELEMENT *)args.in + first, count);
    LK_GLOBAL(ELEMENT) out = lk_bind_global((ELEMENT *)args.out + first, count);

    LK_STATIC_BUFFER(vector, COPY_VECTORS) held;
    LK_STATIC_FOR (v, COPY_VECTORS)
        lk_load(&LK_AT(held, v), in, (v * THREADS + lk_thread_id()) * WIDTH);
    LK_STATIC_FOR (v, COPY_VECTORS)
        lk_store(out, (v * THREADS + lk_thread_id()) * WIDTH, &LK_AT(held, v));
}
