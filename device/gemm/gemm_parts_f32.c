#define NAME gemm_parts_f32
#define SUM float
#include "gemm_parts.h"
