/* One operand of kernels/gemm.h on its way from global memory, through registers, to LDS. There its
 * rows are contiguous in k. A row is a row of A or a column of B; an operand whose memory runs the
 * other way is "turned". Included once per operand, with these defined:
 *
 *     OPERAND(name)                  the operand's own name for something
 *     OPERAND_ROWS                   those of a tile
 *     OPERAND_TURNED                 0, 1 or LK_GEMM_EITHER
 *     OPERAND_TYPE, OPERAND_PACKING  the type in memory, and the elements in one of it
 *     OPERAND_LOAD(stored, row, k)   an element's value, if it needs converting; optional */

LK_STATIC_ASSERT(OPERAND_PACKING == 1 || OPERAND_TURNED == 0,
                 "a packed B needs LK_GEMM_TRANSPOSE_B 1");

enum { OPERAND(vectors) = OPERAND_ROWS * LK_GEMM_K / GEMM_WIDTH / LK_GEMM_THREADS };
typedef LK_STATIC_BUFFER(gemm_vector, OPERAND(vectors)) OPERAND(loaded_share);
#ifdef OPERAND_LOAD
typedef LK_STATIC_BUFFER(OPERAND_TYPE, GEMM_WIDTH / OPERAND_PACKING) OPERAND(vector);
typedef LK_STATIC_BUFFER(OPERAND(vector), OPERAND(vectors)) OPERAND(share);
#else
typedef gemm_vector OPERAND(vector);
typedef OPERAND(loaded_share) OPERAND(share);
#endif

LK_DEVICE bool OPERAND(is_turned)(gemm_panel panel)
{
    return OPERAND_TURNED == LK_GEMM_EITHER ? panel.turned : OPERAND_TURNED;
}

/* In stored elements, from the panel's start. */
LK_DEVICE int64_t OPERAND(offset)(gemm_panel panel, int row, int k)
{
    return OPERAND(is_turned)(panel) ? k * panel.pitch + row
                                     : row * panel.pitch + (int)((unsigned)k / OPERAND_PACKING);
}

/* Completes a panel whose rows and k's are set. `first` and `pitch` count elements. */
LK_DEVICE void OPERAND(locate)(gemm_panel *panel, const void *matrix, int64_t first, int64_t pitch)
{
    panel->pitch = pitch / OPERAND_PACKING;
    const OPERAND_TYPE *start = (const OPERAND_TYPE *)matrix + first / OPERAND_PACKING +
                                OPERAND(offset)(*panel, panel->first_row, panel->first_k);
    /* A fetch binds one slice, or all of them where a scalar offset can step from one to the next.
     */
    int64_t window =
        OPERAND(offset)(*panel, panel->rows - 1, (OPERAND_TURNED ? LK_GEMM_K : panel->depth) - 1) +
        1;
    panel->allows_fast = lk_is_aligned(start, lk_min((int)sizeof(OPERAND(vector)), 16)) &&
                         pitch % GEMM_WIDTH == 0 &&
                         (!OPERAND(is_turned)(*panel) || panel->rows % GEMM_WIDTH == 0) &&
                         window < GEMM_MAX_WINDOW_BYTES / (int)sizeof(OPERAND_TYPE);
    panel->start = start;
    panel->window = (int)window;
}

/* The row and k where a thread's vector starts. To be turned, its vectors are neighbours in k. */
LK_DEVICE lk_point OPERAND(vector_at)(gemm_panel panel, int vector)
{
    if (!OPERAND(is_turned)(panel))
        return lk_distribution_at(lk_distribute(LK_GEMM_THREADS, OPERAND_ROWS, LK_GEMM_K),
                                  GEMM_WIDTH, lk_thread_id(), vector);
    lk_point at = lk_distribution_at(
        lk_distribute_cells(LK_GEMM_THREADS, LK_GEMM_K, OPERAND_ROWS, OPERAND(vectors), true),
        GEMM_WIDTH, lk_thread_id(), vector);
    lk_point turned = {at.column, at.row};
    return turned;
}

/* How many elements of the vector at this row and k are inside the panel. */
LK_DEVICE int OPERAND(count)(gemm_panel panel, int row, int k)
{
    if (row >= panel.rows || k >= panel.depth)
        return 0;
    return OPERAND(is_turned)(panel) ? panel.rows - row : panel.depth - k;
}

LK_DEVICE gemm_vector OPERAND(convert)(lk_gemm_arguments args, gemm_panel panel,
                                       OPERAND(vector) stored, int row, int k, int count)
{
    (void)args, (void)panel, (void)row, (void)k, (void)count;
#ifdef OPERAND_LOAD
    /* With its start known to be aligned, a vector's elements can share one scale. */
    bool turned = OPERAND(is_turned)(panel);
    row = (panel.first_row + row) & (turned ? -GEMM_WIDTH : -1) & INT32_MAX;
    k = (panel.first_k + k) & (turned ? -1 : -GEMM_WIDTH) & INT32_MAX;
    (void)row, (void)k; /* a hook need not use them */
    gemm_vector values;
    LK_CLEAR(values);
    LK_STATIC_FOR (i, GEMM_WIDTH)
        if (i < count)
            LK_AT(values, i) = LK_CONVERT(
                gemm_element, OPERAND_LOAD(LK_AT(stored, i / OPERAND_PACKING),
                                           (turned ? row | i : row), (turned ? k : k | i)));
    return values;
#else
    return stored;
#endif
}

typedef LK_GLOBAL(OPERAND_TYPE) OPERAND(memory);

LK_DEVICE OPERAND(memory) OPERAND(bind)(gemm_panel panel, int k)
{
    return lk_bind_global((const OPERAND_TYPE *)panel.start + OPERAND(offset)(panel, 0, k),
                          panel.window & (GEMM_MAX_WINDOW_BYTES / (int)sizeof(OPERAND_TYPE)));
}

/* The lanes' offsets are the same for every k, so they stay in registers. One past the end masks.
 */
LK_DEVICE void OPERAND(fetch)(OPERAND(share) * share, OPERAND(memory) memory, gemm_panel panel,
                              int k)
{
    if (OPERAND_TURNED)
        memory = OPERAND(bind)(panel, k);
    LK_STATIC_FOR (v, OPERAND(vectors)) {
        lk_point at = OPERAND(vector_at)(panel, v);
        lk_load_fast(&LK_AT(*share, v), memory,
                     at.row < panel.rows ? OPERAND(offset)(panel, at.row, at.column) : panel.window,
                     OPERAND_TURNED ? 0 : OPERAND(offset)(panel, 0, k));
    }
}

LK_DEVICE void OPERAND(stash)(gemm_shared lds, const OPERAND(share) * share, lk_gemm_arguments args,
                              gemm_panel panel, int k)
{
    (void)args, (void)panel, (void)k;
#ifdef OPERAND_LOAD
    OPERAND(loaded_share) converted;
    const OPERAND(loaded_share) *loaded = &converted;
    LK_STATIC_FOR (v, OPERAND(vectors)) {
        lk_point at = OPERAND(vector_at)(panel, v);
        LK_CLEAR(LK_AT(converted, v));
        if (at.row < panel.rows)
            LK_AT(converted, v) =
                OPERAND(convert)(args, panel, LK_AT(*share, v), at.row, k + at.column, GEMM_WIDTH);
    }
#else
    const OPERAND(loaded_share) *loaded = share;
#endif
    lk_tile tile = lk_mma_operand_tile(gemm_element, OPERAND_ROWS, LK_GEMM_K);
#if OPERAND_TURNED
    if (OPERAND(is_turned)(panel)) {
        typedef LK_STATIC_BUFFER(gemm_element, OPERAND(vectors)) run_of_k;
        LK_STATIC_BUFFER(run_of_k, GEMM_WIDTH) runs;
        lk_tile_transpose(&runs, loaded);
        lk_tile_store_fast(
            lds, tile,
            lk_distribute_cells(LK_GEMM_THREADS, OPERAND_ROWS, LK_GEMM_K, GEMM_WIDTH, false), 0,
            &runs);
        return;
    }
#endif
    lk_tile_store_fast(lds, tile, lk_distribute(LK_GEMM_THREADS, OPERAND_ROWS, LK_GEMM_K), 0,
                       loaded);
}

/* Fetch and stash in one, for a slice of any depth, alignment and pitch. Unrolled, its addresses
 * would take the main loop's registers. */
LK_DEVICE void OPERAND(copy_ragged)(gemm_shared lds, lk_gemm_arguments args, gemm_panel panel,
                                    int k)
{
    lk_tile tile = lk_mma_operand_tile(gemm_element, OPERAND_ROWS, LK_GEMM_K);
    LK_NO_UNROLL
    for (int v = 0; v < OPERAND(vectors); v++) {
        lk_point at = OPERAND(vector_at)(panel, v);
        int count = OPERAND(count)(panel, at.row, k + at.column);
        OPERAND(vector) stored;
        lk_load_from(&stored,
                     (const OPERAND_TYPE *)panel.start +
                         OPERAND(offset)(panel, at.row, k + at.column),
                     count / OPERAND_PACKING);
        gemm_vector values = OPERAND(convert)(args, panel, stored, at.row, k + at.column, count);
        if (OPERAND(is_turned)(panel)) {
            LK_STATIC_FOR (i, OPERAND_TURNED ? GEMM_WIDTH : 0)
                lk_set(lds, lk_tile_offset(tile, at.row + i, at.column), LK_AT(values, i));
        } else {
            lk_store_fast(lds, lk_tile_offset(tile, at.row, at.column), 0, &values);
        }
    }
}

#undef OPERAND
#undef OPERAND_ROWS
#undef OPERAND_TURNED
#undef OPERAND_TYPE
#undef OPERAND_PACKING
#undef OPERAND_LOAD
