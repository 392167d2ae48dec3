#define LK_GEMM_NAME gemm_i8_any
#define LK_GEMM_TYPE int8_t
#include "any.h"
