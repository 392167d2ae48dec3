#define LK_ATTENTION_NAME attention_bf16_256_decoding
#define LK_ATTENTION_TYPE lk_bf16
#define LK_ATTENTION_DIM 256
#define LK_ATTENTION_DECODING
#include <lanekit/kernels/attention.h>
