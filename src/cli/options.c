#include "cli/options.h"

#include <lanekit/convert.h>

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Not getopt_long, whose abbreviations would break with each new option. */
static const struct {
    const char *name, *letter;
    bool takes_value;
} table[OPTION_COUNT] = {
    [OPTION_HELP] = {"--help", "-h", false},
    [OPTION_DEVICE] = {"--device", NULL, true},
    [OPTION_CHECK] = {"--check", NULL, false},
    [OPTION_PROFILE] = {"--profile", NULL, false},
    [OPTION_OUTPUT] = {"--output", "-o", true},
    [OPTION_DTYPE] = {"--dtype", NULL, true},
    [OPTION_FROM] = {"--from", NULL, true},
    [OPTION_SHAPE] = {"--shape", NULL, true},
    [OPTION_OUT_DTYPE] = {"--out-dtype", NULL, true},
    [OPTION_TRANSPOSE_B] = {"--transpose-b", NULL, false},
    [OPTION_TO] = {"--to", NULL, true},
    [OPTION_OP] = {"--op", NULL, true},
    [OPTION_AXES] = {"--axes", NULL, true},
    [OPTION_INSTANCE] = {"--instance", NULL, true},
    [OPTION_TRANSPOSE_A] = {"--transpose-a", NULL, false},
    [OPTION_ALPHA] = {"--alpha", NULL, true},
    [OPTION_BETA] = {"--beta", NULL, true},
    [OPTION_ADDEND] = {"--addend", NULL, true},
    [OPTION_BIAS] = {"--bias", NULL, true},
    [OPTION_ACTIVATION] = {"--activation", NULL, true},
    [OPTION_SCALE_A] = {"--scale-a", NULL, true},
    [OPTION_SCALE_B] = {"--scale-b", NULL, true},
    [OPTION_SPLIT_K] = {"--split-k", NULL, true},
    [OPTION_SHAPE_B] = {"--shape-b", NULL, true},
    [OPTION_EPS] = {"--eps", NULL, true},
    [OPTION_CAUSAL] = {"--causal", NULL, false},
    [OPTION_Q_LENGTHS] = {"--q-lengths", NULL, true},
    [OPTION_KV_LENGTHS] = {"--kv-lengths", NULL, true},
    [OPTION_STRIDE] = {"--stride", NULL, true},
    [OPTION_PADDING] = {"--padding", NULL, true},
    [OPTION_DILATION] = {"--dilation", NULL, true},
    [OPTION_PEERS] = {"--peers", NULL, false},
    [OPTION_LIST] = {"--list", NULL, false},
    [OPTION_FORMAT] = {"--format", NULL, true},
    [OPTION_SECONDS] = {"--seconds", NULL, true},
    [OPTION_CACHE] = {"--cache", NULL, true},
};

static int find_option(const char *argument, size_t length)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        if ((strlen(table[i].name) == length && strncmp(argument, table[i].name, length) == 0) ||
            (table[i].letter && strcmp(argument, table[i].letter) == 0))
            return i;
    return -1;
}

outcome parse_options(int count, char *const *arguments, options *parsed)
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
        int which = find_option(argument, length);
        if (which < 0)
            return REFUSE("unknown option %.*s; see lanekit --help", (int)length, argument);
        const char *value = argument[length] ? argument + length + 1 : NULL;
        if (!table[which].takes_value && value)
            return REFUSE("%s takes no value", table[which].name);
        if (table[which].takes_value && !value && i + 1 < count)
            value = arguments[++i];
        if (table[which].takes_value && (!value || !*value))
            return REFUSE("%s needs a value", table[which].name);
        parsed->values[which] = value ? value : "";
    }
    return DONE;
}

outcome allow_only(const options *given, uint64_t allowed, const char *command)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        if (given->values[i] && !(allowed & BIT(i)))
            return REFUSE("%s does not take %s", command, table[i].name);
    return DONE;
}

const char *option_name(option_id which)
{
    return table[which].name;
}

outcome type_option(const options *given, option_id which, lk_type *type)
{
    const char *text = given->values[which];
    if (text && (lk_type_parse(text, type) != LK_OK || !LKI_IS_SCALAR(*type)))
        return REFUSE("%s: '%s' is not one of f64, f32, f16, bf16, e4m3, e5m2, e4m3fnuz, e5m2fnuz, "
                      "i8 to i64 and u8 to u64",
                      table[which].name, text);
    return DONE;
}

outcome float_option(const options *given, option_id which, float *number)
{
    const char *text = given->values[which];
    if (!text)
        return DONE;
    char *end;
    *number = strtof(text, &end);
    if (end == text || end[strspn(end, " ")] || !isfinite(*number))
        return REFUSE("%s: '%s' is not a number that f32 holds, such as 0.5 or 1e-6",
                      table[which].name, text);
    return DONE;
}

outcome list_option(const options *given, option_id which, shape *list)
{
    const char *text = given->values[which];
    if (!text)
        return DONE;
    list->rank = 0;
    for (const char *at = text + strspn(text, " (["); at[strspn(at, " )]")];) {
        char *end;
        errno = 0;
        int64_t number = strtoll(at, &end, 10);
        if (end == at || errno || list->rank == MAX_RANK)
            return REFUSE("%s: '%s' is not a list of up to %d whole numbers, such as 2,3",
                          table[which].name, text, MAX_RANK);
        list->sizes[list->rank++] = number;
        at = end + strspn(end, " ");
        at += *at && strchr(",xX", *at);
    }
    return DONE;
}
