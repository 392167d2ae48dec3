/* For operand.h: the copy of a matrix that is contiguous in k, and needs no converting. */

typedef LK_STAGE(OPERAND_TYPE, OPERAND_ROWS, LK_GEMM_K, LK_GEMM_THREADS) OPERAND(copy);

LK_DEVICE void OPERAND(aim)(OPERAND(copy) * copy, lk_gemm_arguments args, gemm_panel panel)
{
    LK_STATIC_FOR (v, OPERAND(vectors)) {
        lk_point at = lk_stage_point(copy, OPERAND(lds_tile)(), v);
        lk_place row = OPERAND(source_row)(args, panel, at.row);
        lk_stage_aim_vector(copy, v, OPERAND(offset)(panel, (int)row.offset, at.column), row.valid);
    }
}

LK_DEVICE void OPERAND(trim)(OPERAND(copy) * copy, gemm_panel *panel, int depth)
{
    lk_stage_trim(copy, OPERAND(lds_tile)(), depth);
    OPERAND(shorten_window)(panel, depth);
}

LK_DEVICE void OPERAND(fetch)(OPERAND(copy) * copy, char *lds, gemm_panel panel, int k)
{
    LK_GLOBAL(OPERAND_TYPE) memory =
        lk_bind_global(OPERAND(step_start)(panel, k), OPERAND(step_window)(panel, k));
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
