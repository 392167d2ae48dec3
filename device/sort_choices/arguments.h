/* What the host and the kernel of sort_choices agree on. */
#ifndef DEVICE_SORT_CHOICES_ARGUMENTS_H
#define DEVICE_SORT_CHOICES_ARGUMENTS_H

#include "common/block.h"

/* The grid has a block for each group, and a last one for the choices that are dropped. */
typedef struct sort_choices_arguments {
    int32_t *ends, *row_numbers, *places;
    const int32_t *choices;
    int count, groups;
    lk_divisor k;
} sort_choices_arguments;

#endif
