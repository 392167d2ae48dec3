/* The defaults of a GEMM's macros, and the types that follow from them. */
#include <lanekit/kernels/gemm/job.h>
#include <lanekit/kernels/gemm/sizes.h>
#include <lanekit/mx.h>
#include <lanekit/pointer.h>
#include <lanekit/schedule.h>
#include <lanekit/shared.h>
#include <lanekit/stage.h>
#include <lanekit/sums.h>

/* The rest of the library is for a user's own code. The shipped instances save its parsing. */
#ifndef LKI_GEMM_ALONE
#include <lanekit/device.h>
#endif

#undef GEMM_IS_UNFUSED
#undef GEMM_HAS_OWN_EPILOGUE
#undef GEMM_HAS_OWN_LOADS
#undef GEMM_IS_STAGGERED
#undef GEMM_GATHERS_ROWS
#undef GEMM_IS_DIRECT

#ifndef LK_GEMM_TRANSPOSE_A
#define LK_GEMM_TRANSPOSE_A 0
#endif
#ifndef LK_GEMM_TRANSPOSE_B
#define LK_GEMM_TRANSPOSE_B 0
#endif
#ifndef LK_GEMM_SCALE_BLOCK
#define LK_GEMM_SCALE_BLOCK 0
#endif
#ifndef LK_GEMM_B_PACKING
#define LK_GEMM_B_PACKING 1
#endif
#if defined(LK_GEMM_B_TYPE) && (LK_GEMM_B_PACKING != 2 || !defined(LK_GEMM_LOAD_B))
LK_STATIC_ASSERT(LK_TYPE_OF(LK_GEMM_B_TYPE) != LK_I4X2,
                 "a B of lk_i4x2 needs LK_GEMM_B_PACKING 2 and an LK_GEMM_LOAD_B");
#endif

#if defined(LK_GEMM_LOAD_A) || defined(LK_GEMM_LOAD_B)
#define GEMM_HAS_OWN_LOADS 1
#else
#define GEMM_HAS_OWN_LOADS 0
#endif

/* The matrix cores take two fp8 types as they are. Any other B is converted to A's type. */
#if defined(LK_GEMM_B_TYPE) && !defined(LK_GEMM_MMA_TYPE) && !defined(LK_GEMM_LOAD_B)
typedef __typeof__(*LKI_PICK(LK_MMA_SUPPORTS(LK_GEMM_TYPE, LK_GEMM_B_TYPE), (LK_GEMM_B_TYPE *)0,
                             (LK_GEMM_TYPE *)0)) gemm_b_element;
#elif defined(LK_GEMM_MMA_TYPE)
typedef LK_GEMM_MMA_TYPE gemm_b_element;
#else
typedef LK_GEMM_TYPE gemm_b_element;
#endif

#if (defined(LK_GEMM_MMA_TYPE) || defined(LK_GEMM_B_TYPE)) && !defined(LK_GEMM_LOAD_B)
#define LK_GEMM_LOAD_B(stored, column, k) (stored)
#endif
#if defined(LK_GEMM_MMA_TYPE) && !defined(LK_GEMM_LOAD_A)
#define LK_GEMM_LOAD_A(stored, row, k) (stored)
#endif
#ifndef LK_GEMM_MMA_TYPE
#define LK_GEMM_MMA_TYPE LK_GEMM_TYPE
#endif
#ifndef LK_GEMM_B_TYPE
#define LK_GEMM_B_TYPE LK_GEMM_TYPE
#endif

#ifndef LK_GEMM_WAVES_K
#define LK_GEMM_WAVES_K 1
#endif
/* On RDNA a lane holds half of its wave's columns, so narrow waves need fewer registers. */
#if !defined(LK_GEMM_WAVES_N) && LK_IS_RDNA
#define LK_GEMM_WAVES_N 4
#elif !defined(LK_GEMM_WAVES_N)
#define LK_GEMM_WAVES_N 2
#endif
#ifndef LK_GEMM_WAVES_M
#define LK_GEMM_WAVES_M (256 / LK_WAVE_SIZE / LK_GEMM_WAVES_N / LK_GEMM_WAVES_K)
#endif
#ifndef LK_GEMM_MMA_SIDE
#define LK_GEMM_MMA_SIDE 16
#endif
#ifndef LK_GEMM_PREFETCH
#define LK_GEMM_PREFETCH 1
#endif
#ifndef LK_GEMM_STAGES
#define LK_GEMM_STAGES 1
#endif

#ifdef LK_GEMM_UNFUSED
#define GEMM_IS_UNFUSED 1
#else
#define GEMM_IS_UNFUSED 0
#endif
#ifdef LK_GEMM_EPILOGUE
#define GEMM_HAS_OWN_EPILOGUE 1
#else
#define GEMM_HAS_OWN_EPILOGUE 0
#endif
#ifdef LK_GEMM_STAGGERED
#define GEMM_IS_STAGGERED 1
#else
#define GEMM_IS_STAGGERED 0
#endif
#ifdef LK_GEMM_ROW_OF_A
#define GEMM_GATHERS_ROWS 1
#else
#define GEMM_GATHERS_ROWS 0
#endif
#if LK_STAGE_IS_DIRECT && LK_GEMM_STAGES > 1 && LK_GEMM_TRANSPOSE_A == 0 && \
    LK_GEMM_TRANSPOSE_B == 1 && !defined(LK_GEMM_LOAD_A) && !defined(LK_GEMM_LOAD_B)
#define GEMM_IS_DIRECT 1
#else
#define GEMM_IS_DIRECT 0
#endif

typedef LK_GEMM_MMA_TYPE gemm_element;
typedef LK_MMA_SUM_TYPE(gemm_element) gemm_sum;

LK_STATIC_ASSERT(
    LK_GEMM_M % (16 * LK_GEMM_WAVES_M) == 0 && LK_GEMM_N % (16 * LK_GEMM_WAVES_N) == 0 &&
        GEMM_ROW_BYTES % (64 * LK_GEMM_WAVES_K) == 0 && (LK_GEMM_K & (LK_GEMM_K - 1)) == 0,
    "a GEMM tile's M and N are multiples of 16 for each wave, and its K a power of two "
    "of 64 bytes or more for each");
LK_STATIC_ASSERT(!GEMM_GATHERS_ROWS || LK_GEMM_TRANSPOSE_A == 0,
                 "LK_GEMM_ROW_OF_A needs an A that is not transposed");
LK_STATIC_ASSERT(GEMM_PACKING == 1 || (LK_GEMM_SCALE_BLOCK == LK_MX_BLOCK &&
                                       LK_GEMM_TRANSPOSE_A == 0 && LK_GEMM_TRANSPOSE_B == 1),
                 "fp4 needs LK_GEMM_SCALE_BLOCK 32, and is packed along k: only B is transposed");

enum {
    GEMM_OWN(threads) = LK_GEMM_THREADS,
    GEMM_OWN(upper_lds_rows) = GEMM_PADDED(LK_GEMM_WAVES_M * GEMM_UPPER_M),
    GEMM_OWN(lower_lds_rows) = GEMM_PADDED(LK_GEMM_WAVES_M * GEMM_LOWER_M),
    GEMM_OWN(b_lds_rows) = GEMM_PADDED(LK_GEMM_N),
    GEMM_OWN(stages_bytes) = LK_GEMM_STAGES * GEMM_STAGE_BYTES + GEMM_SCALES_BYTES,
    /* Waves that share k add up their sums through LDS. */
    GEMM_OWN(handed_bytes) = (LK_GEMM_WAVES_K - 1) * LK_GEMM_M * LK_GEMM_N * sizeof(gemm_sum),
    gemm_shared_bytes = GEMM_OWN(stages_bytes) > GEMM_OWN(handed_bytes) ? GEMM_OWN(stages_bytes)
                                                                        : GEMM_OWN(handed_bytes),
};

typedef LK_SUM_TILE(gemm_sum, GEMM_WAVE_M, GEMM_WAVE_N, LK_GEMM_MMA_SIDE) gemm_sums;

LK_DEVICE lk_point gemm_wave_corner(void)
{
    lk_point corner = {lk_wave_id() / LK_GEMM_WAVES_N % LK_GEMM_WAVES_M * GEMM_WAVE_M,
                       lk_wave_id() % LK_GEMM_WAVES_N * GEMM_WAVE_N};
    return corner;
}

/* Which of the waves that share k this one is. */
LK_DEVICE int GEMM_OWN(wave_layer)(void)
{
    return LK_GEMM_WAVES_K == 1 ? 0 : lk_wave_id() / (LK_GEMM_WAVES_M * LK_GEMM_WAVES_N);
}
