#define LK_GEMM_NAME gemm_e4m3fnuz_skinny
#include "e4m3fnuz.h"

#include "skinny.h"
