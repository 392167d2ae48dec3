/* Any permutation, by gathering. Where rows stay whole, the host makes an element a run of them. */
#include "arguments.h"
#include "common/merged.h"

typedef struct __attribute__((aligned(16))) {
    uint64_t low, high;
} sixteen_bytes;

/* Raw pointers, since a stride may pass the 4 GiB that a buffer reaches. */
#define MOVE(T) ((T *)args.out)[to] = ((const T *)args.in)[from]

LK_KERNEL(NAME, gather_arguments, args, THREADS)
{
    LK_NO_UNROLL
    for (int turn = 0; turn < GATHER_PER_THREAD; turn++) {
        int to = (lk_block_id(LK_X) * GATHER_PER_THREAD + turn) * THREADS + lk_thread_id();
        if (to >= args.count)
            return;
        int64_t from = merged_offset(args.axes, args.in_strides, to);
        switch (args.element_bytes) {
        case 1: MOVE(uint8_t); break;
        case 2: MOVE(uint16_t); break;
        case 4: MOVE(uint32_t); break;
        case 8: MOVE(uint64_t); break;
        default: MOVE(sixteen_bytes); break;
        }
    }
}
