/* Each kernel here has a bug, and a twin named NAME_fixed that has none. The lines that the checker
 * names are marked "here". All run as two blocks. */
#include <lanekit/tensor_map.h>

enum { THREADS = 128, BLOCKS = 2, N = THREADS * BLOCKS };

typedef struct {
    lk_tensor_map map; /* all of `in`, as one box */
    const float *in;   /* N values */
    float *out;        /* room for N, never written so far */
    int *flags;        /* N zeros */
    const float *freed, *host;
} bug_args;
