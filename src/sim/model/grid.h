/* How long a grid's blocks are, and how they pack on the units. */
#ifndef SIM_MODEL_GRID_H
#define SIM_MODEL_GRID_H

#include "sim/model/part.h"
#include "sim/model/walk.h"

typedef struct grid_survey {
    uint64_t blocks;
    uint64_t typical; /* the block to trace */
    bool is_even;     /* the others are about as long */
    /* Lengths, as shares of the typical block's: the mean, and those of the grid's last blocks. */
    double mean;
    double *last;
    size_t last_count;
} grid_survey;

/* Its `last` is to be freed even after a failure. */
lk_status lki_survey_grid(walker *guide, occupancy fit, grid_survey *survey);

/* The cycles of a typical block that is alone on its unit, and beside as many as will run there. */
typedef struct block_times {
    double alone, crowded;
    int crowd;
} block_times;

/* The cycles until an uneven grid's last block ends. */
lk_status lki_pack_grid(const grid_survey *survey, int units, int chiplets, block_times times,
                        double *cycles);

#endif
