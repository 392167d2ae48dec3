/* Reads a kernel's handle, of any format that was released. */
#ifndef RUNTIME_HANDLE_H
#define RUNTIME_HANDLE_H

#include "runtime/arch.h"

#include <lanekit/runtime.h>
#include <lanekit/target/variant.h>

/* One build of a kernel. Any of its images may be NULL. */
typedef struct lki_found_build {
    const unsigned char *code;
    lki_lane_runner *fast, *checked;
    const char *site;
    /* The start of the paths of lanekit's headers; empty if lanekit did not build the kernel. */
    const char *headers;
    size_t headers_length;
    uint64_t facts[LKI_FACT_COUNT];
} lki_found_build;

/* False if the handle has no build for the architecture, or is of an unknown format. With a NULL
 * architecture, any build will do. */
bool lki_read_build(const lk_kernel *kernel, const lki_arch *arch, lki_found_build *found);
/* The same, with an error that says what is missing. */
lk_status lki_find_build(const lk_kernel *kernel, const lki_arch *arch, lki_found_build *found);

#endif
