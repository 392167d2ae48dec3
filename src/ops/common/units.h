/* How many compute units an operation has to fill. */
#ifndef OPS_COMMON_UNITS_H
#define OPS_COMMON_UNITS_H

#include "runtime/backend.h"

/* The emulator has a number of its own, so that results do not depend on the host's cores. */
static inline int lki_compute_units(const lk_device *device)
{
    const lk_device_info *info = lk_device_describe(device);
    if (device->modelled_units)
        return device->modelled_units;
    return info->emulated || info->compute_units < 1 ? 8 : info->compute_units;
}

#endif
