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

/* Sets whether the device models its launches. Any mode but LK_MODEL_OFF clears the estimates. A
 * device cannot both model and check. LANEKIT_MODEL=1 selects LK_MODEL_AND_RUN, and prints the
 * estimates when the device closes. */
LK_API lk_status lk_model_launches(lk_device *device, lk_model_mode mode);
/* Models another product of the same architecture. An argument of zero keeps the default product's
 * figure. A clock that is given here does not drop under load. */
LK_API lk_status lk_model_part(lk_device *device, int compute_units, int chiplets, int megahertz);

/* Holds the estimate for all launches of one kernel. The library owns this struct, and may add
 * members at its end. */
typedef struct lk_estimate {
    const char *kernel;
    const char *product; /* "MI300X" */
    bool calibrated;     /* the model has been compared with this product and these instructions */
    int64_t launches;
    double seconds, cycles; /* summed over the launches */
    int64_t blocks;         /* of the largest launch */
    /* This names the resource that bounds the longest launch: "matrix", "vector", "lds", "l1",
     * "l2", "fabric", "memory", "latency", "blocks" or "launch". */
    const char *limit;
} lk_estimate;

/* Returns one kernel's estimate, or NULL past the last. Kernels come in the order of their first
 * launches, and stay valid until the estimates are cleared. */
LK_API const lk_estimate *lk_estimate_at(lk_device *device, int index);

/* Says how the waves of a kernel's longest launch spend their cycles on one source line. The shares
 * sum to one over all its lines. The library owns this struct, and may add members at its end. */
typedef struct lk_estimate_line {
    const char *location; /* "file:line", or an instruction if the code object has no lines */
    double issuing;
    double matrix, vector, lds, memory, barrier; /* the share spent waiting for each */
} lk_estimate_line;

/* Returns one line of the kernel with that index, or NULL past the last. The costliest lines come
 * first, and they stay valid until the kernel's next launch. */
LK_API const lk_estimate_line *lk_estimate_line_at(lk_device *device, int kernel, int index);

/* Prints each kernel's time, its costliest lines and a timeline of one compute unit's waves. */
LK_API lk_status lk_model_print(lk_device *device, FILE *to);
/* Writes those timelines in the Trace Event Format, a JSON that Perfetto opens. */
LK_API lk_status lk_model_write_trace(lk_device *device, FILE *to);

LKI_END_C

#endif
