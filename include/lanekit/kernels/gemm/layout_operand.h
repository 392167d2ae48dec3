/* For operand.h: an A that lies behind a layout of two axes, m and k. Where the layout has no
 * element, A is zero. */

typedef LK_STAGE(OPERAND_TYPE, OPERAND_ROWS, LK_GEMM_K, LK_GEMM_THREADS) OPERAND(copy);

/* `run` divides the runs in which k is contiguous, and every other stride. */
LK_DEVICE void OPERAND(locate)(gemm_panel *panel, lk_gemm_arguments args, const void *matrix,
                               int64_t first, int64_t run)
{
    (void)args;
    int64_t span = lk_layout_span(*panel->layout);
    panel->start = (const OPERAND_TYPE *)matrix + first;
    panel->obstacles = !(lk_is_aligned(panel->start, LK_LOOSE_ALIGNMENT) && run % GEMM_WIDTH == 0 &&
                         span < GEMM_MAX_WINDOW_BYTES / (int)sizeof(OPERAND_TYPE));
    panel->window = (int)span;
}

LK_DEVICE lk_place OPERAND(place)(gemm_panel panel, int lds_row, int k)
{
    return lk_layout_at(*panel.layout,
                        LK_INDEX(panel.first_row + OPERAND_ROW(lds_row), panel.first_k + k));
}

/* The offsets change with k, so fetch works them out. */
LK_DEVICE void OPERAND(aim)(OPERAND(copy) * copy, lk_gemm_arguments args, gemm_panel panel)
{
    (void)copy, (void)args, (void)panel;
}

/* The layout has no elements past the last k. */
LK_DEVICE void OPERAND(trim)(OPERAND(copy) * copy, gemm_panel *panel, int depth)
{
    (void)copy, (void)panel, (void)depth;
}

/* What depends on the row alone leaves the main loop, and a thread's vectors share their k. */
LK_DEVICE void OPERAND(fetch)(OPERAND(copy) * copy, char *lds, gemm_panel panel, int k)
{
    LK_STATIC_FOR (v, LK_STAGE_VECTORS(*copy)) {
        lk_point at = lk_stage_point(copy, OPERAND(lds_tile)(), v);
        lk_place place = OPERAND(place)(panel, at.row, lk_max(k, 0) + at.column);
        lk_stage_aim_vector(copy, v, place.offset, place.valid);
    }
    LK_GLOBAL(OPERAND_TYPE) memory =
        lk_bind_global((const OPERAND_TYPE *)panel.start, k < 0 ? 0 : panel.window);
    if (GEMM_IS_DIRECT)
        lk_stage_start(copy, OPERAND(bind_lds)(lds), memory);
    else
        lk_stage_load(copy, memory);
}

LK_DEVICE void OPERAND(stash)(OPERAND(copy) * copy, char *lds, lk_gemm_arguments args,
                              gemm_panel panel, int k)
{
    (void)args, (void)panel, (void)k;
    if (!GEMM_IS_DIRECT)
        lk_stage_store(copy, OPERAND(bind_lds)(lds));
}

/* Copies element by element, with two loads in flight. */
LK_DEVICE void OPERAND(copy_ragged)(char *lds, lk_gemm_arguments args, gemm_panel panel, int k)
{
    (void)args;
    LK_NO_UNROLL
    for (int pass = 0; pass < OPERAND_ROWS * LK_GEMM_K / 2 / LK_GEMM_THREADS; pass++) {
        lk_point at = lk_distribution_at(lk_distribute(LK_GEMM_THREADS, OPERAND_ROWS, LK_GEMM_K), 2,
                                         lk_thread_id(), pass);
        LK_STATIC_BUFFER(OPERAND_TYPE, 2) pair;
        LK_CLEAR(pair);
        LK_STATIC_FOR (i, 2) {
            lk_place place = OPERAND(place)(panel, at.row, k + at.column + i);
            if (place.valid)
                LK_AT(pair, i) = ((const OPERAND_TYPE *)panel.start)[place.offset];
        }
        lk_store_fast(OPERAND(bind_lds)(lds),
                      lk_tile_offset(OPERAND(lds_tile)(), at.row, at.column), 0, &pair);
    }
}
