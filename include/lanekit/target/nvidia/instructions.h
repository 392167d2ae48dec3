/* NVIDIA's single PTX instructions, real or modelled. */
#ifndef LANEKIT_TARGET_NVIDIA_INSTRUCTIONS_H
#define LANEKIT_TARGET_NVIDIA_INSTRUCTIONS_H

#ifdef LKI_EMULATE
#include <lanekit/target/emu/matrix.h>
#include <lanekit/target/nvidia/models.h>
#else
#include <lanekit/target/nvidia/ptx.h>
#include <lanekit/target/nvidia/ptx_atomic.h>
#include <lanekit/target/nvidia/ptx_matrix.h>
#include <lanekit/target/nvidia/ptx_memory.h>
#endif

#endif
