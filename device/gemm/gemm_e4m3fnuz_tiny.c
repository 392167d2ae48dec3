#define LK_GEMM_NAME gemm_e4m3fnuz_tiny
#include "e4m3fnuz.h"

#include "tiny.h"
