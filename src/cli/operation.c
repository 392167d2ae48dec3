#include "cli/operation.h"

#include "runtime/arch.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

void append_name(char *list, size_t capacity, const char *name)
{
    size_t used = strlen(list);
    snprintf(list + used, capacity - used, "%s%s", used ? ", " : "", name);
}

bool runs_on(const operation *op, const lk_device *device)
{
    return !op->needs_clusters || lki_arch_named(lk_device_describe(device)->arch)->has_clusters;
}

outcome read_input_type(const job *call, const option *which, int input, lk_type *type)
{
    const char *text = value_of(call->options, which);
    if (!text)
        return DONE;
    const operation *op = call->operation;
    const char *comma = op->takes_two_types ? strchr(text, ',') : NULL;
    char name[64];
    if (comma && input == 0)
        snprintf(name, sizeof name, "%.*s", (int)(comma - text), text);
    else
        snprintf(name, sizeof name, "%s", comma ? comma + 1 + strspn(comma + 1, " ") : text);
    if (op->takes_fp4 && lk_type_parse(name, type) == LK_OK && *type == LK_E2M1X2)
        return DONE;
    return parse_type(which, name, type);
}

types_text types_of(const job *call)
{
    lk_type first = call->inputs[0].type, second = call->inputs[1].type;
    bool differ = call->operation->takes_two_types && first != second;
    types_text out;
    snprintf(out.text, sizeof out.text, "%s%s%s", lk_type_name(first), differ ? "," : "",
             differ ? lk_type_name(second) : "");
    return out;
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
        append_name(known, sizeof known, lk_type_name(*type));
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

static peer_type peer_type_of(lk_type type)
{
    return type == LK_F32    ? PEER_F32
           : type == LK_F16  ? PEER_F16
           : type == LK_BF16 ? PEER_BF16
           : type == LK_I8   ? PEER_I8
           : type == LK_I32  ? PEER_I32
                             : PEER_OTHER;
}

peer_problem peer_problem_of(const job *call, peer_operation kind, int64_t batch, int64_t rows,
                             int64_t columns, int64_t depth)
{
    const int64_t sizes[] = {batch, rows, columns, depth};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (sizes[i] == 0 || sizes[i] > INT_MAX)
            return (peer_problem){.operation = PEER_NONE};
    return (peer_problem){.operation = kind,
                          .type = peer_type_of(call->inputs[0].type),
                          .out_type = peer_type_of(call->output.type),
                          .batch = (int)batch,
                          .rows = (int)rows,
                          .columns = (int)columns,
                          .depth = (int)depth};
}
