/* What the command's files for attention share. */
#ifndef OPS_ATTENTION_COMMAND_H
#define OPS_ATTENTION_COMMAND_H

#include "cli/operation.h"

enum { Q, K, V, Q_LENGTHS, KV_LENGTHS, SINKS, BIAS, Q_STARTS, KV_STARTS, PAGE_TABLE };

extern const option attention_page_size_option;
extern const char *const attention_cases[];

/* The problem of a job whose inputs have the right ranks. Its sizes have no zeros for defaults. */
lk_attention_problem attention_problem_of(const job *call);

/* A sequence owns `rows` of the queries or of the keys, and the first `length` are in use. */
typedef struct attention_span {
    int64_t start, rows, length;
} attention_span;

attention_span attention_queries_of(const job *call, const lk_attention_problem *p,
                                    int64_t sequence);
attention_span attention_keys_of(const job *call, const lk_attention_problem *p, int64_t sequence);
/* These give the number of a row in Q or the output, and in K or V. A key whose page is outside the
 * cache gives -1. */
int64_t attention_query_row(const job *call, const lk_attention_problem *p, int64_t sequence,
                            int64_t head, int64_t query);
int64_t attention_key_row(const job *call, const lk_attention_problem *p, int64_t sequence,
                          int64_t kv_head, int64_t key);

void attention_reference(const job *call, const double *const *inputs, expectation expected);
outcome shape_attention_inputs(job *call, const shape *given);
outcome make_attention_indices(job *call);
void roughen_attention(job *call);

#endif
