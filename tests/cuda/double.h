/* A stand-in for the CUDA driver, with one H100. It runs no kernel. */
#ifndef TESTS_CUDA_DOUBLE_H
#define TESTS_CUDA_DOUBLE_H

typedef struct cuda_double_state {
    int live_objects, context_depth, launches;
    /* The latest launch's parameters, and the offset at which its code reads its one argument. */
    unsigned char parameters[4096 + 128];
    unsigned argument_offset;
} cuda_double_state;

extern cuda_double_state cuda_double;

#endif
