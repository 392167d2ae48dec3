/* A softmax that takes a row's scores a step at a time, and weighs the values as it goes.
 *
 * A weight is exp(score - reference). The reference need not be the row's maximum, so it is raised
 * only when a score passes it by a wide margin. Most steps then rescale no sum, and exchange
 * nothing between lanes. */

typedef struct attention_softmax {
    attention_row_values reference;
    attention_row_values limit;  /* A score above this calls for a higher reference. */
    attention_row_values offset; /* A weight's exponent is the scaled score plus this. */
    attention_row_values total;  /* This sums only the lane's own weights. */
    attention_sums sums[ATTENTION_CHUNKS];
} attention_softmax;

/* Both are exponents of two. The boost enlarges all weights, so that f16 holds the small ones of a
 * long row; with the margin, it stays within the type's range. CDNA 2 multiplies subnormals as
 * zeros, so there the boost takes all the room. */
enum {
    ATTENTION_OWN(margin) = LK_TYPE_OF(LK_ATTENTION_TYPE) != LK_F16 ? 8
                            : LK_FAMILY == LK_FAMILY_CDNA2          ? 0
                                                                    : 4,
    ATTENTION_OWN(boost) = LK_TYPE_OF(LK_ATTENTION_TYPE) == LK_F16 ? 15 - ATTENTION_OWN(margin) : 0,
};

LK_DEVICE void ATTENTION_OWN(begin_softmax)(attention_softmax *state)
{
    LK_FILL(state->reference, -LK_INFINITY);
    LK_FILL(state->limit, -LK_INFINITY);
    LK_CLEAR(state->offset);
    LK_CLEAR(state->total);
    LK_UNROLLED_FOR (chunk, ATTENTION_CHUNKS)
        LK_CLEAR(state->sums[chunk]);
}

/* Makes each row's maximum its reference, and scales down what was summed under the old one. */
LK_DEVICE void ATTENTION_OWN(raise)(attention_softmax *state, attention_scores *scores,
                                    attention_plan plan)
{
    const float unit = plan->unit;
    attention_row_values largest, rescale, shift;
    lk_sums_reduce_rows(&largest, lk_max, scores);
    LK_STATIC_FOR (i, LK_SIZE(largest)) {
        float old = LK_AT(state->reference, i), now = lk_max(old, LK_AT(largest, i));
        /* While all that a row has seen is masked, subtracting its maximum would give NaN. */
        float finite = now == -LK_INFINITY ? 0.0F : now;
        LK_AT(rescale, i) = lk_exp2_normal((old - finite) * unit);
        LK_AT(state->total, i) *= LK_AT(rescale, i);
        LK_AT(state->reference, i) = now;
        /* Scaling a large reference rounds too much away. Such a row comes here at every step, and
         * has the reference subtracted from its scores before they are scaled. */
        bool is_small = lk_abs(now * unit) < 256;
        LK_AT(shift, i) = is_small ? 0.0F : -finite;
        LK_AT(state->offset, i) = lk_fma(is_small ? -now : 0.0F, unit, ATTENTION_OWN(boost));
        LK_AT(state->limit, i) =
            is_small ? lk_fma(ATTENTION_OWN(margin), plan->inverse_unit, now) : -LK_INFINITY;
    }
    lk_sums_with_rows(scores, lk_add, &shift);
    LK_UNROLLED_FOR (chunk, ATTENTION_CHUNKS)
        lk_sums_with_rows(&state->sums[chunk], lk_multiply, &rescale);
}

/* Raises the references if a score of this step calls for it. */
LK_DEVICE void ATTENTION_OWN(make_room)(attention_softmax *state, attention_scores *scores,
                                        attention_plan plan)
{
    bool passes = false;
    LK_STATIC_FOR (i, LK_LANE_ROWS(*scores)) {
        float largest = LK_AT(state->limit, i);
        LK_UNROLLED_FOR (j, LK_LANE_COLUMNS(*scores))
            largest = lk_max(largest, LK_SUM_AT(*scores, i, j));
        passes |= largest > LK_AT(state->limit, i);
    }
    if (__builtin_expect(lk_any(LK_WAVE, passes), 0))
        ATTENTION_OWN(raise)(state, scores, plan);
}

/* Turns some of each row's scores into weights. `unit` scales a score to an exponent of two. */
LK_DEVICE void ATTENTION_OWN(weigh)(attention_softmax *state, attention_scores *scores, int first,
                                    int count, float unit)
{
    LK_STATIC_FOR (i, LK_LANE_ROWS(*scores))
        LK_UNROLLED_FOR (j, LK_LANE_COLUMNS(*scores)) {
            float *score = &LK_SUM_AT(*scores, i, j);
            if (j >= first && j < first + count)
                *score = lk_exp2_normal(lk_fma(*score, unit, LK_AT(state->offset, i)));
        }
}

/* Adds some of each row's weights to its total. */
LK_DEVICE void ATTENTION_OWN(tally)(attention_softmax *state, attention_scores *weights, int first,
                                    int count)
{
    LK_STATIC_FOR (i, LK_LANE_ROWS(*weights)) {
        union {
            float sum;
            int bits;
        } total = {LK_AT(state->total, i)};
        LK_UNROLLED_FOR (j, LK_LANE_COLUMNS(*weights))
            if (j >= first && j < first + count)
                total.sum += LK_SUM_AT(*weights, i, j);
        /* Two rows would otherwise share packed additions, which cannot overlap a product. */
        total.bits = lk_from_here(total.bits);
        LK_AT(state->total, i) = total.sum;
    }
}
