#define LK_GEMM_NAME gemm_i8_small
#define LK_GEMM_TYPE int8_t
#include "small.h"
