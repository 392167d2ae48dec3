/* A wave's scores: its queries times a step's keys, then the soft cap, bias, hook and mask. */

typedef LK_A_TILE(LK_ATTENTION_TYPE, ATTENTION_WAVE_ROWS, ATTENTION_DEPTH, ATTENTION_SIDE)
    ATTENTION_OWN(query_slice);

typedef struct attention_queries {
    attention_lds lds;
    LK_STATIC_BUFFER(ATTENTION_OWN(query_slice), LK_ATTENTION_DIM / ATTENTION_DEPTH) slices;
} attention_queries;

LK_DEVICE lk_tile ATTENTION_OWN(query_tile)(void)
{
    return lk_mma_operand_tile(LK_ATTENTION_TYPE, ATTENTION_ROWS, LK_ATTENTION_DIM);
}

/* The rows of several heads have no one pitch, so the block gathers them in LDS. */
LK_DEVICE void ATTENTION_OWN(load_queries)(attention_queries *queries, attention_lds lds,
                                           attention_plan plan, attention_job job)
{
    enum { ALL = ATTENTION_ROWS * LK_ATTENTION_DIM / 8 };
    enum { VECTORS = (ALL + ATTENTION_THREADS - 1) / ATTENTION_THREADS };
    const lk_distribution rows = lk_distribute(ATTENTION_THREADS, ATTENTION_ROWS, LK_ATTENTION_DIM);
    LK_STATIC_BUFFER(attention_vector, VECTORS) share;
    LK_STATIC_FOR (v, VECTORS) {
        lk_point at = lk_distribution_at(rows, 8, lk_thread_id(), v);
        attention_row row = attention_row_at(plan, job, at.row);
        int64_t start =
            attention_offset(plan->q, job.sequence, row.head, job.queries.start + row.query);
        lk_load_from(&LK_AT(share, v), (const LK_ATTENTION_TYPE *)plan->q.data + start + at.column,
                     row.query < job.queries.length && at.column < plan->dim ? 8 : 0);
    }
    queries->lds = lds;
    lk_tile_store_fast(lds, ATTENTION_OWN(query_tile)(), rows, 0, &share);
    lk_shared_barrier();
    if (!ATTENTION_QUERIES_STAY)
        LK_STATIC_FOR (slice, LK_ATTENTION_DIM / ATTENTION_DEPTH)
            lk_operand_load(&LK_AT(queries->slices, slice), lds, ATTENTION_OWN(query_tile)(),
                            ATTENTION_OWN(wave_corner)().row, slice * ATTENTION_DEPTH);
    lk_shared_barrier();
}

LK_DEVICE void ATTENTION_OWN(score)(attention_scores *scores, attention_queries *queries,
                                    attention_lds keys, int dim)
{
    LK_CLEAR(*scores);
    LK_STATIC_FOR (slice, LK_ATTENTION_DIM / ATTENTION_DEPTH) {
        /* Heads of 192 are common enough to skip their padding. */
        if (slice * ATTENTION_DEPTH >= 192 && dim <= 192)
            break;
        if (ATTENTION_QUERIES_STAY)
            lk_operand_load(&LK_AT(queries->slices, slice), queries->lds,
                            ATTENTION_OWN(query_tile)(), ATTENTION_OWN(wave_corner)().row,
                            slice * ATTENTION_DEPTH);
        LK_B_TILE(LK_ATTENTION_TYPE, ATTENTION_KEYS, ATTENTION_DEPTH, ATTENTION_SIDE) columns;
        lk_operand_load(&columns, keys, ATTENTION_OWN(key_tile)(), 0, slice * ATTENTION_DEPTH);
        lk_sums_multiply(scores, &LK_AT(queries->slices, slice), &columns);
    }
}

LK_DEVICE attention_row ATTENTION_OWN(row_of_lane)(attention_plan plan, attention_job job, int i)
{
    attention_scores shape;
    int row = lk_from_here(lk_sums_row(shape, i));
    return attention_row_at(plan, job, ATTENTION_OWN(wave_corner)().row + row);
}

LK_DEVICE void ATTENTION_OWN(add_bias)(attention_scores *scores, attention_plan plan,
                                       attention_job job, int first_key)
{
    LK_STATIC_FOR (i, LK_LANE_ROWS(*scores)) {
        attention_row row = ATTENTION_OWN(row_of_lane)(plan, job, i);
        const LK_ATTENTION_TYPE *bias =
            (const LK_ATTENTION_TYPE *)plan->bias.data +
            attention_offset(plan->bias, job.sequence, row.head, row.query);
        int end = row.query < job.queries.length ? job.keys.length : 0;
        LK_STATIC_FOR (run, LK_LANE_COLUMNS(*scores) / 8) {
            int key = first_key + lk_sums_column(*scores, 8 * run);
            attention_vector terms;
            lk_load_from(&terms, bias + key, end - key);
            LK_STATIC_FOR (j, 8)
                LK_SUM_AT(*scores, i, 8 * run + j) += lk_to_f32(LK_AT(terms, j));
        }
    }
}

#ifdef LK_ATTENTION_SCORE
LK_DEVICE float ATTENTION_OWN(hook)(lk_attention_arguments args, float score, int sequence,
                                    int head, int query, int key)
{
    (void)args, (void)score, (void)sequence, (void)head, (void)query, (void)key;
    return LK_ATTENTION_SCORE(score, sequence, head, query, key);
}
#endif

LK_DEVICE void ATTENTION_OWN(adjust)(attention_scores *scores, attention_plan plan,
                                     attention_job job, int first_key)
{
    float scale = plan->softcap != 0 ? plan->scale / plan->softcap : plan->scale;
    LK_EACH_SUM (i, j, *scores)
        LK_SUM_AT(*scores, i, j) *= scale;
    if (plan->softcap != 0)
        LK_EACH_SUM (i, j, *scores)
            LK_SUM_AT(*scores, i, j) = plan->softcap * lk_tanh(LK_SUM_AT(*scores, i, j));
    if (plan->bias.data)
        ATTENTION_OWN(add_bias)(scores, plan, job, first_key);
}

/* Gives each key that a query does not see a score of -infinity. The hook gets the others. */
LK_DEVICE void ATTENTION_OWN(mask)(attention_scores *scores, const lk_attention_arguments *args,
                                   attention_job job, int first_key)
{
    const int own_key = first_key + lk_sums_column(*scores, 0);
    LK_STATIC_FOR (i, LK_LANE_ROWS(*scores)) {
        attention_row row = ATTENTION_OWN(row_of_lane)(&args->lki_plan, job, i);
        attention_range seen = attention_keys_seen(&args->lki_plan, job, row.query);
        int count = row.query < job.queries.length ? lk_max(seen.end - seen.first, 0) : 0;
        LK_STATIC_FOR (j, LK_LANE_COLUMNS(*scores)) {
            int key = own_key + (lk_sums_column(*scores, j) - lk_sums_column(*scores, 0));
            float score = LK_SUM_AT(*scores, i, j);
            bool is_seen = (unsigned)(key - seen.first) < (unsigned)count;
#ifdef LK_ATTENTION_SCORE
            if (is_seen)
                score = ATTENTION_OWN(hook)(*args, score, job.sequence, row.head, row.query, key);
#endif
            LK_SUM_AT(*scores, i, j) = is_seen ? score : -LK_INFINITY;
        }
    }
}
