#include "arguments.h"

#include <lanekit/space.h>

/* One block, of one thread, tries one access. It has its own REGION bytes of `out`: first the
 * memory that it stores to, then the vector that it loaded. */
typedef struct probe {
    int64_t at;
    int size, skew, count;
    lk_space space;
    bool has_invalid;
} probe;

enum { ELEMENTS = 24, LOADED_AT = 256, REGION = LOADED_AT + 64, INVALID_BYTE = 7 };

#define PROBES(X)             \
    X(probe_u8x1, uint8_t, 1) \
    X(probe_u8x7, uint8_t, 7) \
    X(probe_f16x4, lk_f16, 4) \
    X(probe_f32x3, float, 3)  \
    X(probe_f32x4, float, 4)  \
    X(probe_f64x8, double, 8)
