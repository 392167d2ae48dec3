/* Neighbouring floats of a lane's run, which one statement works on. Whole vectors compile much
 * sooner than their elements, but nvcc has none. */
#ifndef LANEKIT_KERNELS_GEMM_PACK_H
#define LANEKIT_KERNELS_GEMM_PACK_H

#include <lanekit/activation.h>
#include <lanekit/wave_tile.h>

#if LK_IS_NVIDIA
typedef float gemm_pack;

LK_DEVICE gemm_pack gemm_relu(gemm_pack values)
{
    return lk_relu(values);
}
#else
typedef float gemm_pack __attribute__((vector_size(16), aligned(4), may_alias));

LK_DEVICE gemm_pack gemm_relu(gemm_pack values)
{
    typedef int32_t mask __attribute__((vector_size(16)));
    return (gemm_pack)((mask)values & ~(mask)(values < 0.0F));
}
#endif

enum { GEMM_PACK = sizeof(gemm_pack) / sizeof(float) };

/* Pack number `p` of a static buffer of floats, or of a lane's row `i` of sums. */
#define GEMM_PACK_OF(floats, p) (*(gemm_pack *)&(floats).lki_data[GEMM_PACK * (p)])
#define GEMM_PACK_AT(sums, i, p) (*(gemm_pack *)&LK_SUM_AT(sums, i, GEMM_PACK * (p)))
#define GEMM_EACH_PACK(i, p, sums)   \
    LKI_EACH (i, LK_LANE_ROWS(sums)) \
        LKI_EACH (p, LK_LANE_COLUMNS(sums) / GEMM_PACK)

#endif
