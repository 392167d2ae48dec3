/* What the tests of wave tiles and stages share with their kernels. */
#ifndef TESTS_WAVE_TILES_H
#define TESTS_WAVE_TILES_H

/* Inputs and outputs are matrices of this many rows and columns. */
enum { ROWS = 64, PITCH = 256, MATRIX = ROWS * PITCH };

/* X(name, type, side, columns of B, bytes of k, how the operands load) */
#define COMMON_PRODUCTS(X)                            \
    X(f16_16, lk_f16, 16, 32, 64, DIRECT)             \
    X(f16_32, lk_f16, 32, 32, 64, DIRECT)             \
    X(f16_narrow, lk_f16, 16, 16, 64, DIRECT)         \
    X(bf16_16, lk_bf16, 16, 32, 128, DIRECT)          \
    X(bf16_32, lk_bf16, 32, 32, 128, DIRECT)          \
    X(i8_16, int8_t, 16, 32, 128, DIRECT)             \
    X(i8_32, int8_t, 32, 32, 64, DIRECT)              \
    X(f16_16_t, lk_f16, 16, 32, 64, TRANSPOSED)       \
    X(bf16_32_t, lk_bf16, 32, 32, 64, TRANSPOSED)     \
    X(bf16_narrow_t, lk_bf16, 16, 16, 64, TRANSPOSED) \
    X(i8_narrow_t, int8_t, 16, 16, 64, TRANSPOSED)
/* A target that lacks these writes nothing. */
#define FP8_PRODUCTS(X)                 \
    X(fp8_16, fp8, 16, 32, 128, DIRECT) \
    X(fp8_32, fp8, 32, 32, 64, DIRECT)  \
    X(fp8_odd, fp8, 16, 16, 64, DIRECT)
#define F32_PRODUCTS(X)                  \
    X(f32_16, float, 16, 32, 64, DIRECT) \
    X(f32_32, float, 32, 32, 64, DIRECT)

enum { DIRECT, TRANSPOSED };
enum { SWIZZLED, UNSWIZZLED };

typedef struct extent {
    int rows, columns, depth, pitch;
} extent;

enum { STAGE_THREADS = 128, STAGE_ROWS = 32, STAGE_COLUMNS = 32, STAGE_STEPS = 4 };

#endif
