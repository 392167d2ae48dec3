/* Settings and measurements of an emu: or sim: device. On a GPU these calls fail as unsupported. */
#ifndef LANEKIT_EMULATOR_H
#define LANEKIT_EMULATOR_H

#include <lanekit/runtime.h>

LKI_BEGIN_C

/* As LANEKIT_CHECK=1. A launch with a finding reports it on standard error, and returns
 * LK_ERROR_KERNEL. Memory that was allocated before this call counts as written. */
LK_API lk_status lk_emulator_check(lk_device *device, bool on);
/* As LANEKIT_SEED. Any seed but zero runs blocks and waves in a shuffled, repeatable order. */
LK_API lk_status lk_emulator_seed(lk_device *device, uint64_t seed);
/* As LANEKIT_THREADS: the most host threads that a launch uses. Zero means one per core. */
LK_API lk_status lk_emulator_threads(lk_device *device, int threads);

/* Counts for one source line of one kernel. An instruction is one wave's. The library owns each of
 * these, and may add members at the end. */
typedef struct lk_profile_line {
    const char *kernel;
    const char *location; /* "file:line" */
    uint64_t shared_instructions;
    uint64_t bank_conflicts; /* LDS cycles beyond those of a conflict-free access */
    uint64_t global_instructions;
    uint64_t useful_bytes;  /* distinct bytes that each instruction asked for */
    uint64_t touched_bytes; /* the bytes of the cache lines that hold them */
    uint64_t barriers;
    uint64_t matrix_instructions;
} lk_profile_line;

/* Turning it on clears the counts. A profiled launch is also checked. Only emu: devices profile. */
LK_API lk_status lk_emulator_profile(lk_device *device, bool on);
/* Lines in the order that they first ran, then NULL. Valid until the counts are cleared. */
LK_API const lk_profile_line *lk_profile_at(lk_device *device, int index);

/* The most memory that the checker's records of accesses took in the latest checked launch. */
LK_API lk_status lk_emulator_shadow_bytes(lk_device *device, size_t *bytes);

LKI_END_C

#endif
