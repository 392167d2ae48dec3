/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/tensor.h"

/* Operations that have an option of one name must agree on whether it takes a value. */
typedef struct option {
    const char *name, *letter;
    bool takes_value;
} option;

/* A list of options ends with NULL. */
#define OPTIONS(...) ((const option *const[]){__VA_ARGS__, NULL})

/* The commands' own. */
extern const option help_option, version_option, device_option, check_option, profile_option,
    output_option, dtype_option, from_option, shape_option, instance_option, peers_option,
    list_option, format_option, seconds_option, cache_option, model_option, no_run_option,
    units_option, chiplets_option, clock_option, trace_option;
extern const option *const command_options[];

enum { MAX_WORDS = 64, MAX_OPTIONS = 128 };

typedef struct options {
    struct {
        const option *which;
        const char *value;
    } given[MAX_OPTIONS];
    const char *words[MAX_WORDS]; /* what is not an option */
    int count, word_count;
} options;

/* Finds the option that an argument names, in its first `length` characters, or gives NULL. */
typedef const option *option_finder(const char *argument, size_t length);
const option *find_option_in(const option *const *list, const char *argument, size_t length);

outcome parse_options_with(option_finder *find, int count, char *const *arguments, options *parsed);
/* NULL if it is absent, and "" for a flag. */
const char *value_of(const options *given, const option *which);
bool is_listed(const option *const *list, const option *which);
/* Refuses any option that is in neither list. A list may be NULL. */
outcome allow_only(const options *given, const option *const *list, const option *const *other,
                   const char *command);

/* Each leaves its result alone if the option is absent. */
outcome read_type(const options *given, const option *which, lk_type *type);
outcome read_float(const options *given, const option *which, float *number);
outcome read_double(const options *given, const option *which, double *number);
/* Whole numbers, with commas, 'x' or spaces between them. */
outcome read_numbers(const options *given, const option *which, shape *list);

/* Takes the name of a scalar type, which is all or part of the option's value. */
outcome parse_type(const option *which, const char *text, lk_type *type);

#endif
