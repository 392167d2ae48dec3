/* Copies of a job's tensors, used in turn, so that no launch finds its data in a cache. */
#ifndef CLI_BENCH_ROTATION_H
#define CLI_BENCH_ROTATION_H

#include "cli/operation.h"

enum { OUTPUT_TENSOR = MAX_INPUTS, MAX_TENSORS };

/* Addresses on the device: the inputs, then the output. One that is absent or empty is NULL. */
typedef struct tensor_set {
    void *at[MAX_TENSORS];
} tensor_set;

typedef struct rotation {
    tensor_set originals;
    size_t bytes[MAX_TENSORS];
    lk_device *device;
    char *memory; /* NULL while the originals serve alone */
    size_t offsets[MAX_TENSORS], stride;
    int64_t copies, next;
} rotation;

/* The largest last-level cache among the GPUs of the device's architecture. */
size_t cache_bytes_of(const lk_device_info *info);

/* Given `originals` and `bytes`, makes enough copies to fill such a cache twice. */
outcome start_rotation(rotation *turns, lk_device *device, size_t cache_bytes);
tensor_set next_tensors(rotation *turns);
void end_rotation(rotation *turns);

#endif
