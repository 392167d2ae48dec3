/* What an instruction costs, whatever its operands hold. */
#ifndef SIM_MODEL_COSTS_H
#define SIM_MODEL_COSTS_H

#include "sim/model/part.h"

/* A SIMD issues to each of these at once, from different waves. */
typedef enum port {
    NO_PORT,
    SCALAR_PORT,
    VECTOR_PORT,
    EXCLUSIVE_PORT, /* vector instructions that cannot run beside the matrix pipe */
    MATRIX_PORT,
    LDS_PORT,
    MEMORY_PORT,
    PORTS,
} port;

typedef struct cost {
    float wave;   /* cycles until the wave can issue again */
    float vector; /* cycles for which it holds the vector ALU */
    float matrix; /* and the matrix pipe */
    float result; /* until its result can be used, where the hardware interlocks; else zero */
    float power;  /* its matrix cycles, weighted by their effect on the clock */
    uint8_t port;
    int8_t priority; /* that it gives the wave, or -1 */
} cost;

cost lki_cost_of(const gpu_part *part, const instruction *which);

#endif
