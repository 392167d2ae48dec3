/* AMD's single instructions, real or modelled. */
#ifndef LANEKIT_TARGET_AMD_INSTRUCTIONS_H
#define LANEKIT_TARGET_AMD_INSTRUCTIONS_H

#ifdef LKI_EMULATE
#include <lanekit/target/amd/models.h>
#include <lanekit/target/emu/matrix.h>
#else
#include <lanekit/target/amd/builtins.h>
#include <lanekit/target/amd/builtins_atomic.h>
#include <lanekit/target/amd/builtins_memory.h>
#if LK_HAS_MATRIX_CORES
#include <lanekit/target/amd/builtins_matrix.h>
#else
#include <lanekit/target/amd/builtins_dot.h>
#endif
#endif

#endif
