/* Times the resident waves of one unit, as they replay a block's trace. */
#ifndef SIM_MODEL_UNIT_H
#define SIM_MODEL_UNIT_H

#include "sim/model/costs.h"
#include "sim/model/paths.h"
#include "sim/model/profile.h"

typedef struct replay {
    surroundings around;
    const sim_program *program;
    const cost *costs; /* by instruction */
    occupancy fit;
    int blocks; /* in all; `around` says how many run at once */
    bool omits_windows;
    unit_profile *profile; /* optional */
} replay;

typedef struct replay_result {
    double cycles;
    double busy[RESOURCES]; /* by weight */
} replay_result;

lk_status lki_replay(const replay *request, replay_result *result);

#endif
