/* The sizes and names that follow from a GEMM's macros. They are macros too, and are expanded where
 * they are used, so they serve each GEMM of a file in turn. */
#ifndef LANEKIT_KERNELS_GEMM_SIZES_H
#define LANEKIT_KERNELS_GEMM_SIZES_H

#define GEMM_OWN(name) LKI_JOIN(LK_GEMM_NAME, _##name)
#define gemm_element GEMM_OWN(element)
#define gemm_b_element GEMM_OWN(b_element)
#define gemm_sum GEMM_OWN(sum_element)
#define gemm_sums GEMM_OWN(sums)
#define gemm_shared_bytes GEMM_OWN(shared_bytes)
#define gemm_wave_corner GEMM_OWN(wave_corner)
#define gemm_do_job GEMM_OWN(do_job)
#define GEMM_A(name) GEMM_OWN(a_##name)
#define GEMM_B(name) GEMM_OWN(b_##name)
#define GEMM_LOWER(name) GEMM_OWN(lower_##name)

#define GEMM_WAVES (LK_GEMM_WAVES_M * LK_GEMM_WAVES_N * LK_GEMM_WAVES_K)
#define LK_GEMM_THREADS (GEMM_WAVES * LK_WAVE_SIZE)
#define GEMM_WAVE_M (LK_GEMM_M / LK_GEMM_WAVES_M)
#define GEMM_WAVE_N (LK_GEMM_N / LK_GEMM_WAVES_N)
#define GEMM_WAVE_K (LK_GEMM_K / LK_GEMM_WAVES_K)

/* The largest power of two that divides both. */
#define GEMM_COMMON_POWER(a, b) (((int)(a) | (int)(b)) & -((int)(a) | (int)(b)))

/* The elements of a vector of 16 bytes, and the bytes of a step's row. */
#define GEMM_WIDTH (16 / (int)sizeof(gemm_element))
#define GEMM_ROW_BYTES (LK_GEMM_K * (int)sizeof(gemm_element))

/* A staggered wave multiplies its upper rows and its lower ones in turn. Otherwise all are upper.
 */
#define GEMM_LOWER_M (GEMM_IS_STAGGERED * (GEMM_WAVE_M / LK_GEMM_MMA_SIDE / 2 * LK_GEMM_MMA_SIDE))
#define GEMM_UPPER_M (GEMM_WAVE_M - GEMM_LOWER_M)

/* In LDS, each operand is padded to whole vectors for every thread. */
#define GEMM_PASS_ROWS ((16 * LK_GEMM_THREADS + GEMM_ROW_BYTES - 1) / GEMM_ROW_BYTES)
#define GEMM_PADDED(rows) (((rows) + GEMM_PASS_ROWS - 1) / GEMM_PASS_ROWS * GEMM_PASS_ROWS)
#define GEMM_A_ROWS ((int)GEMM_OWN(upper_lds_rows))
#define GEMM_LOWER_ROWS ((int)GEMM_OWN(lower_lds_rows))
#define GEMM_B_ROWS ((int)GEMM_OWN(b_lds_rows))

/* A stage holds A's upper rows, then its lower rows, then B. */
#define GEMM_LOWER_AT (GEMM_A_ROWS * GEMM_ROW_BYTES)
#define GEMM_B_AT ((GEMM_A_ROWS + GEMM_LOWER_ROWS) * GEMM_ROW_BYTES)
#define GEMM_STAGE_BYTES ((GEMM_A_ROWS + GEMM_LOWER_ROWS + GEMM_B_ROWS) * GEMM_ROW_BYTES)
#define GEMM_STAGE_VECTORS (GEMM_STAGE_BYTES / 16 / LK_GEMM_THREADS)

/* How many steps are in flight in registers. */
#define GEMM_SETS (GEMM_IS_DIRECT ? 1 : LK_GEMM_PREFETCH) /* NOLINT(bugprone-branch-clone) */

/* Registers are held to two waves a SIMD, unless LDS has room for only one. */
#define GEMM_WAVES_PER_SIMD \
    (LK_IS_CDNA && LK_MAX_SHARED_BYTES / gemm_shared_bytes * GEMM_WAVES < 8 ? 1 : 2)

/* On NVIDIA, more than 48 KiB of LDS has to come from the launch. */
#if LK_IS_NVIDIA
#define GEMM_LAUNCH_BYTES (gemm_shared_bytes > 49152 ? gemm_shared_bytes : 0)
#define GEMM_DECLARE_LDS(name)                                                                 \
    LK_SHARED_ARRAY(char, name##_array, GEMM_LAUNCH_BYTES ? 16 : gemm_shared_bytes);           \
    lk_arena name##_arena = lk_launch_arena();                                                 \
    char *name = GEMM_LAUNCH_BYTES                                                             \
                     ? (char *)lk_pointer(LK_CARVE(&name##_arena, uint8_t, GEMM_LAUNCH_BYTES)) \
                     : name##_array
#else
#define GEMM_LAUNCH_BYTES 0
#define GEMM_DECLARE_LDS(name) LK_SHARED_ARRAY(char, name, gemm_shared_bytes)
#endif

/* How many values of k are in one element of A and B. */
#define GEMM_PACKING (LK_TYPE_OF(LK_GEMM_TYPE) == LK_E2M1X2 ? 2 : 1)

/* After the stages come two groups of steps of block scales. A step has a row for each row of A,
 * padded to whole waves, then one for each GEMM_SCALE_COLUMNS columns of B, padded to as many for
 * every thread. */
#define GEMM_SCALE_COLUMNS (LK_GEMM_SCALE_BLOCK == LK_MX_BLOCK ? 1 : 128)
#define GEMM_SCALE_BYTES \
    (LK_GEMM_SCALE_BLOCK == LK_MX_BLOCK ? LK_GEMM_K * GEMM_PACKING / LK_MX_BLOCK : 4)
#define GEMM_B_SCALES_ROW ((LK_GEMM_M + LK_WAVE_SIZE - 1) / LK_WAVE_SIZE * LK_WAVE_SIZE)
#define GEMM_SCALE_ROWS                                                                   \
    (((GEMM_B_SCALES_ROW + (LK_GEMM_N - 1) / GEMM_SCALE_COLUMNS) / LK_GEMM_THREADS + 1) * \
     LK_GEMM_THREADS)
#define GEMM_STEP_SCALE_BYTES (LK_GEMM_SCALE_BLOCK ? GEMM_SCALE_ROWS * GEMM_SCALE_BYTES : 0)
/* Gathered rows would need an offset for each step of a group. */
#define GEMM_SCALE_GROUP                                                                          \
    (!GEMM_GATHERS_ROWS &&                                                                        \
             LK_GEMM_STAGES * GEMM_STAGE_BYTES + 8 * GEMM_STEP_SCALE_BYTES <= LK_MAX_SHARED_BYTES \
         ? 4                                                                                      \
         : 1)
#define GEMM_SCALES_BYTES (2 * GEMM_SCALE_GROUP * GEMM_STEP_SCALE_BYTES)

/* What an instance tells lk_gemm about itself, through its handle. */
/* clang-format off */
#define GEMM_FACTS                                                   \
    LKI_FACT(GEMM_M, LK_GEMM_M)                                      \
    LKI_FACT(GEMM_N, LK_GEMM_N)                                      \
    LKI_FACT(GEMM_A_TYPE, LK_TYPE_OF(LK_GEMM_TYPE))                  \
    LKI_FACT(GEMM_B_TYPE, LK_TYPE_OF(LK_GEMM_B_TYPE))                \
    LKI_FACT(GEMM_B_PACKING, LK_GEMM_B_PACKING)                      \
    LKI_FACT(GEMM_TRANSPOSE_A, LK_GEMM_TRANSPOSE_A)                  \
    LKI_FACT(GEMM_TRANSPOSE_B, LK_GEMM_TRANSPOSE_B)                  \
    LKI_FACT(GEMM_OWN_EPILOGUE, GEMM_HAS_OWN_EPILOGUE)               \
    LKI_FACT(GEMM_SUMS_INTEGERS, LK_TYPE_OF(gemm_sum) == LK_I32)     \
    LKI_FACT(GEMM_SUMS_F64, LK_TYPE_OF(gemm_sum) == LK_F64)          \
    LKI_FACT(GEMM_SCALE_BLOCK, LK_GEMM_SCALE_BLOCK)                  \
    LKI_FACT(GEMM_UNFUSED, GEMM_IS_UNFUSED)                          \
    LKI_FACT(GEMM_GATHERS, GEMM_GATHERS_ROWS)
/* clang-format on */

#endif
