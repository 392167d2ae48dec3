#include <lanekit/types.h>

enum { THREADS = 256, WIDTH = 4, SIDE = 64 };

typedef struct matrix_args {
    float *out;
    const float *in;
    int rows, columns;
} matrix_args;

/* c = a times the transpose of b: a is m x k, and b is n x k. */
typedef struct matmul_args {
    float *c;
    const lk_f16 *a, *b;
    int m, n, k;
} matmul_args;

/* The side of the pipelined GEMM's tile is 256 where a wave has 64 lanes, and 128 elsewhere. */
enum { TILE_PER_LANE = 4 };
