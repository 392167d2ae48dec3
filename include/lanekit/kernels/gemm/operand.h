/* One operand of a GEMM, or a part of one, on its way to LDS. There its rows are contiguous in k. A
 * row is a row of A or a column of B. Included once for each, with these defined:
 *
 *     OPERAND(name)                  the operand's own name for something
 *     OPERAND_ROWS, OPERAND_ROW(row) the rows in LDS, and which row of the block's tile each is
 *     OPERAND_TRANSPOSED             whether its memory runs along the rows: 0, 1 or LK_GEMM_EITHER
 *     OPERAND_ELEMENT                the type in LDS
 *     OPERAND_TYPE, OPERAND_PACKING  the type in memory, and the elements in one of it
 *     OPERAND_LOAD(stored, row, k)   an element's value, if it needs converting; optional
 *     OPERAND_GATHER(row)            the row in memory; optional
 *     OPERAND_HAS_LAYOUT             optional
 *
 * It defines the type OPERAND(copy), and these:
 *
 *     locate       completes a panel
 *     aim          works out a copy's offsets, which stay in registers
 *     fetch_first  starts to copy the first step of a pass, which is whole vectors
 *     fetch        starts to copy the step at a k. For a negative one it touches no global memory
 *     stash        stores what went through registers
 *     copy_ragged  copies a step of any depth, alignment and pitch, slowly */

typedef LK_SHARED(OPERAND_ELEMENT) OPERAND(shared);

LK_DEVICE OPERAND(shared) OPERAND(bind_lds)(char *lds)
{
    return lk_bind_shared((OPERAND_ELEMENT *)lds, OPERAND_ROWS * LK_GEMM_K);
}

LK_DEVICE lk_tile OPERAND(lds_tile)(void)
{
    return lk_mma_operand_tile(OPERAND_ELEMENT, OPERAND_ROWS, LK_GEMM_K);
}

#ifdef OPERAND_HAS_LAYOUT
#include <lanekit/kernels/gemm/layout_operand.h>
#else
#include <lanekit/kernels/gemm/matrix_operand.h>
#if OPERAND_TRANSPOSED || defined(OPERAND_LOAD)
#include <lanekit/kernels/gemm/converted_copy.h>
#else
#include <lanekit/kernels/gemm/staged_copy.h>
#endif
#endif

/* Spoils the copy's offsets, so the caller gives it a duplicate. */
LK_DEVICE void OPERAND(fetch_first)(OPERAND(copy) * copy, char *lds, gemm_panel panel,
                                    gemm_steps steps)
{
    OPERAND(trim)(copy, &panel, steps.first_depth);
    OPERAND(fetch)(copy, lds, panel, steps.first_k);
}

#undef OPERAND
#undef OPERAND_ROWS
#undef OPERAND_ROW
#undef OPERAND_TRANSPOSED
#undef OPERAND_ELEMENT
#undef OPERAND_TYPE
#undef OPERAND_PACKING
#undef OPERAND_LOAD
#undef OPERAND_GATHER
#undef OPERAND_HAS_LAYOUT
