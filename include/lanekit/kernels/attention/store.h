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

LK_DEVICE void ATTENTION_OWN(store)(const attention_softmax *state,
                                    const lk_attention_arguments *args, attention_job job)
{
    attention_plan plan = &args->lki_plan;
    const attention_row_values totals = ATTENTION_OWN(whole_totals)(state);
    const float unboost = 1.0F / (1 << ATTENTION_OWN(boost));
    attention_sums shape;
    enum { RUN = LK_SUM_RUN(shape), RUNS = LK_LANE_COLUMNS(shape) / RUN };
    const int left = ATTENTION_OWN(wave_corner)().column;
    const bool leads = left + lk_sums_column(shape, 0) == 0;

    LK_STATIC_FOR (i, LK_LANE_ROWS(shape)) {
        attention_row row = ATTENTION_OWN(row_of_lane)(plan, job, i);
        attention_weight weight = {LK_AT(state->reference, i), LK_AT(totals, i) * unboost};
        if (row.query >= job.queries.rows)
            continue;
        float *record = attention_record(args, job.sequence, row, lk_block_id(LK_Y));
        float factor = unboost;
        if (!plan->parts) {
            factor *= attention_close_row(args, job.sequence, job.queries, row, weight, leads);
        } else if (leads) {
            record[plan->v_dim] = weight.reference;
            record[plan->v_dim + 1] = weight.total;
        }
        LK_ATTENTION_TYPE *out =
            (LK_ATTENTION_TYPE *)plan->out.data +
            attention_offset(plan->out, job.sequence, row.head, job.queries.start + row.query);
        LK_STATIC_FOR (n, ATTENTION_CHUNKS * RUNS) {
            int column = left + n / RUNS * ATTENTION_CHUNK + lk_sums_column(shape, n % RUNS * RUN);
            if (column >= plan->v_dim)
                continue;
            LK_STATIC_BUFFER(float, RUN) exact;
            LK_STATIC_FOR (j, RUN) {
                float sum = LK_SUM_AT(LK_AT(state->sums, n / RUNS), i, n % RUNS * RUN + j);
                LK_AT(exact, j) = factor == 0 ? 0.0F : sum * factor;
            }
            if (plan->parts) {
                LK_STATIC_FOR (j, RUN)
                    record[column + j] = LK_AT(exact, j);
            } else {
                LK_STATIC_BUFFER(LK_ATTENTION_TYPE, RUN) rounded;
                LK_CONVERT_EACH(rounded, exact);
                lk_store_to(out + column, &rounded, RUN);
            }
        }
    }
}
