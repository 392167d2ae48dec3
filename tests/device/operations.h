#include <lanekit/kernels/gemm_arguments.h>

/* The arguments of a GEMM whose A is overlapping windows of one sequence. */
typedef struct windows_arguments {
    int stride;
    lk_gemm_arguments gemm;
} windows_arguments;

/* Problems of any sizes, one for each block, which takes all of its tiles. */
typedef struct problem_list {
    const lk_gemm_arguments *problems;
} problem_list;
