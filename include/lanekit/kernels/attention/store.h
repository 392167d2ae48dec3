/* A wave's finished rows on their way out: to the output, or to the workspace as one part. */

/* Adds up the totals of the lanes that share each row. */
LK_DEVICE attention_row_values ATTENTION_OWN(whole_totals)(const attention_softmax *state)
{
    attention_sums spread;
    LK_FILL(spread, -0.0F);
    LK_STATIC_FOR (i, LK_LANE_ROWS(spread))
        LK_SUM_AT(spread, i, 0) = LK_AT(state->total, i);
    attention_row_values totals;
    lk_sums_reduce_rows(&totals, lk_add, &spread);
    return totals;
}

/* A lane's sums on one row are this many runs of neighbouring columns. */
enum {
    ATTENTION_OWN(run) = LK_SUM_RUN(*(attention_sums *)0),
    ATTENTION_OWN(runs) = LK_LANE_COLUMNS(*(attention_sums *)0) / ATTENTION_OWN(run),
};
typedef LK_STATIC_BUFFER(float, ATTENTION_OWN(run)) ATTENTION_OWN(exact_run);
typedef LK_STATIC_BUFFER(LK_ATTENTION_TYPE, ATTENTION_OWN(run)) ATTENTION_OWN(rounded_run);

/* They are this many columns apart. */
enum { ATTENTION_OWN(spacing) = ATTENTION_CHUNK / ATTENTION_OWN(runs) };

LK_DEVICE ATTENTION_OWN(exact_run)
    ATTENTION_OWN(scaled_run)(const attention_softmax *state, int i, int n, float factor)
{
    ATTENTION_OWN(exact_run) exact;
    LK_STATIC_FOR (j, ATTENTION_OWN(run))
        LK_AT(exact, j) = factor * LK_SUM_AT(state->sums[n / ATTENTION_OWN(runs)], i,
                                             n % ATTENTION_OWN(runs) * ATTENTION_OWN(run) + j);
    return exact;
}

LK_DEVICE void ATTENTION_OWN(store_part)(float *record, const attention_softmax *state, int i,
                                         int left, attention_weight weight, int v_dim)
{
    if (left == 0) {
        LK_STATIC_BUFFER(float, 2) pair;
        LK_AT(pair, 0) = weight.reference;
        LK_AT(pair, 1) = weight.total;
        lk_store_to(record + v_dim, &pair, 2);
    }
    LK_UNROLLED_FOR (n, ATTENTION_CHUNKS * ATTENTION_OWN(runs)) {
        ATTENTION_OWN(exact_run)
        exact = ATTENTION_OWN(scaled_run)(state, i, n, 1.0F / (1 << ATTENTION_OWN(boost)));
        if (left + n * ATTENTION_OWN(spacing) < v_dim)
            lk_store_to(record + left + n * ATTENTION_OWN(spacing), &exact, ATTENTION_OWN(run));
    }
}

LK_DEVICE void ATTENTION_OWN(store_row)(const attention_softmax *state, int i, int left,
                                        float factor, attention_plan plan, attention_job job,
                                        attention_row row)
{
    enum { RUNS = ATTENTION_CHUNKS * ATTENTION_OWN(runs) };
    ATTENTION_OWN(rounded_run) rounded[RUNS];
    /* A row that saw nothing is zero, whatever its sums have become. */
    LK_UNROLLED_FOR (n, RUNS)
        LK_CLEAR(rounded[n]);
    if (factor != 0)
        LK_UNROLLED_FOR (n, RUNS) {
            ATTENTION_OWN(exact_run) exact = ATTENTION_OWN(scaled_run)(state, i, n, factor);
            LK_CONVERT_EACH(rounded[n], exact);
        }
    if (__builtin_expect(plan->has_near_rows, 1)) {
        attention_near_rows near = attention_near_rows_of(plan, job, plan->out, ATTENTION_ROWS,
                                                          job.queries.rows, plan->v_dim);
        LK_UNROLLED_FOR (n, RUNS)
            lk_store_fast_if(lk_bind_global((LK_ATTENTION_TYPE *)near.start, near.bytes / 2),
                             attention_near_offset(near, row) + left + n * ATTENTION_OWN(spacing),
                             0, &rounded[n], left + n * ATTENTION_OWN(spacing) < plan->v_dim);
        return;
    }
    LK_ATTENTION_TYPE *out = (LK_ATTENTION_TYPE *)attention_address(
        plan->out, job.sequence, row.head, job.queries.start + row.query);
    LK_UNROLLED_FOR (n, RUNS)
        if (left + n * ATTENTION_OWN(spacing) < plan->v_dim)
            LK_STATIC_FOR (j, ATTENTION_OWN(run)) {
                LK_STATIC_BUFFER(LK_ATTENTION_TYPE, 1) one;
                LK_AT(one, 0) = LK_AT(rounded[n], j);
                lk_store_to(out + left + n * ATTENTION_OWN(spacing) + j, &one, 1);
            }
}

LK_DEVICE void ATTENTION_OWN(store)(const attention_softmax *state, attention_job job)
{
    const lki_attention_plan here = attention_read_plan(job.plan), *plan = &here;
    const attention_row_values totals = ATTENTION_OWN(whole_totals)(state);
    const float unboost = 1.0F / (1 << ATTENTION_OWN(boost));
    const int left =
        lk_from_here(ATTENTION_OWN(wave_corner)().column + lk_sums_column(state->sums[0], 0));
    LK_STATIC_FOR (i, LK_SIZE(totals)) {
        attention_row row = ATTENTION_OWN(row_of_lane)(plan, job, i);
        attention_weight weight = {LK_AT(state->reference, i), LK_AT(totals, i) * unboost};
        if (row.query >= job.queries.rows)
            continue;
        if (plan->parts) {
            ATTENTION_OWN(store_part)(
                attention_record(plan, (uint32_t)attention_row_number(plan, job.sequence, row),
                                 lk_block_id(LK_Y)),
                state, i, left, weight, plan->v_dim);
            continue;
        }
        float factor = attention_close_row(plan, job.sequence, job.queries, row, weight, left == 0);
        ATTENTION_OWN(store_row)(state, i, left, factor * unboost, plan, job, row);
    }
}
