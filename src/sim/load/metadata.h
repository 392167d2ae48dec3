/* What a code object says of a kernel: "Code Object V3 and Above Metadata" in LLVM's guide to
 * AMDGPU. */
#ifndef SIM_LOAD_METADATA_H
#define SIM_LOAD_METADATA_H

#include "sim/load/code_object.h"

typedef struct kernel_argument {
    uint32_t offset, bytes;
    char hidden[32]; /* its kind after "hidden_", or empty for an argument of the kernel's own */
} kernel_argument;

typedef struct kernel_metadata {
    kernel_argument *arguments; /* for the caller to free, even after a failure */
    size_t argument_count, argument_capacity;
    uint32_t argument_bytes, shared_bytes, private_bytes, most_threads, vector_registers;
    uint32_t spilled_registers;
} kernel_metadata;

/* Every argument lies within argument_bytes. */
lk_status lki_read_metadata(const code_object *object, const char *kernel, kernel_metadata *found);

#endif
