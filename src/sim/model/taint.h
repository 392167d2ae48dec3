/* Follows the values that a wave has loaded from tensors. A slice holds the loads that might steer
 * a wave on some path through the code; this tells whether one has on the path that it took. */
#ifndef SIM_MODEL_TAINT_H
#define SIM_MODEL_TAINT_H

#include "sim/instruction.h"

#include <string.h>

typedef struct taint {
    bool is_anywhere;
    bool of_register[ROWS + SCALARS];
} taint;

static inline bool *taint_of(taint *known, operand which)
{
    return known->of_register + which.number + (which.kind == VECTOR ? 0 : ROWS);
}

static inline bool is_tainted(taint *known, operand which)
{
    return is_register(which) &&
           (which.is_indexed || memchr(taint_of(known, which), true, which.count));
}

/* Whether the instruction is a branch or an access that tainted values steer. */
static inline bool is_steered(taint *known, const instruction *which)
{
    bool found = false;
    if (!known->is_anywhere || !(which->traits & IS_ACCESS || which->flow != GOES_ON))
        return false;
    for (int i = 0; i < MAX_SOURCES; i++)
        found |= i != DATA && i != SECOND_DATA && is_tainted(known, which->from[i]);
    return found || is_tainted(known, registers_at(SCALAR, EXEC, 2));
}

/* For an instruction that is executed. `loads_taint` says whether what it reads from memory is. */
static inline void spread_taint(taint *known, const instruction *which, bool loads_taint,
                                bool has_all_lanes)
{
    if (!(known->is_anywhere |= loads_taint))
        return;
    bool found = loads_taint;
    for (int i = 0; i < MAX_SOURCES; i++)
        found |= is_tainted(known, which->from[i]);
    for (int i = 0; i < MAX_TARGETS; i++) {
        operand target = which->to[i];
        bool is_whole = target.kind != VECTOR || (has_all_lanes && target.halves == BOTH_HALVES &&
                                                  !(which->traits & (USES_DPP | WRITES_LANE)));
        if (is_register(target) && (found || is_whole))
            memset(taint_of(known, target), found, target.count);
    }
}

#endif
