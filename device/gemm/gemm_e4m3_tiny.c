#define LK_GEMM_NAME gemm_e4m3_tiny
#include "e4m3.h"

#include "tiny.h"
