#define LK_GEMM_NAME gemm_i8_large
#define LK_GEMM_TYPE int8_t
#include "large.h"
