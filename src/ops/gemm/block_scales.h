/* Where a GEMM's block scales lie: those of fp8, and those of MX fp4. */
#ifndef OPS_GEMM_BLOCK_SCALES_H
#define OPS_GEMM_BLOCK_SCALES_H

#include <lanekit/index.h>
#include <lanekit/mx.h>
#include <lanekit/ops.h>

enum { GEMM_FP8_BLOCK = 128 };

/* The scales of one operand are packed, with a column for each block of k. */
typedef struct block_scales {
    lk_type type;
    int64_t rows, columns;
    int64_t stride; /* from matrix to matrix; zero where the batch shares the operand */
} block_scales;

/* How many of the k's that a problem counts are in one element of A. */
static inline int lki_gemm_a_packing(const lk_gemm_problem *p)
{
    return p->type == LK_E2M1X2 ? 2 : 1;
}

/* How many k's share a scale, or zero for a problem without block scales. */
static inline int lki_gemm_scale_block(const lk_gemm_problem *p)
{
    if (p->type == LK_E2M1X2)
        return LK_MX_BLOCK;
    return p->a_block_scales || p->b_block_scales ? GEMM_FP8_BLOCK : 0;
}

static inline block_scales lki_block_scales_of(const lk_gemm_problem *p, int64_t rows,
                                               int64_t operand_stride)
{
    int block = lki_gemm_scale_block(p);
    int64_t columns = block ? lk_ceil_div(p->k, block) : 0;
    return (block_scales){block == LK_MX_BLOCK ? LK_E8M0 : LK_F32, rows, columns,
                          operand_stride ? rows * columns : 0};
}

static inline block_scales lki_a_block_scales(const lk_gemm_problem *p)
{
    return lki_block_scales_of(p, p->m, p->a_stride);
}

static inline block_scales lki_b_block_scales(const lk_gemm_problem *p)
{
    int64_t rows = p->type == LK_E2M1X2 ? p->n : lk_ceil_div(p->n, GEMM_FP8_BLOCK);
    return lki_block_scales_of(p, rows, p->b_stride);
}

#endif
