/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/tensor.h"

typedef enum option_id {
    OPTION_HELP,
    OPTION_DEVICE,
    OPTION_CHECK,
    OPTION_PROFILE,
    OPTION_OUTPUT,
    OPTION_DTYPE,
    OPTION_FROM,
    OPTION_SHAPE,
    OPTION_OUT_DTYPE,
    OPTION_TRANSPOSE_B,
    OPTION_TO,
    OPTION_OP,
    OPTION_AXES,
    OPTION_INSTANCE,
    OPTION_TRANSPOSE_A,
    OPTION_ALPHA,
    OPTION_BETA,
    OPTION_ADDEND,
    OPTION_BIAS,
    OPTION_ACTIVATION,
    OPTION_SCALE_A,
    OPTION_SCALE_B,
    OPTION_SPLIT_K,
    OPTION_SHAPE_B,
    OPTION_EPS,
    OPTION_CAUSAL,
    OPTION_Q_LENGTHS,
    OPTION_KV_LENGTHS,
    OPTION_STRIDE,
    OPTION_PADDING,
    OPTION_DILATION,
    OPTION_PEERS,
    OPTION_LIST,
    OPTION_FORMAT,
    OPTION_SECONDS,
    OPTION_CACHE,
    OPTION_COUNT,
} option_id;

#define BIT(option) (UINT64_C(1) << (option))

enum { MAX_WORDS = 64 };

typedef struct options {
    const char *values[OPTION_COUNT]; /* NULL if absent; "" for a flag */
    const char *words[MAX_WORDS];     /* what is not an option */
    int word_count;
} options;

outcome parse_options(int count, char *const *arguments, options *parsed);
/* Refuses any option outside the mask. */
outcome allow_only(const options *given, uint64_t allowed, const char *command);

const char *option_name(option_id which);

/* Each leaves its result alone if the option is absent. */
outcome type_option(const options *given, option_id which, lk_type *type);
outcome float_option(const options *given, option_id which, float *number);
/* Whole numbers, with commas, 'x' or spaces between them. */
outcome list_option(const options *given, option_id which, shape *list);

#endif
