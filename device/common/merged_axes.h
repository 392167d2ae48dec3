/* The axes that merged.h walks, as the host passes them. */
#ifndef DEVICE_COMMON_MERGED_AXES_H
#define DEVICE_COMMON_MERGED_AXES_H

#include "common/block.h"

/* Up to six axes, walked as one. The outer ones that are not needed have length 1. */
typedef struct merged_axes {
    lk_divisor lengths[LK_MAX_RANK];
} merged_axes;

#endif
