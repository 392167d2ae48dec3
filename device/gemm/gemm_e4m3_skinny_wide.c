#define LK_GEMM_NAME gemm_e4m3_skinny_wide
#include "e4m3.h"

#include "skinny_wide.h"
