#include <lanekit/types.h>

enum { EMBED_THREADS = 64 };

typedef struct embed_args {
    float *out;
    const int64_t *tokens;
    const lk_f16 *words;
    const float *positions;
    int first, width;
} embed_args;
