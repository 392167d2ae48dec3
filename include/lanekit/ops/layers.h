/* The small steps of a transformer's layer. Include <lanekit/ops.h> for them. */
#ifndef LANEKIT_OPS_LAYERS_H
#define LANEKIT_OPS_LAYERS_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

LKI_END_C

#endif
