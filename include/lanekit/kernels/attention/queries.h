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

LK_DEVICE attention_vector ATTENTION_OWN(read_query)(attention_plan plan, attention_job job,
                                                     int row_in_block, int column, bool is_near)
{
    const attention_row row = attention_row_at(plan, job, row_in_block);
    const bool valid = (row.query < job.queries.length) & (column < plan->dim);
    attention_vector read;
    if (is_near) {
        attention_near_rows near = attention_near_rows_of(plan, job, plan->q, ATTENTION_ROWS,
                                                          job.queries.length, plan->dim);
        lk_load_fast_if(&read, lk_bind_global((LK_ATTENTION_TYPE *)near.start, near.bytes / 2),
                        attention_near_offset(near, row) + column, 0, valid);
        return read;
    }
    const LK_ATTENTION_TYPE *elements = (const LK_ATTENTION_TYPE *)attention_address(
        plan->q, job.sequence, row.head, job.queries.start + row.query);
    LK_CLEAR(read);
    if (valid)
        LK_STATIC_FOR (i, 8) {
            LK_STATIC_BUFFER(LK_ATTENTION_TYPE, 1) one;
            lk_load_from(&one, elements + column + i, 1);
            LK_AT(read, i) = LK_AT(one, 0);
        }
    return read;
}

LK_DEVICE void ATTENTION_OWN(gather_queries)(attention_queries *queries, attention_plan plan,
                                             attention_job job, bool is_near)
{
    LK_STATIC_FOR (v, LK_LANE_VECTORS(queries->slices[0])) {
        const lk_point at = lk_operand_at(queries->slices[0], v);
        const int row = ATTENTION_OWN(wave_corner)().row + at.row, column = lk_from_here(at.column);
        LK_UNROLLED_FOR (slice, ATTENTION_SLICES) {
            const attention_vector read = ATTENTION_OWN(read_query)(
                plan, job, row, slice * ATTENTION_DEPTH + column, is_near);
            LK_SET_RUN(queries->slices[slice], v, read);
        }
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
        attention_vector read = ATTENTION_OWN(read_query)(plan, job, at.row, at.column, is_near);
        lk_store_fast(lds, lk_tile_offset(ATTENTION_OWN(query_tile)(), at.row, at.column), 0,
                      &read);
    }
}

LK_DEVICE void ATTENTION_OWN(load_queries)(attention_queries *queries, attention_lds lds,
                                           attention_plan plan, attention_job job)
{
    queries->lds = lds;
    if (ATTENTION_PARKS_QUERIES)
        ATTENTION_OWN(park_queries)(lds, plan, job, plan->has_near_rows);
    else if (__builtin_expect(plan->has_near_rows, 1))
        ATTENTION_OWN(gather_queries)(queries, plan, job, true);
    else
        ATTENTION_OWN(gather_queries)(queries, plan, job, false);
}

/* A wait for them inside the loop over the keys would also wait for its prefetches. */
LK_DEVICE void ATTENTION_OWN(await_queries)(const attention_queries *queries)
{
    if (!ATTENTION_PARKS_QUERIES)
        LK_UNROLLED_FOR (slice, ATTENTION_SLICES)
            lk_await_registers(&queries->slices[slice]);
}
