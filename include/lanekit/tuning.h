/* A tuning file names the best GEMM instance and split of K for some shapes, on one kind of device.
 * `lanekit tune` writes such files, and docs/sweeps.md gives their format.
 *
 * A device follows the file that $LANEKIT_TUNING names, unless lk_tuning_load has been called for
 * it. The device's first GEMM reads that file, and every GEMM fails until it has been read
 * successfully. The library makes its own choice for a shape that is near no entry, or that its
 * entry's instance cannot run. */
#ifndef LANEKIT_TUNING_H
#define LANEKIT_TUNING_H

#include <lanekit/runtime.h>

LKI_BEGIN_C

/* Replaces the device's tuning with the file's, or with none for a NULL path. A file that is
 * damaged, is for another device, or names an unknown instance fails, and changes nothing. */
LK_API lk_status lk_tuning_load(lk_device *device, const char *path);

LKI_END_C

#endif
