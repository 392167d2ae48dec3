/* The shipped GEMMs, and what any instance can run. */
#ifndef OPS_GEMM_INSTANCES_H
#define OPS_GEMM_INSTANCES_H

#include "ops/common/operands.h"
#include "runtime/arch.h"

/* An instance of kernels/gemm.h, as its handle describes one build of it. */
typedef struct gemm_instance {
    const lk_kernel *kernel;
    size_t argument_bytes;
    int tile_m, tile_n;
    lk_type a_type, b_type;
    int b_packing;
    int scale_block;              /* how many k's share a block scale, or zero for none */
    int transpose_a, transpose_b; /* 0, 1 or LK_GEMM_EITHER */
    bool has_own_epilogue, sums_integers, sums_f64, is_unfused, gathers_rows;
} gemm_instance;

/* False for a kernel that is no GEMM, or has no build for the architecture. Only the tile differs
 * between builds, so for the rest the architecture may be NULL. */
bool lki_describe_gemm(const lk_kernel *kernel, const lki_arch *arch, gemm_instance *instance);
/* Why the instance cannot run the problem, or NULL. */
const char *lki_gemm_objection(const gemm_instance *instance, const lk_gemm_problem *problem);
/* Fails with the reason why no shipped instance runs a whole problem. */
lk_status lki_refuse_gemm(const lk_gemm_problem *problem);
/* Past the last: NULL. */
const lk_kernel *lki_shipped_gemm(int index);
/* The shipped instance that has or had this name, in either case; or NULL. */
const lk_kernel *lki_named_gemm(const char *name);

#endif
