/* Completes the macros of operand.h for a part of A. */
#define OPERAND_TRANSPOSED LK_GEMM_TRANSPOSE_A
#define OPERAND_ELEMENT gemm_element
#define OPERAND_TYPE LK_GEMM_TYPE
#define OPERAND_PACKING 1
#ifdef LK_GEMM_LOAD_A
#define OPERAND_LOAD LK_GEMM_LOAD_A
#endif
#ifdef LK_GEMM_ROW_OF_A
#define OPERAND_GATHER LK_GEMM_ROW_OF_A
#endif
#ifdef LK_GEMM_A_LAYOUT
#define OPERAND_HAS_LAYOUT
#endif
#include <lanekit/kernels/gemm/operand.h>
