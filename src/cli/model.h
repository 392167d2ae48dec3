/* The options of the timing model, which bench and exec share. */
#ifndef CLI_MODEL_H
#define CLI_MODEL_H

#include "cli/options.h"

#include <lanekit/model.h>

#define MODEL_OPTIONS &model_option, &trace_option, &units_option, &chiplets_option, &clock_option

/* The arguments of lk_model_part. */
typedef struct modelled_part {
    int compute_units, chiplets, megahertz;
} modelled_part;

/* Refuses the model's options without --model, and with it those that are listed. */
outcome check_model_options(const options *given, const option *const *opposed);
outcome read_modelled_part(const options *given, modelled_part *part);
/* Does nothing without --model. */
outcome start_model(const options *given, lk_device *device);
void describe_modelled_part(const options *given, const lk_device_info *device, char *text,
                            size_t capacity);

#endif
