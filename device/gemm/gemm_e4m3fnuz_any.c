#define LK_GEMM_NAME gemm_e4m3fnuz_any
#include "e4m3fnuz.h"

#include "any.h"
