#include "arguments.h"
#include "mx_tiles.h"

#include <lanekit/device.h>

#define STORED(T) __typeof__(*LKI_PICK(sizeof(T) == 1, (T *)0, (uint32_t *)0))

#define LOAD(operand, T, bind, matrix, k)                                                         \
    do {                                                                                          \
        const int pitch = DEPTH / sizeof(STORED(T));                                              \
        const STORED(T) *values = (const STORED(T) *)&(matrix);                                   \
        lk_mx_load(operand, bind(values, ROWS * pitch), lk_tile_strided(args.n, pitch, pitch), 0, \
                   k);                                                                            \
        lk_mx_load_scales(operand, bind((matrix).scales[0], ROWS * BLOCKS),                       \
                          lk_tile_strided(args.n, BLOCKS, BLOCKS), 0, k);                         \
    } while (0)

#define SOURCE_false(matrices) (const mx_matrix *)args.in
#define BIND_false lk_bind_global
#define SOURCE_true(matrices) copied(matrices, (const mx_matrix *)args.in)
#define BIND_true lk_bind_shared

LK_DEVICE const mx_matrix *copied(mx_matrix *to, const mx_matrix *from)
{
    for (size_t i = (size_t)lk_thread_id(); i < 2 * sizeof *to; i += LK_WAVE_SIZE)
        ((char *)to)[i] = ((const char *)from)[i];
    lk_barrier();
    return to;
}

/* One wave multiplies two matrices, of which n rows are valid, into the lower half of its sums. */
#define DEFINE(name, A, B, side, through_lds)                                   \
    LK_KERNEL(name, test_args, args, LK_WAVE_SIZE)                              \
    {                                                                           \
        LK_SHARED_ARRAY(mx_matrix, lds, 2);                                     \
        (void)lds;                                                              \
        const mx_matrix *in = SOURCE_##through_lds(lds);                        \
        LK_SUM_TILE(float, 2 * ROWS, ROWS, side) sums;                          \
        LK_FILL(sums, 1);                                                       \
        LK_NO_UNROLL                                                            \
        for (int k = 0; k < DEPTH; k += 128) {                                  \
            LK_MX_A_TILE(A, ROWS, 128, side) a;                                 \
            LK_MX_B_TILE(B, ROWS, 128, side) b;                                 \
            LOAD(&a, A, BIND_##through_lds, in[0], k);                          \
            LOAD(&b, B, BIND_##through_lds, in[1], k);                          \
            lk_mx_multiply_at(&sums, ROWS, 0, &a, &b);                          \
        }                                                                       \
        lk_sums_store_fast(lk_bind_global((float *)args.out, 2 * ROWS * ROWS),  \
                           lk_tile_strided(2 * ROWS, ROWS, ROWS), 0, 0, &sums); \
    }
PRODUCTS(DEFINE)

#define LK_GEMM_NAME gathered_mx_fp8
#define LK_GEMM_TYPE lk_e4m3
#define LK_GEMM_SCALE_BLOCK 32
#define LK_GEMM_ROW_OF_A(row) ((const int *)args.user[0])[row]
#define LK_GEMM_TRANSPOSE_B 1
#define LK_GEMM_M 32
#define LK_GEMM_N 32
#define LK_GEMM_K 128
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 2
#define LK_GEMM_STAGES 2
#define LK_GEMM_UNFUSED
#include <lanekit/kernels/gemm.h>
