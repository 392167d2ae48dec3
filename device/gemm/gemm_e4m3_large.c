#define LK_GEMM_NAME gemm_e4m3_large
#include "e4m3.h"

#include "large.h"
