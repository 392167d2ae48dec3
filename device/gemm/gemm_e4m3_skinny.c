#define LK_GEMM_NAME gemm_e4m3_skinny
#include "e4m3.h"

#include "skinny.h"
