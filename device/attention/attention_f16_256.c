#define LK_ATTENTION_NAME attention_f16_256
#define LK_ATTENTION_TYPE lk_f16
#define LK_ATTENTION_DIM 256
#include <lanekit/kernels/attention.h>
