/* What may happen to a step's scores before the softmax: the scale, soft cap, bias, hook and mask.
 */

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
        const LK_ATTENTION_TYPE *bias = (const LK_ATTENTION_TYPE *)attention_address(
            plan->bias, job.sequence, row.head, row.query);
        int end = row.query < job.queries.length ? job.keys.length : 0;
        LK_UNROLLED_FOR (run, LK_LANE_COLUMNS(*scores) / 8) {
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
    LK_EACH_SUM (i, j, *scores)
        LK_SUM_AT(*scores, i, j) *= plan->scale;
    if (plan->softcap != 0)
        LK_EACH_SUM (i, j, *scores)
            LK_SUM_AT(*scores, i, j) = plan->softcap * lk_tanh(LK_SUM_AT(*scores, i, j));
    if (plan->bias.data)
        ATTENTION_OWN(add_bias)(scores, plan, job, first_key);
}

/* Returns the keys that the lane's row i sees, counted from the lane's first key in the step. */
LK_DEVICE attention_range ATTENTION_OWN(seen_by_lane)(attention_plan plan, attention_job job,
                                                      int first_key, int i)
{
    attention_scores shape;
    attention_range seen =
        attention_keys_seen(plan, job, ATTENTION_OWN(row_of_lane)(plan, job, i).query);
    seen.first = lk_from_here(seen.first - first_key - lk_sums_column(shape, 0));
    seen.end = lk_from_here(seen.end - first_key - lk_sums_column(shape, 0));
    return seen;
}

/* Gives a score of -infinity to the keys after those that a query sees, or to those before. */
LK_DEVICE void ATTENTION_OWN(mask)(attention_scores *scores, attention_plan plan, attention_job job,
                                   int first_key, bool after)
{
    LK_STATIC_FOR (i, LK_LANE_ROWS(*scores)) {
        attention_range seen = ATTENTION_OWN(seen_by_lane)(plan, job, first_key, i);
        LK_UNROLLED_FOR (j, LK_LANE_COLUMNS(*scores)) {
            int key = j / 8 * (ATTENTION_KEYS * 8 / LK_LANE_COLUMNS(*scores)) + j % 8;
            if (after ? key >= seen.end : key < seen.first)
                LK_SUM_AT(*scores, i, j) = -LK_INFINITY;
        }
    }
}

#ifdef LK_ATTENTION_SCORE
LK_DEVICE void ATTENTION_OWN(apply_hook)(attention_scores *scores,
                                         const lk_attention_arguments *args, attention_plan plan,
                                         attention_job job, int first_key)
{
    LK_STATIC_FOR (i, LK_LANE_ROWS(*scores)) {
        attention_row row = ATTENTION_OWN(row_of_lane)(plan, job, i);
        attention_range seen = attention_keys_seen(plan, job, row.query);
        LK_UNROLLED_FOR (j, LK_LANE_COLUMNS(*scores)) {
            int key = first_key + lk_sums_column(*scores, j);
            if (row.query < job.queries.length && key >= seen.first && key < seen.end)
                LK_SUM_AT(*scores, i, j) = ATTENTION_OWN(hook)(
                    *args, LK_SUM_AT(*scores, i, j), job.sequence, row.head, row.query, key);
        }
    }
}
#endif

/* Does all that may lie between a step's products and its softmax. */
LK_DEVICE void ATTENTION_OWN(revise)(attention_scores *scores, const lk_attention_arguments *args,
                                     attention_job job, int first_key, attention_range seen_by_all)
{
    const lki_attention_plan here = attention_read_plan(job.plan), *plan = &here;
    (void)args;
    if (plan->adjusts)
        ATTENTION_OWN(adjust)(scores, plan, job, first_key);
#ifdef LK_ATTENTION_SCORE
    ATTENTION_OWN(apply_hook)(scores, args, plan, job, first_key);
#endif
    if (first_key < seen_by_all.first)
        ATTENTION_OWN(mask)(scores, plan, job, first_key, false);
    if (first_key + ATTENTION_KEYS > seen_by_all.end)
        ATTENTION_OWN(mask)(scores, plan, job, first_key, true);
}
