#define NAME gemm_parts_i32
#define SUM int32_t
#include "gemm_parts.h"
