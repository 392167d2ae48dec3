/* This header includes everything that host code needs. */
#ifndef LANEKIT_LANEKIT_H
#define LANEKIT_LANEKIT_H

#include <lanekit/alignment.h>
#include <lanekit/convert.h>
#include <lanekit/cursor.h>
#include <lanekit/dispatch.h>
#include <lanekit/drawing.h>
#include <lanekit/emulator.h>
#include <lanekit/index.h>
#include <lanekit/layout.h>
#include <lanekit/limits.h>
#include <lanekit/math.h>
#include <lanekit/model.h>
#include <lanekit/module.h>
#include <lanekit/mx.h>
#include <lanekit/ops.h>
#include <lanekit/runtime.h>
#include <lanekit/space.h>
#include <lanekit/static_buffer.h>
#include <lanekit/status.h>
#include <lanekit/tensor_map.h>
#include <lanekit/tuning.h>
#include <lanekit/types.h>

#endif
