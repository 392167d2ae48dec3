#include "gated_activation/arguments.h"
#include "ops/common/runs.h"

SHIPPED_KERNEL(gated_activation_any);

lk_status lk_gated_activation(lk_stream *stream, lk_activation activation, lk_type type, void *out,
                              const void *in, int64_t rows, int64_t columns, bool interleaved)
{
    REQUIRE(stream);
    TRY(lki_check_float_type("gated_activation", type));
    TRY(lki_check_activation("gated_activation", activation));
    gated_activation_arguments args = {.out = out,
                                       .in = in,
                                       .columns = columns,
                                       .type = type,
                                       .activation = activation,
                                       .interleaved = interleaved};
    int64_t inputs;
    TRY(lki_count_elements("gated_activation", rows, columns, 2, &inputs));
    TRY(lki_plan_runs("gated_activation", rows, lk_ceil_div(columns, RUN), &args.grid));
    TRY(lki_check_operands("gated_activation", (operand){"out", out, type, inputs / 2},
                           (operand){"in", in, type, inputs}, false));
    return lki_launch_runs(stream, &gated_activation_any, args.grid, 1, &args, sizeof args);
}
