/* lanekit run: one operation on the user's files. */
#include "cli/commands.h"
#include "cli/job.h"
#include "cli/npy.h"
#include "cli/npy_header.h"
#include "cli/output.h"

#include <string.h>

static bool is_stored_as(lk_type type, lk_type stored)
{
    return strcmp(npy_code_of(type), npy_code_of(stored)) == 0;
}

static outcome load_input(job *call, int index)
{
    const char *path = call->options->words[2 + index];
    tensor *input = &call->inputs[index];
    lk_type held = LK_TYPE_OTHER, wanted = LK_TYPE_OTHER;
    STEP(read_input_type(call, &from_option, index, &held));
    STEP(read_input_type(call, &dtype_option, index, &wanted));
    STEP(read_npy(path, held, input));
    /* Weights may be floats of their own beside rows that travel as bits. */
    if (index > 0 && LKI_IS_FLOAT(input->type) && !is_stored_as(held, input->type))
        held = LK_TYPE_OTHER;
    if (held && !is_stored_as(held, input->type))
        return REFUSE("%s: holds %s, and --from %s means NumPy's '%s'", path,
                      lk_type_name(input->type), lk_type_name(held), npy_code_of(held));
    if (!held && wanted && wanted != input->type && is_stored_as(wanted, input->type))
        return REFUSE(
            "%s: holds %s; add --from %s if those are its bits, or --from %s if they are numbers",
            path, lk_type_name(input->type), lk_type_name(wanted), lk_type_name(input->type));
    input->type = held ? held : input->type;
    return wanted ? convert_tensor(input, wanted) : DONE;
}

static outcome run(job *call)
{
    const options *given = call->options;
    STEP(find_operation(given->words[1], &call->operation));
    const operation *op = call->operation;
    STEP(allow_only(given, OPTIONS(DEVICE_OPTIONS, &output_option, &dtype_option, &from_option),
                    op->options, op->name));
    const char *path = value_of(given, &output_option);
    if (given->word_count - 2 != op->input_count || !path)
        return REFUSE("%s takes %d input file%s and -o: lanekit run %s %.*s -o OUT.npy", op->name,
                      op->input_count, op->input_count == 1 ? "" : "s", op->name,
                      (int)strcspn(op->usage, "\t"), op->usage);
    STEP(check_output(path));
    STEP(open_device(given, &call->device));
    for (int i = 0; i < op->input_count; i++)
        STEP(load_input(call, i));
    lk_type held = LK_TYPE_OTHER;
    STEP(read_input_type(call, &from_option, 0, &held));
    for (int i = 0; i < MAX_OPTIONAL_INPUTS; i++)
        if (optional_input(call, i))
            STEP(read_npy(optional_input(call, i), held, &call->inputs[op->input_count + i]));
    STEP(plan_job(call));
    STEP(place_on_device(call, 0, 0));
    STEP(launch_job(call));
    STEP(fetch_output(call));
    return write_npy(path, &call->output);
}

outcome run_command(const options *given)
{
    job call = {.options = given};
    outcome result = run(&call);
    free_job(&call);
    close_device(given, call.device);
    return result;
}
