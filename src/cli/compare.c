#include "cli/compare.h"

#include <lanekit/limits.h>

#include <math.h>
#include <stdlib.h>

/* Half the distance between the type's values around x. */
static double rounding_error(lk_type type, double x)
{
    if (LKI_IS_INTEGER(type) || type == LK_F64)
        return 0;
    int least = 1 - lki_format_of(type).bias, exponent = ilogb(x);
    return ldexp(0.5, (exponent > least ? exponent : least) - lki_format_of(type).mantissa);
}

comparison compare_with(const tensor *output, expectation expected)
{
    comparison found = {0};
    for (int64_t i = 0, count = count_of(&output->shape); i < count; i++) {
        double wanted = expected.values[i], slack = expected.slack[i];
        if (slack == NOT_WORKED_OUT)
            continue;
        double got = element_of(output, i);
        if (got == wanted || (isnan(got) && isnan(wanted)))
            continue;
        double error = isfinite(got) && isfinite(wanted) ? fabs(got - wanted) : INFINITY;
        double share = slack > 0 && isfinite(error)
                           ? error / (slack + rounding_error(output->type, fabs(wanted) + slack))
                           : INFINITY;
        found.error = fmax(found.error, error);
        if (share > found.share)
            found = (comparison){found.error, share, i, got, wanted};
    }
    return found;
}

outcome work_out_expectation(const job *call, expectation *expected)
{
    size_t outputs = (size_t)count_of(&call->output.shape), total = 0;
    for (int i = 0; i < MAX_INPUTS; i++)
        total += call->inputs[i].name ? (size_t)count_of(&call->inputs[i].shape) : 0;
    double *results = calloc(2 * outputs + 1, sizeof *results);
    double *widened = calloc(total + 1, sizeof *widened), *next = widened;
    if (!results || !widened) {
        free(results);
        free(widened);
        return REFUSE("no memory for the reference of %s", call->operation->name);
    }
    const double *inputs[MAX_INPUTS] = {0};
    for (int i = 0; i < MAX_INPUTS; i++) {
        if (!call->inputs[i].name)
            continue;
        inputs[i] = next;
        for (int64_t at = 0, count = count_of(&call->inputs[i].shape); at < count; at++)
            *next++ = element_of(&call->inputs[i], at);
    }
    *expected = (expectation){results, results + outputs};
    call->operation->reference(call, inputs, *expected);
    free(widened);
    return DONE;
}

void free_expectation(expectation expected)
{
    free(expected.values);
}

outcome compare_output(const job *call, comparison *found)
{
    expectation expected;
    STEP(work_out_expectation(call, &expected));
    *found = compare_with(&call->output, expected);
    free_expectation(expected);
    return DONE;
}
