/* Settings and measurements of an emu: or sim: device. On a GPU these calls fail as unsupported. */
#ifndef LANEKIT_EMULATOR_H
#define LANEKIT_EMULATOR_H

#include <lanekit/runtime.h>

LKI_BEGIN_C

/* Switches checking on or off, as LANEKIT_CHECK does. A launch in which the checker finds a bug
 * reports it on standard error, and returns LK_ERROR_KERNEL. Memory that was allocated before this
 * call counts as written. */
LK_API lk_status lk_emulator_check(lk_device *device, bool on);
/* Sets the seed, as LANEKIT_SEED does. Any seed but zero runs blocks and waves in a shuffled,
 * repeatable order. */
LK_API lk_status lk_emulator_seed(lk_device *device, uint64_t seed);
/* Limits the host threads that a launch uses, as LANEKIT_THREADS does. Zero means one per core. */
LK_API lk_status lk_emulator_threads(lk_device *device, int threads);

/* Holds the counts for one source line of one kernel. An instruction counts once per wave. The
 * library owns this struct, and may add members at its end. */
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

/* Switches profiling on, which clears the counts, or off. A profiled launch is also checked. Only
 * emu: devices can profile. */
LK_API lk_status lk_emulator_profile(lk_device *device, bool on);
/* Returns the counts of one line, or NULL past the last. Lines come in the order in which they
 * first ran, and stay valid until the counts are cleared. */
LK_API const lk_profile_line *lk_profile_at(lk_device *device, int index);

/* Gets the peak size of the checker's shadow memory, in which it records accesses, during the
 * latest checked launch. */
LK_API lk_status lk_emulator_shadow_bytes(lk_device *device, size_t *bytes);

LKI_END_C

#endif
