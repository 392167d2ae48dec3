/* Attention with linear biases: each head's scores fall with the distance from query to key. The
 * problem's user[0] points to a float for each head. */
#define LK_ATTENTION_NAME alibi
#define LK_ATTENTION_TYPE lk_f16
#define LK_ATTENTION_DIM 64
#define LK_ATTENTION_SCORE(score, sequence, head, query, key) \
    ((score) - ((const float *)args.user[0])[head] * (float)((query) - (key)))
#include <lanekit/kernels/attention.h>
