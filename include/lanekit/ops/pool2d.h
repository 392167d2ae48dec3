/* Pooling over images. Include <lanekit/ops.h> for it. */
#ifndef LANEKIT_OPS_POOL2D_H
#define LANEKIT_OPS_POOL2D_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

LKI_END_C

#endif
