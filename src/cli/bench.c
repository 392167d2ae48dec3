/* lanekit bench: validates and then times an operation's instances, and its peers. */
#include "cli/bench/measure.h"
#include "cli/bench/modelled.h"
#include "cli/bench/results.h"
#include "cli/commands.h"
#include "cli/job.h"
#include "cli/model.h"
#include "cli/output.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const option *const bench_options[] = {DEVICE_OPTIONS,
                                              &shape_option,
                                              &dtype_option,
                                              &from_option,
                                              &instance_option,
                                              &peers_option,
                                              &list_option,
                                              &format_option,
                                              &output_option,
                                              &seconds_option,
                                              &cache_option,
                                              MODEL_OPTIONS,
                                              NULL};

enum { MOST_SECONDS = 3600, MOST_CACHE_MIB = 65536 };

typedef struct settings {
    result_format format; /* of the file if there is one, else of standard output */
    const char *path;
    float seconds, cache_mib;
} settings;

static outcome read_format(const options *given, settings *chosen)
{
    static const char *const names[] = {
        [AS_TABLE] = "table", [AS_CSV] = "csv", [AS_JSON_LINES] = "jsonl"};
    const char *named = value_of(given, &format_option);
    const char *suffix = chosen->path ? strrchr(chosen->path, '.') : NULL;
    const char *name = named ? named : suffix ? suffix + 1 : "table";
    for (result_format each = AS_TABLE; each <= AS_JSON_LINES; each++)
        if (strcasecmp(name, names[each]) == 0) {
            chosen->format = each;
            return DONE;
        }
    return named ? REFUSE("--format: '%s' is not table, csv or jsonl", named) : DONE;
}

static outcome read_settings(const options *given, settings *chosen)
{
    *chosen = (settings){.path = value_of(given, &output_option), .seconds = 0.5F};
    STEP(read_format(given, chosen));
    STEP(read_float(given, &seconds_option, &chosen->seconds));
    STEP(read_float(given, &cache_option, &chosen->cache_mib));
    if (chosen->seconds < 0 || chosen->seconds > MOST_SECONDS)
        return REFUSE("--seconds: %g is not from 0 to %d", chosen->seconds, MOST_SECONDS);
    if (chosen->cache_mib < 0 || chosen->cache_mib > MOST_CACHE_MIB)
        return REFUSE("--cache: %g is not from 0 to %d MiB", chosen->cache_mib, MOST_CACHE_MIB);
    return chosen->path ? check_output(chosen->path) : DONE;
}

static void add_up_profile(lk_device *device, contender *who)
{
    lk_profile_line *total = &who->counts;
    const lk_profile_line *line;
    for (int i = 0; (line = lk_profile_at(device, i)); i++) {
        who->kernel = who->kernel ? who->kernel : line->kernel;
        total->shared_instructions += line->shared_instructions;
        total->bank_conflicts += line->bank_conflicts;
        total->global_instructions += line->global_instructions;
        total->useful_bytes += line->useful_bytes;
        total->touched_bytes += line->touched_bytes;
        total->barriers += line->barriers;
        total->matrix_instructions += line->matrix_instructions;
    }
}

/* Each contender's only sample is the launch that validates it, until it is timed in earnest. */
static outcome validate_all(contest *all, expectation wanted, bool print_profiles)
{
    lk_device *device = all->call.device;
    bool profiled = value_of(all->call.options, &profile_option);
    for (contender *who = all->contenders; who < all->contenders + all->count; who++) {
        double seconds = 0;
        if (profiled)
            CALL(lk_emulator_profile(device, true));
        STEP(validate_contender(all, who, wanted, &seconds));
        who->times.launches = 1;
        add_sample(&who->times, seconds);
        if (profiled)
            add_up_profile(device, who);
        if (profiled && print_profiles)
            print_profile(device);
    }
    if (profiled && print_profiles)
        putchar('\n');
    return DONE;
}

static outcome run_contest(contest *all, const settings *chosen)
{
    job *call = &all->call;
    expectation wanted;
    STEP(fill_inputs(call));
    STEP(prepare_contest(all));
    STEP(work_out_expectation(call, &wanted));
    outcome result = validate_all(all, wanted, chosen->path || chosen->format == AS_TABLE);
    free_expectation(wanted);
    STEP(result);

    /* Under the checker, one launch shows all that there is to find or count. */
    const char *checking = getenv("LANEKIT_CHECK");
    if (checking && strtol(checking, NULL, 10))
        return rotate_contest(all, 0);
    for (int i = 0; i < all->count; i++)
        all->contenders[i].times = (samples){0};
    STEP(rotate_contest(all, value_of(call->options, &cache_option)
                                 ? (size_t)(chosen->cache_mib * 0x1p20)
                                 : cache_bytes_of(lk_device_describe(call->device))));
    return time_contenders(all, chosen->seconds);
}

static void write_as(FILE *to, const contest *all, result_format format)
{
    if (format == AS_TABLE)
        write_table(to, all);
    else
        write_rows(to, all, format);
}

static outcome write_results(const contest *all, const settings *chosen)
{
    write_as(stdout, all, chosen->path ? AS_TABLE : chosen->format);
    if (!chosen->path)
        return DONE;
    output out;
    STEP(open_output(chosen->path, &out));
    write_as(out.file, all, chosen->format);
    return close_output(&out);
}

static outcome bench(contest *all)
{
    job *call = &all->call;
    const options *given = call->options;
    settings chosen;
    STEP(find_operation(given->words[1], &call->operation));
    STEP(allow_only(given, bench_options, call->operation->options, call->operation->name));
    if (given->word_count > 2)
        return REFUSE(
            "bench takes one operation, and sizes as in --shape 2,3; '%s' is one word too many",
            given->words[2]);
    STEP(read_settings(given, &chosen));
    STEP(check_model_options(
        given, OPTIONS(&check_option, &profile_option, &seconds_option, &cache_option)));
    STEP(open_device(given, &call->device));
    if (!runs_on(call->operation, call->device))
        return REFUSE("operation %s needs clusters, as on sm_90", call->operation->name);
    STEP(start_model(given, call->device));
    STEP(plan_shape(call));
    STEP(enter_contenders(all));
    bool runs = !value_of(given, &list_option);
    if (runs)
        STEP(is_modelled(all) ? model_contest(all) : run_contest(all, &chosen));
    STEP(write_results(all, &chosen));
    if (runs && is_modelled(all))
        STEP(explain_first_contender(all, chosen.path || chosen.format == AS_TABLE));
    for (int i = 0; i < all->count; i++)
        if (all->contenders[i].standing == INVALID || all->contenders[i].standing == FAILED)
            return WRONG;
    return DONE;
}

outcome bench_command(const options *given)
{
    contest all = {.call.options = given};
    outcome result = bench(&all);
    free_contest(&all);
    lk_device_close(all.call.device);
    return result;
}
