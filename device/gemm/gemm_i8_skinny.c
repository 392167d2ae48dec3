#define LK_GEMM_NAME gemm_i8_skinny
#define LK_GEMM_TYPE int8_t
#include "skinny.h"
