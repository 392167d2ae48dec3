/* The last step of a softmax, which the attention kernel shares with the one that merges parts. */
#ifndef LANEKIT_KERNELS_ATTENTION_RESULT_H
#define LANEKIT_KERNELS_ATTENTION_RESULT_H

#include <lanekit/kernels/attention/sequence.h>

/* The softmax multiplies each score by this. It is always above zero. */
LK_DEVICE float attention_unit(attention_plan plan)
{
    return plan->adjusts ? 1.0F : plan->scale;
}

LK_DEVICE float attention_log2_unit(attention_plan plan)
{
    return attention_unit(plan) * 0x1.715476p0F;
}

/* `total` is the sum of exp(score - reference) over a row's keys. */
typedef struct attention_weight {
    float reference, total;
} attention_weight;

LK_DEVICE int64_t attention_row_number(const lk_attention_arguments *args, int sequence,
                                       attention_row row)
{
    return ((int64_t)sequence * args->heads + row.head) * args->q_length + row.query;
}

/* The workspace has a record for each part of each row: v_dim weighted sums, then the members of an
 * attention_weight, then padding that keeps the records aligned to 16 bytes. */
LK_DEVICE float *attention_record(const lk_attention_arguments *args, int sequence,
                                  attention_row row, int part)
{
    attention_plan plan = &args->lki_plan;
    return plan->parts +
           (attention_row_number(args, sequence, row) * plan->part_count.value + part) *
               (plan->v_dim + 4);
}

/* Returns the factor that turns the row's weighted sums into its output, which is zero if it saw
 * nothing. One of the lanes that share the row writes its log-sum-exp. */
LK_DEVICE float attention_close_row(const lk_attention_arguments *args, int sequence,
                                    attention_extent queries, attention_row row,
                                    attention_weight weight, bool writes_lse)
{
    attention_plan plan = &args->lki_plan;
    bool is_live = row.query < queries.length;
    float total = is_live ? weight.total : 0.0F, unit = attention_unit(plan), kept = 1;
    float level = weight.reference * unit;
    if (plan->sinks && is_live && plan->sinks[row.head] != -LK_INFINITY) {
        /* A sink is one more score, whose value is zero. */
        float sink = plan->sinks[row.head], top = lk_max(level, sink);
        kept = lk_exp2_normal((level - top) * 0x1.715476p0F);
        total = lk_fma(total, kept, lk_exp2_normal((sink - top) * 0x1.715476p0F));
        level = top;
    }
    if (plan->lse && writes_lse && row.query < queries.rows) {
        int64_t packed = (int64_t)(queries.start + row.query) * args->heads + row.head;
        plan->lse[plan->queries.starts ? packed : attention_row_number(args, sequence, row)] =
            total == 0 ? -LK_INFINITY : level + lk_log(total);
    }
    return total == 0 ? 0.0F : kept * plan->out_scale / total;
}

#endif
