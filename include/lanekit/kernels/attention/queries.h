/* A wave's queries on their way into its registers. Rows past the sequence's length, and columns
 * past the head's size, become zero. */

typedef LK_A_TILE(LK_ATTENTION_TYPE, ATTENTION_WAVE_ROWS, ATTENTION_DEPTH, ATTENTION_SIDE)
    ATTENTION_OWN(query_slice);

typedef struct attention_queries {
    attention_lds lds;
    ATTENTION_OWN(query_slice) slices[ATTENTION_SLICES];
} attention_queries;

LK_DEVICE lk_tile ATTENTION_OWN(query_tile)(void)
{
    return lk_mma_operand_tile(LK_ATTENTION_TYPE, ATTENTION_ROWS, LK_ATTENTION_DIM);
}

/* Whole words take half the registers that elements do where two paths meet. */
LK_DEVICE ATTENTION_OWN(words) ATTENTION_OWN(read_query)(attention_plan plan, attention_job job,
                                                         int row_in_block, int column, bool is_near)
{
    const attention_row row = attention_row_at(plan, job, row_in_block);
    const bool valid = (row.query < job.queries.length) & (column < plan->dim);
    ATTENTION_OWN(words) read;
    if (is_near) {
        attention_near_rows near = attention_near_rows_of(plan, job, plan->q, ATTENTION_ROWS,
                                                          job.queries.length, plan->dim);
        lk_load_fast_if(&read, lk_bind_global((uint32_t *)near.start, near.bytes / 4),
                        (uint32_t)(attention_near_offset(near, row) + column) / 2, 0, valid);
        return read;
    }
    const uint16_t *elements = (const uint16_t *)attention_address(plan->q, job.sequence, row.head,
                                                                   job.queries.start + row.query);
    LK_CLEAR(read);
    if (valid)
        LK_STATIC_FOR (i, 8) {
            LK_STATIC_BUFFER(uint16_t, 1) one;
            lk_load_from(&one, elements + column + i, 1);
            LK_AT(read, i / 2) |= (uint32_t)LK_AT(one, 0) << i % 2 * 16;
        }
    return read;
}

enum { ATTENTION_OWN(slice_vectors) = LK_LANE_VECTORS(*(ATTENTION_OWN(query_slice) *)0) };

LK_DEVICE void ATTENTION_OWN(gather_queries)(ATTENTION_OWN(words) * words, attention_plan plan,
                                             attention_job job, bool is_near)
{
    ATTENTION_OWN(query_slice) shape;
    LK_UNROLLED_FOR (v, ATTENTION_OWN(slice_vectors)) {
        const lk_point at = lk_operand_at(shape, v);
        const int column = lk_from_here(at.column / 8) * 8;
        LK_UNROLLED_FOR (slice, ATTENTION_SLICES)
            words[slice * ATTENTION_OWN(slice_vectors) + v] =
                ATTENTION_OWN(read_query)(plan, job, ATTENTION_OWN(wave_corner)().row + at.row,
                                          slice * ATTENTION_DEPTH + column, is_near);
    }
}

/* The barrier lets the last job finish, and the first step's comes before any wave reads them. */
LK_DEVICE void ATTENTION_OWN(park_queries)(attention_lds lds, attention_plan plan,
                                           attention_job job, bool is_near)
{
    const lk_distribution rows = lk_distribute(ATTENTION_THREADS, ATTENTION_ROWS, LK_ATTENTION_DIM);
    lk_shared_barrier();
    for (int v = 0; v < ATTENTION_ROWS * LK_ATTENTION_DIM / 8 / ATTENTION_THREADS; v++) {
        lk_point at = lk_distribution_at(rows, 8, lk_thread_id(), v);
        attention_vector read = ATTENTION_OWN(elements_of)(
            ATTENTION_OWN(read_query)(plan, job, at.row, at.column, is_near));
        lk_store_fast(lds, lk_tile_offset(ATTENTION_OWN(query_tile)(), at.row, at.column), 0,
                      &read);
    }
}

LK_DEVICE void ATTENTION_OWN(load_queries)(attention_queries *queries, attention_lds lds,
                                           attention_plan plan, attention_job job)
{
    queries->lds = lds;
    if (ATTENTION_PARKS_QUERIES) {
        ATTENTION_OWN(park_queries)(lds, plan, job, plan->has_near_rows);
        return;
    }
    ATTENTION_OWN(words) words[ATTENTION_SLICES * ATTENTION_OWN(slice_vectors)];
    if (__builtin_expect(plan->has_near_rows, 1))
        ATTENTION_OWN(gather_queries)(words, plan, job, true);
    else
        ATTENTION_OWN(gather_queries)(words, plan, job, false);
    LK_UNROLLED_FOR (slice, ATTENTION_SLICES)
        LK_STATIC_FOR (v, ATTENTION_OWN(slice_vectors)) {
            const attention_vector elements =
                ATTENTION_OWN(elements_of)(words[slice * ATTENTION_OWN(slice_vectors) + v]);
            LK_SET_RUN(queries->slices[slice], v, elements);
        }
}

/* A wait for them inside the loop over the keys would also wait for its prefetches. */
LK_DEVICE void ATTENTION_OWN(await_queries)(const attention_queries *queries)
{
    if (!ATTENTION_PARKS_QUERIES)
        LK_UNROLLED_FOR (slice, ATTENTION_SLICES)
            lk_await_registers(&queries->slices[slice]);
}
