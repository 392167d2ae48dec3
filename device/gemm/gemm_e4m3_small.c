#define LK_GEMM_NAME gemm_e4m3_small
#include "e4m3.h"

#include "small.h"
