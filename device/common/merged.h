#ifndef DEVICE_MERGED_H
#define DEVICE_MERGED_H

#include "common/merged_axes.h"

#include <lanekit/device.h>

/* The offset of the element that comes `index`-th, in row-major order. */
LK_DEVICE int64_t merged_offset(merged_axes axes, lk_strides strides, int index)
{
    lk_index lengths;
    LK_STATIC_FOR (i, LK_MAX_RANK)
        lengths.at[i] = (int)axes.lengths[i].value;
    lk_layout layout = lk_layout_strided(LK_MAX_RANK, lengths, strides);
    LK_STATIC_FOR (i, LK_MAX_RANK - 1)
        layout = lk_layout_merge_by(layout, 0, axes.lengths[i + 1]);
    return lk_layout_at(layout, LK_INDEX(index)).offset;
}

#endif
