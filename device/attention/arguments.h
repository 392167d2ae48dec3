/* What the host and the kernel that merges attention's parts agree on. */
#ifndef DEVICE_ATTENTION_ARGUMENTS_H
#define DEVICE_ATTENTION_ARGUMENTS_H

#include <lanekit/kernels/attention_arguments.h>

/* A block is one wave, which takes this many columns of one row. The grid's x counts the rows, and
 * its y the runs of columns. */
enum { MERGED_COLUMNS = 32 };

typedef struct merge_arguments {
    lki_attention_plan plan;
    lki_attention_sequences queries;
    lk_divisor q_length, heads;
    lk_type type;
} merge_arguments;

#endif
