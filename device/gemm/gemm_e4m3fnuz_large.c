#define LK_GEMM_NAME gemm_e4m3fnuz_large
#include "e4m3fnuz.h"

#include "large.h"
