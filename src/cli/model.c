#include "cli/model.h"

#include "cli/output.h"
#include "runtime/arch.h"

outcome check_model_options(const options *given, const option *const *opposed)
{
    bool models = value_of(given, &model_option);
    for (const option *const *each = OPTIONS(MODEL_OPTIONS, &no_run_option); !models && *each;
         each++)
        if (value_of(given, *each))
            return REFUSE("%s needs --model", (*each)->name);
    for (; models && *opposed; opposed++)
        if (value_of(given, *opposed))
            return REFUSE("%s does not go with --model", (*opposed)->name);
    const char *trace = value_of(given, &trace_option);
    return trace ? check_output(trace) : DONE;
}

static outcome read_count(const options *given, const option *which, int *count)
{
    shape list = {0};
    STEP(read_numbers(given, which, &list));
    *count = (int)list.sizes[0];
    if (value_of(given, which) && (list.rank != 1 || *count < 1 || *count != list.sizes[0]))
        return REFUSE("%s: '%s' is not one positive number", which->name, value_of(given, which));
    return DONE;
}

outcome read_modelled_part(const options *given, modelled_part *part)
{
    STEP(read_count(given, &units_option, &part->compute_units));
    STEP(read_count(given, &chiplets_option, &part->chiplets));
    return read_count(given, &clock_option, &part->megahertz);
}

outcome start_model(const options *given, lk_device *device)
{
    modelled_part part;
    if (!value_of(given, &model_option))
        return DONE;
    STEP(read_modelled_part(given, &part));
    CALL(lk_model_launches(device, LK_MODEL_ONLY));
    return outcome_of(lk_model_part(device, part.compute_units, part.chiplets, part.megahertz));
}

void describe_modelled_part(const options *given, const lk_device_info *device, char *text,
                            size_t capacity)
{
    const lki_arch *arch = lki_arch_named(device->arch);
    modelled_part part = {0};
    char chiplets[32] = "", clock[32] = "";
    read_modelled_part(given, &part);
    if (part.chiplets)
        snprintf(chiplets, sizeof chiplets, " on %d chiplets", part.chiplets);
    if (part.megahertz)
        snprintf(clock, sizeof clock, " at %d MHz", part.megahertz);
    snprintf(text, capacity, "modelled %s with %d CUs%s%s", arch->product,
             part.compute_units ? part.compute_units : arch->compute_units, chiplets, clock);
}
