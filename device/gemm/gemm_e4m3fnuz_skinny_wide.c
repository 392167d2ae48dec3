#define LK_GEMM_NAME gemm_e4m3fnuz_skinny_wide
#include "e4m3fnuz.h"

#include "skinny_wide.h"
