/* One operand of kernels/gemm.h on its way from global memory, through registers, to LDS. There its
 * rows are contiguous in k, whichever way they lay before. A row is a row of A or a column of B.
 * Included once per operand, with OPERAND(name), OPERAND_ROWS and OPERAND_K_CONTIGUOUS defined. */

enum { OPERAND(vectors) = OPERAND_ROWS * LK_GEMM_K / GEMM_WIDTH / LK_GEMM_THREADS };
typedef LK_STATIC_BUFFER(gemm_vector, OPERAND(vectors)) OPERAND(share);

/* The block's rows, from `first`, of a matrix that has `rows`. */
LK_DEVICE gemm_panel OPERAND(panel)(const void *matrix, int64_t pitch, int first, int rows, int k)
{
    gemm_panel panel;
    panel.rows = lk_min(rows - first, OPERAND_ROWS);
    panel.pitch = pitch;
    panel.k_step = OPERAND_K_CONTIGUOUS ? 1 : pitch;
    lk_tile whole = OPERAND_K_CONTIGUOUS ? lk_tile_strided(panel.rows, k, pitch)
                                         : lk_tile_strided(k, panel.rows, pitch);
    const gemm_element *start =
        (const gemm_element *)matrix + first * (OPERAND_K_CONTIGUOUS ? pitch : 1);
    panel.memory = lk_bind_global(start, lk_tile_span(whole));
    panel.allows_fast = lk_is_aligned(start, 16) && pitch % GEMM_WIDTH == 0 &&
                        (OPERAND_K_CONTIGUOUS || panel.rows % GEMM_WIDTH == 0) &&
                        lk_tile_span(whole) < INT32_MAX / (int)sizeof(gemm_element);
    return panel;
}

LK_DEVICE lk_tile OPERAND(slice)(gemm_panel panel, int depth)
{
    return OPERAND_K_CONTIGUOUS ? lk_tile_strided(panel.rows, depth, panel.pitch)
                                : lk_tile_strided(depth, panel.rows, panel.pitch);
}

/* To be transposed, a thread's vectors are neighbours in k. */
LK_DEVICE lk_distribution OPERAND(spread)(void)
{
    return OPERAND_K_CONTIGUOUS ? lk_distribute(LK_GEMM_THREADS, OPERAND_ROWS, LK_GEMM_K)
                                : lk_distribute_cells(LK_GEMM_THREADS, LK_GEMM_K, OPERAND_ROWS,
                                                      OPERAND(vectors), true);
}

/* The lanes' offsets are the same for every k, so they stay in registers. */
LK_DEVICE void OPERAND(fetch)(OPERAND(share) * share, gemm_panel panel, int k)
{
    lk_tile_load_fast(share, panel.memory, OPERAND(slice)(panel, LK_GEMM_K), OPERAND(spread)(),
                      k * panel.k_step);
}

LK_DEVICE void OPERAND(stash)(gemm_shared lds, const OPERAND(share) * share)
{
    lk_tile tile = lk_mma_operand_tile(gemm_element, OPERAND_ROWS, LK_GEMM_K);
#if OPERAND_K_CONTIGUOUS
    lk_tile_store_fast(lds, tile, OPERAND(spread)(), 0, share);
#else
    typedef LK_STATIC_BUFFER(gemm_element, OPERAND(vectors)) run_of_k;
    LK_STATIC_BUFFER(run_of_k, GEMM_WIDTH) turned;
    lk_tile_transpose(&turned, share);
    lk_tile_store_fast(
        lds, tile, lk_distribute_cells(LK_GEMM_THREADS, OPERAND_ROWS, LK_GEMM_K, GEMM_WIDTH, false),
        0, &turned);
#endif
}

/* Fetch and stash in one, for a slice of any depth and alignment. */
LK_DEVICE void OPERAND(copy_ragged)(gemm_shared lds, gemm_panel panel, int k, int depth)
{
    lk_tile slice = OPERAND(slice)(panel, depth);
    LK_GLOBAL(gemm_element) window = lk_window(panel.memory, k * panel.k_step, lk_tile_span(slice));
#if OPERAND_K_CONTIGUOUS
    lk_tile_copy(lds, lk_mma_operand_tile(gemm_element, OPERAND_ROWS, LK_GEMM_K), window, slice,
                 OPERAND(spread)(), GEMM_WIDTH, lk_identity);
#else
    OPERAND(share) share;
    lk_tile_load(&share, window, slice, OPERAND(spread)());
    OPERAND(stash)(lds, &share);
#endif
}

#undef OPERAND
#undef OPERAND_ROWS
#undef OPERAND_K_CONTIGUOUS
