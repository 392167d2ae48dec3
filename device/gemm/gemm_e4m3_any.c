#define LK_GEMM_NAME gemm_e4m3_any
#include "e4m3.h"

#include "any.h"
