#define LK_GEMM_NAME gemm_e4m3fnuz_small
#include "e4m3fnuz.h"

#include "small.h"
