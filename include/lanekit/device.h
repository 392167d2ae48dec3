/* This header includes everything that a kernel needs. */
#ifndef LANEKIT_DEVICE_H
#define LANEKIT_DEVICE_H

#include <lanekit/access.h>
#include <lanekit/activation.h>
#include <lanekit/async.h>
#include <lanekit/atomic.h>
#include <lanekit/buffer.h>
#include <lanekit/cluster.h>
#include <lanekit/convert.h>
#include <lanekit/cursor.h>
#include <lanekit/debug.h>
#include <lanekit/dispatch.h>
#include <lanekit/index.h>
#include <lanekit/kernel.h>
#include <lanekit/layout.h>
#include <lanekit/limits.h>
#include <lanekit/math.h>
#include <lanekit/matrix.h>
#include <lanekit/mx.h>
#include <lanekit/mx_tile.h>
#include <lanekit/pointer.h>
#include <lanekit/reduce.h>
#include <lanekit/schedule.h>
#include <lanekit/shared.h>
#include <lanekit/stage.h>
#include <lanekit/static_buffer.h>
#include <lanekit/strip.h>
#include <lanekit/sums.h>
#include <lanekit/tensor_copy.h>
#include <lanekit/tile_copy.h>
#include <lanekit/transposed_operand.h>
#include <lanekit/wave.h>
#include <lanekit/wave_tile.h>

#endif
