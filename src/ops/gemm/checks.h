/* What makes an lk_gemm_problem valid. */
#ifndef OPS_GEMM_CHECKS_H
#define OPS_GEMM_CHECKS_H

#include "ops/common/operands.h"

/* Checks all but the pointers, and fills in the defaults. */
lk_status lki_complete_gemm(const lk_gemm_problem *given, lk_gemm_problem *whole);
/* One `b_type` in memory holds `b_packing` elements of B. */
lk_status lki_check_gemm_pointers(const lk_gemm_problem *whole, lk_type b_type, int b_packing);

#endif
