/* The arguments of a GEMM whose A is overlapping windows of one sequence. */
#include <lanekit/kernels/gemm_arguments.h>

typedef struct windows_arguments {
    int stride;
    lk_gemm_arguments gemm;
} windows_arguments;
