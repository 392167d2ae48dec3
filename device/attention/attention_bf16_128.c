#define LK_ATTENTION_NAME attention_bf16_128
#define LK_ATTENTION_TYPE lk_bf16
#define LK_ATTENTION_DIM 128
#include <lanekit/kernels/attention.h>
