/* A row-major tensor in host memory. */
#ifndef CLI_TENSOR_H
#define CLI_TENSOR_H

#include "cli/problem.h"

#include <lanekit/types.h>

enum { MAX_RANK = 64 }; /* as in NumPy 2 */

typedef struct shape {
    int rank;
    int64_t sizes[MAX_RANK];
} shape;

typedef struct tensor {
    const char *name; /* its file, for messages */
    lk_type type;
    shape shape;
    void *data;
} tensor;

typedef struct shape_text {
    char text[MAX_RANK * 22 + 4];
} shape_text;

/* As Python writes it: "(2, 3)". */
shape_text text_of(const shape *of);
/* -1 if the sizes other than zero multiply to over 2^48. */
int64_t count_of(const shape *of);
size_t bytes_of(const tensor *of);

/* The product of the sizes before the last `axes`, and one of those last sizes, counted from 1. */
int64_t count_before(const shape *of, int axes);
int64_t size_from_end(const shape *of, int axis);

outcome allocate_tensor(tensor *empty);
/* For a pair of fp4 and for an e8m0 scale, the number is the byte itself. */
double element_of(const tensor *of, int64_t index);
void set_element(tensor *of, int64_t index, double value);
/* Rounds each element to nearest even. One that an integer type cannot hold is refused. */
outcome convert_tensor(tensor *changed, lk_type type);
/* out[i0, i1, ...] = in[sum of i * stride], with strides in elements. */
void gather_strided(const tensor *out, const void *in, const int64_t *strides);

#endif
