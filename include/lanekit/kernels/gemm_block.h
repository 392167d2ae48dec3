/* A block's share of C = A B on the matrix cores, as functions for a kernel to call. Define these,
 * then include this file; gemm.h does that and adds a kernel. gemm_forget.h makes way for another.
 *
 *     LK_GEMM_NAME                        the start of the names below
 *     LK_GEMM_TYPE                        the element type of A and B
 *     LK_GEMM_M, LK_GEMM_N, LK_GEMM_K     a block's tile of C, and its step along k
 *
 * These are optional. A hook sees the lk_gemm_arguments as `args`, and no element that is outside.
 *
 *     LK_GEMM_TRANSPOSE_A, _B             1 if A is k x m, or B is n x k; or LK_GEMM_EITHER
 *     LK_GEMM_EPILOGUE(sum, row, column)  the float to store, after the problem's own epilogue
 *     LK_GEMM_LOAD_A(stored, row, at)     the number that `stored` stands for at k = at
 *     LK_GEMM_LOAD_B(stored, column, at)
 *     LK_GEMM_ROW_OF_A(row)               the row of an m x k A that this row of C takes. A has
 *                                         args.a_rows rows, and any other reads as zeros
 *     LK_GEMM_B_TYPE, LK_GEMM_B_PACKING   B's type in memory, and how many k's one of it holds
 *     LK_GEMM_SCALE_BLOCK                 how many k's share a block scale: 128 for floats, or 32
 *                                         for MX. The scales are fetched ahead, gathered with A
 *     LK_GEMM_UNFUSED                     leave out the scales, addend, bias and activation
 *     LK_GEMM_MMA_TYPE                    the type to multiply in
 *     LK_GEMM_WITHOUT_MATRIX_CORES        multiply floats with plain FMAs
 *
 * These choose the pipeline. LK_GEMM_THREADS follows from them, and is 256 by default.
 *
 *     LK_GEMM_WAVES_M, _N, _K             how many waves share the tile along each axis
 *     LK_GEMM_MMA_SIDE                    the side of the matrix instruction: 16, or 32
 *     LK_GEMM_STAGES                      how many steps LDS holds: 1, or more. With more, operands
 *                                         that are contiguous in k go straight to LDS if they can
 *     LK_GEMM_PREFETCH                    how many steps are in flight otherwise, in registers
 *     LK_GEMM_STAGGERED                   half the waves multiply while the others move data
 *
 * It defines these. `lds` is NAME_shared_bytes of LDS, aligned to 16, and the block has
 * NAME_threads. A kernel may make `args` for each block, whose batch and parts are not looked at.
 *
 *     NAME_tile(args, row, column, lds)   computes and stores the tile of C that starts there
 *     NAME_sum(&sums, args, row, column, lds)
 *                                         adds the tile's products to NAME_sums, an LK_SUM_TILE
 *     NAME_store(args, row, column, &sums)
 *                                         applies the epilogue, in place, and stores
 *     NAME_wave_corner()                  where in the tile this wave's sums start
 *
 * A GEMM of double sums and stores f64, and of the problem's epilogue takes only alpha and beta.
 * For lk_e2m1x2, LK_GEMM_K counts pairs. With float scales, a tile starts at a multiple of its N.
 * Of waves that share k, the first LK_GEMM_WAVES_M * LK_GEMM_WAVES_N get all of the sums. */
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
