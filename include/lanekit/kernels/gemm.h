/* C = A B on the matrix cores. An instance is a file that defines these, then includes this one:
 *
 *     LK_GEMM_NAME                        the kernel's name
 *     LK_GEMM_TYPE                        the element type of A and B
 *     LK_GEMM_M, LK_GEMM_N, LK_GEMM_K     a block's tile of C, and its step along k
 *
 * These are optional. A hook sees the lk_gemm_arguments as `args`, and no element that is outside.
 *
 *     LK_GEMM_TRANSPOSE_A, _B             1 if A is k x m, or B is n x k; or LK_GEMM_EITHER
 *     LK_GEMM_EPILOGUE(sum, row, column)  the float to store, after the problem's own epilogue
 *     LK_GEMM_LOAD_A(stored, row, at)     the number that `stored` stands for at k = at
 *     LK_GEMM_LOAD_B(stored, column, at)
 *     LK_GEMM_B_TYPE, LK_GEMM_B_PACKING   B's type in memory, and how many k's one of it holds
 *     LK_GEMM_UNFUSED                     leave out the scales, addend, bias and activation
 *     LK_GEMM_MMA_TYPE                    the type to multiply in
 *     LK_GEMM_WITHOUT_MATRIX_CORES        multiply floats with plain FMAs
 *
 * With these two, A lies behind a layout, and lk_launch starts the kernel, not lk_gemm. The runs in
 * which k is contiguous, and all other strides, must be multiples of `lda`.
 *
 *     LK_GEMM_ARGUMENTS                   a struct with the lk_gemm_arguments in its member `gemm`
 *     LK_GEMM_A_LAYOUT(arguments)         the lk_layout of A, whose axes are m and k */
#include <lanekit/kernels/gemm/config.h>

#ifdef LK_GEMM_A_LAYOUT
#include <lanekit/kernels/gemm/gathered.h>
#else
#define OPERAND(name) gemm_a_##name
#define OPERAND_ROWS LK_GEMM_M
#define OPERAND_TURNED LK_GEMM_TRANSPOSE_A
#define OPERAND_TYPE LK_GEMM_TYPE
#define OPERAND_PACKING 1
#ifdef LK_GEMM_LOAD_A
#define OPERAND_LOAD LK_GEMM_LOAD_A
#endif
#include <lanekit/kernels/gemm/operand.h>
typedef gemm_panel gemm_a_panel;
#endif

#define OPERAND(name) gemm_b_##name
#define OPERAND_ROWS LK_GEMM_N
#define OPERAND_TURNED \
    (LK_GEMM_TRANSPOSE_B == LK_GEMM_EITHER ? LK_GEMM_EITHER : !LK_GEMM_TRANSPOSE_B)
#define OPERAND_TYPE LK_GEMM_B_TYPE
#define OPERAND_PACKING LK_GEMM_B_PACKING
#ifdef LK_GEMM_LOAD_B
#define OPERAND_LOAD LK_GEMM_LOAD_B
#endif
#include <lanekit/kernels/gemm/operand.h>

#include <lanekit/kernels/gemm/block.h>

#ifdef LK_GEMM_A_LAYOUT
LK_KERNEL(LK_GEMM_NAME, LK_GEMM_ARGUMENTS, arguments, LK_GEMM_THREADS, LK_WAVES_PER_SIMD(2))
{
    LK_SHARED_ARRAY(char, lds, GEMM_SHARED_BYTES);
    lk_gemm_arguments args = arguments.gemm;
    lk_layout layout = LK_GEMM_A_LAYOUT(arguments);
    gemm_panel part, b;
    gemm_place_block(args, &part, &b);
    gemm_a_panel a = {(const gemm_element *)args.a + lk_block_id(LK_Y) * args.a_stride, &layout,
                      part.first_row, part.first_k};
    gemm_b_locate(&b, args.b, lk_block_id(LK_Y) * args.b_stride, args.ldb);
    gemm_block(args, a, b, gemm_a_allows_fast(a, args.lda) && b.allows_fast, a.first_row, lds);
}
#else
LK_KERNEL(LK_GEMM_NAME, lk_gemm_arguments, args, LK_GEMM_THREADS, LK_WAVES_PER_SIMD(2),
          (, GEMM_FACTS))
{
    LK_SHARED_ARRAY(char, lds, GEMM_SHARED_BYTES);
    gemm_panel a, b;
    gemm_place_block(args, &a, &b);
    gemm_a_locate(&a, args.a, lk_block_id(LK_Y) * args.a_stride, args.lda);
    gemm_b_locate(&b, args.b, lk_block_id(LK_Y) * args.b_stride, args.ldb);
    gemm_block(args, a, b, a.allows_fast && b.allows_fast, a.first_row, lds);
}
#endif
