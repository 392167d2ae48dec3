/* The timing model of a sim: device, which predicts how long launches would take on a GPU.
 * Every figure here is modelled, not measured; docs/model.md says how far to trust it. */
#ifndef LANEKIT_MODEL_H
#define LANEKIT_MODEL_H

#include <lanekit/runtime.h>

#include <stdio.h>

LKI_BEGIN_C

typedef enum lk_model_mode {
    LK_MODEL_OFF = 0,
    LK_MODEL_ONLY = 1,    /* a launch is timed from a sample of its grid, and changes no memory */
    LK_MODEL_AND_RUN = 2, /* a launch is timed, and then runs as usual */
} lk_model_mode;

/* Any mode but LK_MODEL_OFF clears the estimates. A device cannot both model and check.
 * LANEKIT_MODEL=1 stands for LK_MODEL_AND_RUN, and prints the estimates when the device closes. */
LK_API lk_status lk_model_launches(lk_device *device, lk_model_mode mode);
/* Models another part of the same architecture. Zero keeps the usual product's figure. A clock that
 * is given here is held under any load. */
LK_API lk_status lk_model_part(lk_device *device, int compute_units, int chiplets, int megahertz);

/* All launches of one kernel. The library owns each of these, and may add members at the end. */
typedef struct lk_estimate {
    const char *kernel;
    const char *product; /* "MI300X" */
    bool calibrated;     /* the model has been compared with this product and these instructions */
    int64_t launches;
    double seconds, cycles; /* summed over the launches */
    int64_t blocks;         /* of the largest launch */
    /* The resource that bounds the longest launch: "matrix", "vector", "lds", "l1", "l2", "fabric",
     * "memory", "latency", "blocks" or "launch". */
    const char *limit;
} lk_estimate;

/* Kernels in the order of their first launches, then NULL. Valid until the estimates are cleared.
 */
LK_API const lk_estimate *lk_estimate_at(lk_device *device, int index);

/* Where the waves of a kernel's longest launch spend their cycles, as shares that sum to one over
 * all its lines. The library owns each of these, and may add members at the end. */
typedef struct lk_estimate_line {
    const char *location; /* "file:line", or an instruction if the code object has no lines */
    double issuing;
    double matrix, vector, lds, memory, barrier; /* waiting for each */
} lk_estimate_line;

/* The lines of that kernel, costliest first, then NULL. Valid until its next launch. */
LK_API const lk_estimate_line *lk_estimate_line_at(lk_device *device, int kernel, int index);

/* Prints each kernel's time, its costliest lines and a timeline of one compute unit's waves. */
LK_API lk_status lk_model_print(lk_device *device, FILE *to);
/* Writes those timelines in the Trace Event Format, a JSON that Perfetto opens. */
LK_API lk_status lk_model_write_trace(lk_device *device, FILE *to);

LKI_END_C

#endif
