/* The defaults of an instance of kernels/gemm.h, and the sizes and types that follow from it. */
#include <lanekit/kernels/gemm_arguments.h>
#include <lanekit/matrix.h>
#include <lanekit/pointer.h>
#include <lanekit/schedule.h>
#include <lanekit/shared.h>
#include <lanekit/tile_copy.h>

/* The rest of the library is for a user's own code. The shipped instances save its parsing. */
#ifndef LKI_GEMM_ALONE
#include <lanekit/device.h>
#endif

#define LK_GEMM_THREADS 256

#ifndef LK_GEMM_TRANSPOSE_A
#define LK_GEMM_TRANSPOSE_A 0
#endif
#ifndef LK_GEMM_TRANSPOSE_B
#define LK_GEMM_TRANSPOSE_B 0
#endif
#ifndef LK_GEMM_B_PACKING
#define LK_GEMM_B_PACKING 1
#endif
#if defined(LK_GEMM_B_TYPE) && (LK_GEMM_B_PACKING != 2 || !defined(LK_GEMM_LOAD_B))
LK_STATIC_ASSERT(LK_TYPE_OF(LK_GEMM_B_TYPE) != LK_I4X2,
                 "a B of lk_i4x2 needs LK_GEMM_B_PACKING 2 and an LK_GEMM_LOAD_B");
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
#ifdef LK_GEMM_UNFUSED
#define GEMM_UNFUSED 1
#else
#define GEMM_UNFUSED 0
#endif
#ifdef LK_GEMM_EPILOGUE
#define GEMM_OWN_EPILOGUE 1
#else
#define GEMM_OWN_EPILOGUE 0
#endif

typedef LK_GEMM_MMA_TYPE gemm_element;
typedef LK_MMA_SUM_TYPE(gemm_element) gemm_sum;
typedef LK_SHARED(gemm_element) gemm_shared;

enum {
    GEMM_WIDTH = 16 / sizeof(gemm_element),
    GEMM_MAX_WINDOW_BYTES = INT32_MAX,
    GEMM_WAVES = LK_GEMM_THREADS / LK_WAVE_SIZE,
    /* Waves stand two abreast, and each owns GEMM_DOWN x GEMM_ACROSS squares of sums. */
    GEMM_WAVE_M = LK_GEMM_M / (GEMM_WAVES / 2),
    GEMM_WAVE_N = LK_GEMM_N / 2,
    GEMM_DOWN = GEMM_WAVE_M / LK_MMA_SIZE,
    GEMM_ACROSS = GEMM_WAVE_N / LK_MMA_SIZE,
    /* Sums leave through LDS, a strip of squares per wave at a time. */
    GEMM_STRIP_SQUARES = LK_MMA_SUMS_TILE_COLUMNS / LK_MMA_SIZE,
    GEMM_STRIP = LK_MMA_SIZE * LK_MMA_SUMS_TILE_COLUMNS,
    GEMM_OPERAND_BYTES = (LK_GEMM_M + LK_GEMM_N) * LK_GEMM_K * sizeof(gemm_element),
    GEMM_STRIP_BYTES = GEMM_WAVES * GEMM_STRIP * sizeof(gemm_sum),
    GEMM_SHARED_BYTES =
        GEMM_OPERAND_BYTES > GEMM_STRIP_BYTES ? GEMM_OPERAND_BYTES : GEMM_STRIP_BYTES,
};

LK_STATIC_ASSERT(
    LK_GEMM_M % 64 == 0 && LK_GEMM_N % 64 == 0 && LK_GEMM_K * sizeof(gemm_element) % 64 == 0 &&
        (LK_GEMM_K & (LK_GEMM_K - 1)) == 0,
    "a GEMM tile's M and N are multiples of 64, and its K a power of two of 64 bytes or more");

typedef LK_STATIC_BUFFER(gemm_element, GEMM_WIDTH) gemm_vector;
typedef LK_MMA_OPERAND(gemm_element) gemm_fragment;
typedef LK_MMA_SUMS(gemm_sum) gemm_square;
typedef LK_STATIC_BUFFER(gemm_square, GEMM_DOWN *GEMM_ACROSS) gemm_sums;

/* The part of A or B that a block reads. */
typedef struct gemm_panel {
    int first_row, rows, first_k, depth;
    bool turned, allows_fast;
    const void *start;
    int64_t pitch;
    int window;
} gemm_panel;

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
    LKI_FACT(GEMM_OWN_EPILOGUE, GEMM_OWN_EPILOGUE)                   \
    LKI_FACT(GEMM_SUMS_INTEGERS, LK_TYPE_OF(gemm_sum) == LK_I32)     \
    LKI_FACT(GEMM_UNFUSED, GEMM_UNFUSED)
/* clang-format on */
