/* An A of kernels/gemm.h that lies behind a layout of two axes, m and k. Where the layout has no
 * element, A is zero. It has the interface of operand.h. */

enum { gemm_a_vectors = LK_GEMM_M * LK_GEMM_K / GEMM_WIDTH / LK_GEMM_THREADS };
typedef LK_STATIC_BUFFER(gemm_vector, gemm_a_vectors) gemm_a_share;
typedef LK_GLOBAL(gemm_element) gemm_a_memory;

typedef struct gemm_a_panel {
    const gemm_element *start;
    const lk_layout *layout;
    int first_row, first_k;
} gemm_a_panel;

/* `run` divides the runs in which k is contiguous, and every other stride. */
LK_DEVICE bool gemm_a_allows_fast(gemm_a_panel panel, int64_t run)
{
    return lk_is_aligned(panel.start, 16) && run % GEMM_WIDTH == 0 &&
           lk_layout_span(*panel.layout) < GEMM_MAX_WINDOW_BYTES / (int)sizeof(gemm_element);
}

LK_DEVICE lk_place gemm_a_place(gemm_a_panel panel, int row, int k)
{
    return lk_layout_at(*panel.layout, LK_INDEX(panel.first_row + row, panel.first_k + k));
}

LK_DEVICE gemm_a_memory gemm_a_bind(gemm_a_panel panel, int k)
{
    (void)k;
    return lk_bind_global(panel.start, lk_layout_span(*panel.layout));
}

/* What depends on the row alone leaves the main loop, and a thread's vectors share their k. */
LK_DEVICE void gemm_a_fetch(gemm_a_share *share, gemm_a_memory memory, gemm_a_panel panel, int k)
{
    LK_STATIC_FOR (v, gemm_a_vectors) {
        lk_point at = lk_distribution_at(lk_distribute(LK_GEMM_THREADS, LK_GEMM_M, LK_GEMM_K),
                                         GEMM_WIDTH, lk_thread_id(), v);
        lk_place place = gemm_a_place(panel, at.row, k + at.column);
        lk_load_fast_if(&LK_AT(*share, v), memory, place.offset, 0, place.valid);
    }
}

LK_DEVICE void gemm_a_stash(gemm_shared lds, const gemm_a_share *share, lk_gemm_arguments args,
                            gemm_a_panel panel, int k)
{
    (void)args, (void)panel, (void)k;
    lk_tile_store_fast(lds, lk_mma_operand_tile(gemm_element, LK_GEMM_M, LK_GEMM_K),
                       lk_distribute(LK_GEMM_THREADS, LK_GEMM_M, LK_GEMM_K), 0, share);
}

/* Element by element, with two loads in flight. */
LK_DEVICE void gemm_a_copy_ragged(gemm_shared lds, lk_gemm_arguments args, gemm_a_panel panel,
                                  int k)
{
    (void)args;
    lk_tile tile = lk_mma_operand_tile(gemm_element, LK_GEMM_M, LK_GEMM_K);
    LK_NO_UNROLL
    for (int turn = 0; turn < LK_GEMM_M * LK_GEMM_K / 2 / LK_GEMM_THREADS; turn++) {
        lk_point at = lk_distribution_at(lk_distribute(LK_GEMM_THREADS, LK_GEMM_M, LK_GEMM_K), 2,
                                         lk_thread_id(), turn);
        LK_STATIC_BUFFER(gemm_element, 2) pair;
        LK_CLEAR(pair);
        LK_STATIC_FOR (i, 2) {
            lk_place place = gemm_a_place(panel, at.row, k + at.column + i);
            if (place.valid)
                LK_AT(pair, i) = panel.start[place.offset];
        }
        lk_store_fast(lds, lk_tile_offset(tile, at.row, at.column), 0, &pair);
    }
}
