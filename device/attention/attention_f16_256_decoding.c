#define LK_ATTENTION_NAME attention_f16_256_decoding
#define LK_ATTENTION_TYPE lk_f16
#define LK_ATTENTION_DIM 256
#define LK_ATTENTION_DECODING
#include <lanekit/kernels/attention.h>
