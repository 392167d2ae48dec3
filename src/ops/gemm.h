/* What the parts of lk_gemm share. */
#ifndef OPS_GEMM_H
#define OPS_GEMM_H

#include "ops/operands.h"

enum { GEMM_MAX_SIZE = INT32_MAX - 1024, GEMM_MAX_BIAS = 1 << 29, GEMM_MAX_SPLIT = 1024 };

/* An instance of kernels/gemm.h, as its handle describes it. */
typedef struct gemm_instance {
    const lk_kernel *kernel;
    int tile_m, tile_n;
    lk_type a_type, b_type;
    int b_packing;
    int transpose_a, transpose_b; /* 0, 1 or LK_GEMM_EITHER */
    bool has_own_epilogue, sums_integers, is_unfused;
} gemm_instance;

/* Checks all but the pointers, and fills in the defaults. */
lk_status lki_complete_gemm(const lk_gemm_problem *given, lk_gemm_problem *whole);
lk_status lki_check_gemm_pointers(const lk_gemm_problem *whole, const gemm_instance *instance);
/* The problem's own kernel, the one that it names, the tuned one, or the best for its shape. */
lk_status lki_find_gemm_instance(lk_device *device, const lk_gemm_problem *whole,
                                 gemm_instance *found);
/* How many blocks the device runs side by side, for the choice of tiles and splits. */
int64_t lki_gemm_units(const lk_device *device);

#endif
