/* For operand.h: the copy of a matrix that is transposed or converted in registers on its way. */

typedef LK_STATIC_BUFFER(OPERAND(vector), OPERAND(vectors)) OPERAND(share);
typedef struct OPERAND(copy) {
    LK_STATIC_BUFFER(OPERAND(stored), OPERAND(vectors)) stored;
    LK_STATIC_BUFFER(uint32_t, OPERAND(vectors)) offsets; /* in bytes */
} OPERAND(copy);

/* Rows outside the tile get an out-of-range offset, which loads zero. */
LK_DEVICE void OPERAND(aim)(OPERAND(copy) * copy, lk_gemm_arguments args, gemm_panel panel)
{
    LK_STATIC_FOR (v, OPERAND(vectors)) {
        lk_point at = OPERAND(vector_at)(panel, lk_thread_id(), v);
        lk_place row = OPERAND(source_row)(args, panel, at.row);
        LK_AT(copy->offsets, v) =
            !row.valid ? GEMM_OUTSIDE
                       : (uint32_t)OPERAND(offset)(panel, (int)row.offset, at.column) *
                             (uint32_t)sizeof(OPERAND_TYPE);
    }
}

LK_DEVICE void OPERAND(trim)(OPERAND(copy) * copy, gemm_panel *panel, int depth)
{
    LK_STATIC_FOR (v, OPERAND(vectors))
        if (OPERAND(vector_at)(*panel, lk_thread_id(), v).column >= depth)
            LK_AT(copy->offsets, v) = GEMM_OUTSIDE;
    OPERAND(shorten_window)(panel, depth);
}

LK_DEVICE void OPERAND(fetch)(OPERAND(copy) * copy, char *lds, gemm_panel panel, int k)
{
    (void)lds;
    LK_GLOBAL(OPERAND_TYPE) memory =
        lk_bind_global(OPERAND(step_start)(panel, k), OPERAND(step_window)(panel, k));
    LK_STATIC_FOR (v, OPERAND(vectors))
        lk_load_loose(&LK_AT(copy->stored, v), memory,
                      LK_AT(copy->offsets, v) / sizeof(OPERAND_TYPE));
}

LK_DEVICE void OPERAND(stash)(OPERAND(copy) * copy, char *lds, lk_gemm_arguments args,
                              gemm_panel panel, int k)
{
    (void)args, (void)panel, (void)k;
    OPERAND(share) share;
    LK_STATIC_FOR (v, OPERAND(vectors)) {
#ifdef OPERAND_LOAD
        lk_point at = OPERAND(vector_at)(panel, lk_thread_id(), v);
        LK_CLEAR(LK_AT(share, v));
        /* What is outside has loaded as zeros, which only a hook might turn into something else. */
        if (!GEMM_HAS_OWN_LOADS || (k >= 0 && LK_AT(copy->offsets, v) != GEMM_OUTSIDE))
            LK_AT(share, v) = OPERAND(convert)(args, panel, LK_AT(copy->stored, v),
                                               OPERAND_ROW(at.row), k + at.column, GEMM_WIDTH);
#else
        LK_AT(share, v) = LK_AT(copy->stored, v);
#endif
    }
#if OPERAND_TRANSPOSED
    if (OPERAND(is_transposed)(panel)) {
        LK_STATIC_FOR (cell, OPERAND(vectors) / OPERAND(run)) {
            lk_point at = OPERAND(vector_at)(panel, lk_thread_id(), cell * OPERAND(run));
            LK_STATIC_FOR (i, GEMM_WIDTH) {
                LK_STATIC_BUFFER(OPERAND_ELEMENT, OPERAND(run)) run_of_k;
                LK_STATIC_FOR (v, OPERAND(run))
                    LK_AT(run_of_k, v) = LK_AT(LK_AT(share, cell * OPERAND(run) + v), i);
                lk_store_fast(OPERAND(bind_lds)(lds),
                              lk_tile_offset(OPERAND(lds_tile)(), at.row + i, at.column), 0,
                              &run_of_k);
            }
        }
        return;
    }
#endif
    lk_tile_store_fast(OPERAND(bind_lds)(lds), OPERAND(lds_tile)(),
                       lk_distribute(LK_GEMM_THREADS, OPERAND_ROWS, LK_GEMM_K), 0, &share);
}
