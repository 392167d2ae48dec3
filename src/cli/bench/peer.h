/* What the command asks of a module that wraps a vendor's library; perf/peers has those. Being
 * modules, they leave the command free of C++ and of the vendors' libraries. */
#ifndef CLI_BENCH_PEER_H
#define CLI_BENCH_PEER_H

#include <stdbool.h>
#include <stdint.h>

enum { PEER_INTERFACE = 1 };

typedef enum peer_operation {
    PEER_NONE,
    PEER_GEMM,
    PEER_TRANSPOSE,
    PEER_ROW_SUM,
    PEER_ROW_MAX,
    PEER_ROW_MIN,
    PEER_ROW_SCAN,
} peer_operation;

typedef enum peer_type { PEER_OTHER, PEER_F32, PEER_F16, PEER_BF16, PEER_I8, PEER_I32 } peer_type;

/* Tensors are dense and row-major, and no size is zero or over 2^31 - 1. `rows` and `columns` are
 * those of a GEMM's output, and of any other operation's input. */
typedef struct peer_problem {
    peer_operation operation;
    peer_type type, out_type;
    int batch, rows, columns, depth;
    bool transpose_a, transpose_b;
} peer_problem;

/* A module exports one of these, as `lanekit_peer`. Its calls return NULL, or why they failed. */
typedef struct peer_module {
    int interface;
    const char *version;
    bool (*supports)(const peer_problem *problem);
    const char *(*open)(int device_ordinal);
    /* Queues the work on the device's null stream. Only the first call may allocate. */
    const char *(*launch)(const peer_problem *problem, void *out, const void *a, const void *b);
    void (*close)(void);
} peer_module;

#endif
