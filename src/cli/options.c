#include "cli/options.h"

#include <lanekit/convert.h>

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const option help_option = {.name = "--help", .letter = "-h"};
const option version_option = {.name = "--version"};
const option device_option = {.name = "--device", .takes_value = true};
const option check_option = {.name = "--check"};
const option profile_option = {.name = "--profile"};
const option output_option = {.name = "--output", .takes_value = true, .letter = "-o"};
const option dtype_option = {.name = "--dtype", .takes_value = true};
const option from_option = {.name = "--from", .takes_value = true};
const option shape_option = {.name = "--shape", .takes_value = true};
const option instance_option = {.name = "--instance", .takes_value = true};
const option peers_option = {.name = "--peers"};
const option list_option = {.name = "--list"};
const option format_option = {.name = "--format", .takes_value = true};
const option seconds_option = {.name = "--seconds", .takes_value = true};
const option cache_option = {.name = "--cache", .takes_value = true};
const option model_option = {.name = "--model"};
const option no_run_option = {.name = "--no-run"};
const option units_option = {.name = "--compute-units", .takes_value = true};
const option chiplets_option = {.name = "--chiplets", .takes_value = true};
const option clock_option = {.name = "--mhz", .takes_value = true};
const option trace_option = {.name = "--trace", .takes_value = true};
const option *const command_options[] = {&help_option,     &version_option,
                                         &device_option,   &check_option,
                                         &profile_option,  &output_option,
                                         &dtype_option,    &from_option,
                                         &shape_option,    &instance_option,
                                         &peers_option,    &list_option,
                                         &format_option,   &seconds_option,
                                         &cache_option,    &model_option,
                                         &no_run_option,   &units_option,
                                         &chiplets_option, &clock_option,
                                         &trace_option,    NULL};

/* Not getopt_long, whose abbreviations would break with each new option. */
const option *find_option_in(const option *const *list, const char *argument, size_t length)
{
    for (; list && *list; list++)
        if ((strlen((*list)->name) == length && strncmp(argument, (*list)->name, length) == 0) ||
            ((*list)->letter && strcmp(argument, (*list)->letter) == 0))
            return *list;
    return NULL;
}

bool is_listed(const option *const *list, const option *which)
{
    return find_option_in(list, which->name, strlen(which->name)) != NULL;
}

static int place_of(const options *given, const option *which)
{
    int place = 0;
    while (place < given->count && strcmp(given->given[place].which->name, which->name) != 0)
        place++;
    return place;
}

const char *value_of(const options *given, const option *which)
{
    int place = place_of(given, which);
    return place < given->count ? given->given[place].value : NULL;
}

/* The last of an option's values counts. */
static outcome set_value(options *parsed, const option *which, const char *value)
{
    int place = place_of(parsed, which);
    if (place == MAX_OPTIONS)
        return REFUSE("over %d options", MAX_OPTIONS);
    parsed->given[place].which = which;
    parsed->given[place].value = value;
    parsed->count += place == parsed->count;
    return DONE;
}

outcome parse_options_with(option_finder *find, int count, char *const *arguments, options *parsed)
{
    *parsed = (options){0};
    bool only_words = false;
    for (int i = 0; i < count; i++) {
        const char *argument = arguments[i];
        if (only_words || argument[0] != '-' || !argument[1]) {
            if (parsed->word_count == MAX_WORDS)
                return REFUSE("over %d arguments", MAX_WORDS);
            parsed->words[parsed->word_count++] = argument;
            continue;
        }
        only_words = strcmp(argument, "--") == 0;
        if (only_words)
            continue;
        size_t length = strcspn(argument, "=");
        const option *which = find(argument, length);
        if (!which)
            return REFUSE("unknown option %.*s; see lanekit --help", (int)length, argument);
        const char *value = argument[length] ? argument + length + 1 : NULL;
        if (!which->takes_value && value)
            return REFUSE("%s takes no value", which->name);
        if (which->takes_value && !value && i + 1 < count)
            value = arguments[++i];
        if (which->takes_value && (!value || !*value))
            return REFUSE("%s needs a value", which->name);
        STEP(set_value(parsed, which, value ? value : ""));
    }
    return DONE;
}

outcome allow_only(const options *given, const option *const *list, const option *const *other,
                   const char *command)
{
    for (int i = 0; i < given->count; i++) {
        const option *which = given->given[i].which;
        if (!is_listed(list, which) && !is_listed(other, which))
            return REFUSE("%s does not take %s", command, which->name);
    }
    return DONE;
}

outcome parse_type(const option *which, const char *text, lk_type *type)
{
    if (lk_type_parse(text, type) != LK_OK || !LKI_IS_SCALAR(*type))
        return REFUSE("%s: '%s' is not one of f64, f32, f16, bf16, e4m3, e5m2, e4m3fnuz, e5m2fnuz, "
                      "i8 to i64 and u8 to u64",
                      which->name, text);
    return DONE;
}

outcome read_type(const options *given, const option *which, lk_type *type)
{
    const char *text = value_of(given, which);
    return text ? parse_type(which, text, type) : DONE;
}

outcome read_double(const options *given, const option *which, double *number)
{
    const char *text = value_of(given, which);
    if (!text)
        return DONE;
    char *end;
    *number = strtod(text, &end);
    if (end == text || end[strspn(end, " ")] || !isfinite(*number))
        return REFUSE("%s: '%s' is not a number that f64 holds, such as 0.5 or 1e-6", which->name,
                      text);
    return DONE;
}

outcome read_float(const options *given, const option *which, float *number)
{
    const char *text = value_of(given, which);
    if (!text)
        return DONE;
    char *end;
    *number = strtof(text, &end);
    if (end == text || end[strspn(end, " ")] || !isfinite(*number))
        return REFUSE("%s: '%s' is not a number that f32 holds, such as 0.5 or 1e-6", which->name,
                      text);
    return DONE;
}

outcome read_numbers(const options *given, const option *which, shape *list)
{
    const char *text = value_of(given, which);
    if (!text)
        return DONE;
    list->rank = 0;
    for (const char *at = text + strspn(text, " (["); at[strspn(at, " )]")];) {
        char *end;
        errno = 0;
        int64_t number = strtoll(at, &end, 10);
        if (end == at || errno || list->rank == MAX_RANK)
            return REFUSE("%s: '%s' is not a list of up to %d whole numbers, such as 2,3",
                          which->name, text, MAX_RANK);
        list->sizes[list->rank++] = number;
        at = end + strspn(end, " ");
        at += *at && strchr(",xX", *at);
    }
    return DONE;
}
