/* This header defines functions with which a block computes one tile of C = A B on the matrix
 * cores. gemm.h includes it and adds a kernel. To define a second GEMM in the same file, include
 * gemm_forget.h between the two. Define these macros first:
 *
 *     LK_GEMM_NAME                        the prefix of the generated names, NAME below
 *     LK_GEMM_TYPE                        the element type of A and B
 *     LK_GEMM_M, LK_GEMM_N, LK_GEMM_K     a block's tile of C, and its step along k
 *
 * These are optional. Those with parameters are hooks. A hook sees the lk_gemm_arguments as `args`,
 * and is never called for an element outside the matrices.
 *
 *     LK_GEMM_TRANSPOSE_A, _B             1 if A is k x m, or B is n x k; or LK_GEMM_EITHER
 *     LK_GEMM_EPILOGUE(sum, row, column)  the float to store, after the problem's own epilogue
 *     LK_GEMM_LOAD_A(stored, row, at)     the value at k = at, decoded from the element `stored`
 *     LK_GEMM_LOAD_B(stored, column, at)
 *     LK_GEMM_ROW_OF_A(row)               the row of an m x k A that this row of C uses. A has
 *                                         args.a_rows rows, and any other row reads as zeros
 *     LK_GEMM_B_TYPE, LK_GEMM_B_PACKING   B's type in memory, and the values of k in one element
 *     LK_GEMM_SCALE_BLOCK                 the values of k that share a block scale: 128 for float
 *                                         scales, or 32 for MX. The scales are prefetched, and A's
 *                                         are gathered with its rows
 *     LK_GEMM_UNFUSED                     leaves out the scales, addend, bias and activation
 *     LK_GEMM_MMA_TYPE                    the type to multiply in
 *     LK_GEMM_WITHOUT_MATRIX_CORES        multiplies floats with plain FMAs
 *
 * These choose the pipeline. LK_GEMM_THREADS follows from them, and is 256 by default.
 *
 *     LK_GEMM_WAVES_M, _N, _K             how many waves share the tile along each axis
 *     LK_GEMM_MMA_SIDE                    the M and N of the matrix instruction: 16 or 32
 *     LK_GEMM_STAGES                      how many steps LDS holds. With more than one, operands
 *                                         that are contiguous in k go straight to LDS if they can
 *     LK_GEMM_PREFETCH                    how many steps are in flight otherwise, in registers
 *     LK_GEMM_STAGGERED                   half the waves multiply while the others move data
 *
 * The header defines the functions below. `lds` points to NAME_shared_bytes of LDS, aligned to 16
 * bytes, and the block has NAME_threads threads. A kernel may build different `args` for each
 * block. The functions ignore the members that describe a batch or a split of k.
 *
 *     NAME_tile(args, row, column, lds)   computes and stores the tile of C that starts there
 *     NAME_sum(&sums, args, row, column, lds)
 *                                         adds the tile's products to a NAME_sums, an LK_SUM_TILE
 *     NAME_store(args, row, column, &sums)
 *                                         applies the epilogue to `sums` in place, and stores them
 *     NAME_wave_corner()                  returns where this wave's sums start within the tile
 *
 * A GEMM of double accumulates and stores f64, and applies only alpha and beta of the problem's
 * epilogue. For lk_e2m1x2, LK_GEMM_K counts pairs. With float block scales, a tile's first column
 * must be a multiple of LK_GEMM_N. If several waves share k, the first LK_GEMM_WAVES_M *
 * LK_GEMM_WAVES_N waves of the block end up with the complete sums. */
#include <lanekit/kernels/gemm/config.h>

#define OPERAND(name) GEMM_OWN(b_##name)
#define OPERAND_ROWS GEMM_B_ROWS
#define OPERAND_ROW(row) (row)
#define OPERAND_TRANSPOSED \
    (LK_GEMM_TRANSPOSE_B == LK_GEMM_EITHER ? LK_GEMM_EITHER : !LK_GEMM_TRANSPOSE_B)
#define OPERAND_ELEMENT gemm_b_element
#define OPERAND_TYPE LK_GEMM_B_TYPE
#define OPERAND_PACKING LK_GEMM_B_PACKING
#ifdef LK_GEMM_LOAD_B
#define OPERAND_LOAD LK_GEMM_LOAD_B
#endif
#include <lanekit/kernels/gemm/operand.h>

#define OPERAND(name) GEMM_OWN(a_##name)
#define OPERAND_ROWS GEMM_A_ROWS
#define OPERAND_ROW(row) gemm_row_in_part(row, 0, GEMM_UPPER_M, GEMM_WAVE_M)
#include <lanekit/kernels/gemm/operand_a.h>

#include <lanekit/kernels/gemm/product.h>

#ifdef LK_GEMM_STAGGERED
#define OPERAND(name) GEMM_OWN(lower_##name)
#define OPERAND_ROWS GEMM_LOWER_ROWS
#define OPERAND_ROW(row) gemm_row_in_part(row, GEMM_UPPER_M, GEMM_LOWER_M, GEMM_WAVE_M)
#include <lanekit/kernels/gemm/operand_a.h>

#include <lanekit/kernels/gemm/staggered.h>
#else
#include <lanekit/kernels/gemm/streamed.h>
#endif

#include <lanekit/kernels/gemm/block.h>
