/* Undefines the macros that configured gemm.h or gemm_block.h, so that the same file can define
 * another GEMM. */
#undef LK_GEMM_NAME
#undef LK_GEMM_TYPE
#undef LK_GEMM_M
#undef LK_GEMM_N
#undef LK_GEMM_K
#undef LK_GEMM_TRANSPOSE_A
#undef LK_GEMM_TRANSPOSE_B
#undef LK_GEMM_EPILOGUE
#undef LK_GEMM_LOAD_A
#undef LK_GEMM_LOAD_B
#undef LK_GEMM_ROW_OF_A
#undef LK_GEMM_B_TYPE
#undef LK_GEMM_B_PACKING
#undef LK_GEMM_SCALE_BLOCK
#undef LK_GEMM_UNFUSED
#undef LK_GEMM_MMA_TYPE
#undef LK_GEMM_WITHOUT_MATRIX_CORES
#undef LK_GEMM_WAVES_M
#undef LK_GEMM_WAVES_N
#undef LK_GEMM_WAVES_K
#undef LK_GEMM_MMA_SIDE
#undef LK_GEMM_PREFETCH
#undef LK_GEMM_STAGES
#undef LK_GEMM_STAGGERED
#undef LK_GEMM_ARGUMENTS
#undef LK_GEMM_A_LAYOUT
