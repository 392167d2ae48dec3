#include "cli/operation.h"

#include <stdio.h>
#include <string.h>

extern const operation copy_operation, transpose_operation, permute_operation, convert_operation,
    add_operation, multiply_operation, activate_operation, reduce_operation, scan_operation,
    softmax_operation, layernorm_operation, rmsnorm_operation, gemm_operation, attention_operation,
    conv2d_operation, tensor_map_transpose_operation, cluster_histogram_operation;

const operation *const operations[] = {
    &copy_operation,
    &transpose_operation,
    &permute_operation,
    &convert_operation,
    &add_operation,
    &multiply_operation,
    &activate_operation,
    &reduce_operation,
    &scan_operation,
    &softmax_operation,
    &layernorm_operation,
    &rmsnorm_operation,
    &gemm_operation,
    &attention_operation,
    &conv2d_operation,
    &tensor_map_transpose_operation,
    &cluster_histogram_operation,
    NULL,
};

static void append(char *list, size_t capacity, const char *name)
{
    size_t used = strlen(list);
    snprintf(list + used, capacity - used, "%s%s", used ? ", " : "", name);
}

outcome find_operation(const char *name, const operation **found)
{
    char known[512] = "";
    for (const operation *const *each = operations; *each; each++) {
        *found = *each;
        if (name && strcmp(name, (*each)->name) == 0)
            return DONE;
        append(known, sizeof known, (*each)->name);
    }
    return name ? REFUSE("unknown operation '%s': lanekit has %s", name, known)
                : REFUSE("name an operation: %s", known);
}

int64_t sampling_step(const job *call)
{
    /* Primes, so that a sample does not keep to a few columns. */
    static const int64_t steps[] = {1, 11, 101, 1009, 10007, 100003, 1000003};
    size_t i = 0;
    while (i + 1 < sizeof steps / sizeof *steps && call->flops > 0x1p29 * (double)steps[i])
        i++;
    return steps[i];
}

outcome require_type(const job *call, const tensor *input, const lk_type *types)
{
    char known[128] = "";
    for (const lk_type *type = types; *type; type++) {
        if (input->type == *type)
            return DONE;
        append(known, sizeof known, lk_type_name(*type));
    }
    return REFUSE("%s: holds %s, and %s takes %s; --dtype %s converts it", input->name,
                  lk_type_name(input->type), call->operation->name, known, lk_type_name(types[0]));
}

outcome require_same_type(const tensor *first, const tensor *second)
{
    if (first->type == second->type)
        return DONE;
    return REFUSE("%s holds %s and %s holds %s; --dtype converts both to one type", first->name,
                  lk_type_name(first->type), second->name, lk_type_name(second->type));
}

outcome require_shape(const tensor *input, const shape *wanted, const char *role)
{
    if (input->shape.rank == wanted->rank &&
        memcmp(input->shape.sizes, wanted->sizes, (size_t)wanted->rank * sizeof *wanted->sizes) ==
            0)
        return DONE;
    return REFUSE("%s: has shape %s, and %s needs %s", input->name, text_of(&input->shape).text,
                  role, text_of(wanted).text);
}

outcome plan_rows(job *call)
{
    static const lk_type types[] = {LK_F32, LK_F16, LK_BF16, 0};
    const tensor *in = &call->inputs[0];
    call->output.type = in->type;
    call->output.shape = in->shape;
    call->flops = (double)count_of(&in->shape);
    STEP(require_type(call, in, types));
    return require_rank(call, in, 1, MAX_RANK);
}

outcome require_rank(const job *call, const tensor *input, int least, int most)
{
    int rank = input->shape.rank;
    if (rank >= least && rank <= most)
        return DONE;
    return REFUSE("%s: has shape %s, and %s needs %s%d dimension%s", input->name,
                  text_of(&input->shape).text, call->operation->name,
                  least == most  ? ""
                  : rank < least ? "at least "
                                 : "at most ",
                  rank < least ? least : most, (rank < least ? least : most) == 1 ? "" : "s");
}
