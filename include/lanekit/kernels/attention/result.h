/* The last step of a softmax, which the attention kernel shares with the one that merges parts. */
#ifndef LANEKIT_KERNELS_ATTENTION_RESULT_H
#define LANEKIT_KERNELS_ATTENTION_RESULT_H

#include <lanekit/kernels/attention/sequence.h>
#include <lanekit/pointer.h>

/* `total` is the sum of exp(score - reference) over a row's keys. */
typedef struct attention_weight {
    float reference, total;
} attention_weight;

LK_DEVICE int64_t attention_row_number(attention_plan plan, int sequence,
                                       attention_row row)
{
    return ((int64_t)sequence * plan->heads + row.head) * plan->q_length + row.query;
}

/* The workspace has a record for each part of each row: v_dim weighted sums, then the members of an
 * attention_weight, then padding that keeps the records aligned to 16 bytes. */
LK_DEVICE float *attention_record(attention_plan plan, int sequence,
                                  attention_row row, int part)
{
    return plan->parts +
           (attention_row_number(plan, sequence, row) * plan->part_count.value + part) *
               (plan->v_dim + 4);
}

/* Returns the factor that turns the row's weighted sums into its output, which is zero if it saw
 * nothing. One of the lanes that share the row writes its log-sum-exp. */
LK_DEVICE float attention_close_row(attention_plan plan, int sequence,
                                    attention_extent queries, attention_row row,
                                    attention_weight weight, bool writes_lse)
{
    bool is_live = row.query < queries.length;
    float total = is_live ? weight.total : 0.0F, kept = 1;
    float level = weight.reference * plan->unit;
    if (__builtin_expect(plan->sinks != NULL, 0)) {
        /* A sink is one more score, whose value is zero. */
        float sink = lk_get(lk_bind_global(plan->sinks, plan->heads), row.head) * 0x1.715476p0F;
        if (is_live && sink != -LK_INFINITY) {
            float top = lk_max(level, sink);
            kept = lk_exp2_normal(level - top);
            total = lk_fma(total, kept, lk_exp2_normal(sink - top));
            level = top;
        }
    }
    if (__builtin_expect(plan->lse != NULL, 0) && writes_lse && row.query < queries.rows) {
        int64_t packed = (int64_t)(queries.start + row.query) * plan->heads + row.head;
        LK_STATIC_BUFFER(float, 1) lse;
        LK_AT(lse, 0) = total == 0 ? -LK_INFINITY : lk_fma(level, 0x1.62e43p-1F, lk_log(total));
        lk_store_to(plan->lse + (plan->packs_queries ? packed : attention_row_number(plan, sequence, row)), &lse, 1);
    }
    return total == 0 ? 0.0F : kept * plan->out_scale / total;
}

#endif
