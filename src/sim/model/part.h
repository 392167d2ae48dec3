/* The GPU that the model stands for, and how a kernel's blocks fit on it. */
#ifndef SIM_MODEL_PART_H
#define SIM_MODEL_PART_H

#include "sim/wave.h"

#include <lanekit/target/timing.h>

#define LKI_TIMING_MEMBER(name, ...) double name;
typedef struct timing {
    LKI_TIMING(LKI_TIMING_MEMBER)
} timing;

/* What lk_model_part was told. */
typedef struct part_choice {
    int compute_units, chiplets, megahertz;
} part_choice;

enum { MOST_SIMDS = 4, MOST_SIMD_WAVES = 16, MOST_CHIPLETS = 16, MOST_COMPUTE_UNITS = 1024 };

typedef struct gpu_part {
    const lki_arch *arch;
    timing timing;
    bool is_calibrated;
    int compute_units, chiplets;
    double megahertz; /* before the power limit lowers it */
    double last_cache_bytes;
} gpu_part;

gpu_part lki_part_of(const lki_arch *arch, part_choice chosen);

/* A unit is what shares a block: a compute unit or, in RDNA's WGP mode, two that are its halves. */
typedef struct occupancy {
    int units, halves, simds;
    int block_waves, blocks; /* that a unit holds at once; zero if not even one fits */
} occupancy;

occupancy lki_occupancy_of(const gpu_part *part, const sim_launch *launch);

#endif
