/* What the commands know of an operation. */
#ifndef CLI_OPERATION_H
#define CLI_OPERATION_H

#include "cli/bench/peer.h"
#include "cli/options.h"

#include <lanekit/ops.h>

enum { MAX_INPUTS = 10, MAX_OPTIONAL_INPUTS = 7 };

/* One call of an operation. */
typedef struct job {
    const struct operation *operation;
    const options *options;
    const char *instance;              /* NULL leaves the choice to the library */
    tensor inputs[MAX_INPUTS], output; /* an optional input that was not given has no name */
    double flops;
    lk_device *device;
    void *device_inputs[MAX_INPUTS], *device_output;
    void *allocations[MAX_INPUTS + 1];
    void *workspace;
    size_t workspace_bytes;
} job;

/* A reference gives each output element in double precision, and how far arithmetic in f32 may take
 * it from there. Rounding to the output's type is allowed on top of a slack above zero. A costly
 * reference works out a sample, and gives the other elements a slack of NOT_WORKED_OUT. */
enum { NOT_WORKED_OUT = -1 };

typedef struct expectation {
    double *values, *slack;
} expectation;

typedef struct operation {
    const char *name;
    const char *usage; /* its inputs and options, then a tab, then what it does */
    int input_count;
    /* Options that name a further input's file. With --shape, any value asks for a generated one.
     */
    const option *optional_inputs[MAX_OPTIONAL_INPUTS];
    /* Stored results name a case by its options in this order, so a new one goes last. */
    const option *const *options;
    lk_type default_type; /* for generated inputs */
    int alignment;        /* in elements, if it needs more than one */
    bool takes_two_types; /* --from and --dtype may name one for each input, as in e5m2,e4m3 */
    bool takes_fp4;
    bool needs_clusters;
    bool is_demonstration; /* it launches its kernel itself, with none of the library's checks */

    /* Checks the inputs' types and shapes, and sets the output's, and the flops. */
    outcome (*plan)(job *call);
    lk_status (*launch)(const job *call, lk_stream *stream);
    void (*reference)(const job *call, const double *const *inputs, expectation expected);

    /* Optional: the inputs' shapes for a --shape. By default, each input has that shape. */
    outcome (*shape_inputs)(job *call, const shape *given);
    /* Optional: allocates and fills the generated inputs that say where the work lies. The timing
     * model gets these, where it gets zeros for the others. */
    outcome (*make_indices)(job *call);
    /* Optional: makes uniform inputs in -1..1 into harder ones. */
    void (*roughen)(job *call);
    /* Optional: the instances that can run a planned job, then NULL. */
    const char *(*instance_at)(const job *call, int index);
    /* With instance_at: the one that the library picks on the job's device, or NULL on failure. */
    const char *(*chosen_instance)(const job *call);
    /* Optional: enough workspace for the job, whichever instance runs it. */
    lk_status (*measure_workspace)(const job *call, size_t *bytes);
    /* Optional: the job in the terms of vendors' libraries, or PEER_NONE if they cannot do it. */
    peer_problem (*describe_for_peers)(const job *call);
    const char *const *cases; /* options for validate, then NULL */
} operation;

bool runs_on(const operation *op, const lk_device *device);
/* Adds a name to a list for a message. */
void append_name(char *list, size_t capacity, const char *name);

/* What --from or --dtype says of one input. It leaves `type` alone if the option is not given. */
outcome read_input_type(const job *call, const option *which, int input, lk_type *type);

typedef struct types_text {
    char text[32];
} types_text;

/* A planned job's type as --dtype takes it: "f16", or "e5m2,e4m3". */
types_text types_of(const job *call);

/* For references: every how many results to work out, so that a large job is checked in seconds. */
int64_t sampling_step(const job *call);

/* For plans. `types` ends with LK_TYPE_OTHER. */
outcome require_type(const job *call, const tensor *input, const lk_type *types);
outcome require_rank(const job *call, const tensor *input, int least, int most);
outcome require_same_type(const tensor *first, const tensor *second);
outcome require_shape(const tensor *input, const shape *wanted, const char *role);

/* For describe_for_peers: fills in the types and sizes, or gives PEER_NONE if no peer takes those.
 */
peer_problem peer_problem_of(const job *call, peer_operation kind, int64_t batch, int64_t rows,
                             int64_t columns, int64_t depth);

#endif
