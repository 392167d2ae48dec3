/* lk_rows has a file to itself, so that a program that calls only lk_softmax links only that. */
#include "ops/common/rows.h"

lk_status lk_rows(lk_stream *stream, const lk_rows_problem *problem)
{
    REQUIRE(problem);
    lk_rows_problem p = LK_ROWS_PROBLEM;
    TRY(lki_read_problem("rows", "LK_ROWS_PROBLEM", &p, problem,
                         offsetof(lk_rows_problem, workspace_bytes) + sizeof(size_t)));
    p.weight_type = p.weight_type ? p.weight_type : p.type;
    switch (p.operation) {
    case LK_ROWS_SOFTMAX: return lki_softmax(stream, &p);
    case LK_ROWS_LAYERNORM:
    case LK_ROWS_RMSNORM: return lki_normalize(stream, &p);
    case LK_ROWS_REDUCE: return lki_reduce(stream, &p);
    case LK_ROWS_SCAN: return lki_scan(stream, &p);
    case LK_ROWS_NONE: return INVALID("rows: the problem's operation is not set");
    default: return INVALID("rows: %d is not an lk_row_operation", (int)p.operation);
    }
}
