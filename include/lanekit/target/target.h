/* Picks the target layer. Both vendors define the same lki_ functions on top of single
 * instructions, which are the hardware's or, in the emulator, a model of each. */
#ifndef LANEKIT_TARGET_TARGET_H
#define LANEKIT_TARGET_TARGET_H

#include <lanekit/target/compiler.h>

#if !LK_FAMILY && LKI_ON_GPU
#error "lanekit does not know this GPU: add its row to lanekit/target/targets.h"
#elif !LK_FAMILY
#error "device code is built by lanekit_add_kernels, by nvcc, or as HIP"
#endif

#if LK_IS_NVIDIA
#include <lanekit/target/nvidia/fragment.h>
#include <lanekit/target/nvidia/lanes.h>
#include <lanekit/target/nvidia/memory.h>
#else
#include <lanekit/target/amd/fragment.h>
#include <lanekit/target/amd/lanes.h>
#include <lanekit/target/amd/memory.h>
#endif

#ifdef LKI_EMULATE
#define LKI_WHEN_EMULATED(call) call
#else
#define LKI_WHEN_EMULATED(call) ((void)0)
#define LKI_WHEN_CHECKED(call) ((void)0)
#endif

#endif
