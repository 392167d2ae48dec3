#define LK_ATTENTION_NAME attention_f16_64
#define LK_ATTENTION_TYPE lk_f16
#define LK_ATTENTION_DIM 64
#include <lanekit/kernels/attention.h>
