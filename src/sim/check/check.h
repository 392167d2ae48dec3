/* What a wave tells the checker, and what that keeps for each wave. */
#ifndef SIM_CHECK_CHECK_H
#define SIM_CHECK_CHECK_H

#include "sim/memory/access.h"

struct step;

/* A memory instruction that no wait has covered yet. */
typedef struct in_flight {
    const instruction *issuer;
    uint64_t active;
    bool has_target;
    /* Kept only where a barrier does not wait for the access. Otherwise it has no lanes. */
    lane_places places;
} in_flight;

enum { DEEPEST_QUEUE = 64, HISTORY = 32, LONGEST_HAZARD = 20 };

typedef struct flight_queue {
    unsigned first, count;
    in_flight entries[DEEPEST_QUEUE];
} flight_queue;

typedef struct wave_check {
    registers unset;         /* a bit for each bit of the wave's registers */
    bool row_is_unset[ROWS]; /* false only if no bit of it is */

    uint8_t awaited[ROWS + SCALARS]; /* how many operations in flight write each register */
    unsigned awaited_count, loads_into_lds, plain_stores;
    uint64_t scalar_cache_clock; /* when the wave last emptied that cache */

    const instruction *history[HISTORY];
    unsigned executed, since_jump;
    uint64_t path; /* the last jumps, while they are recent enough to matter to a wait state */

    uint64_t access; /* the record of the running instruction's access, but for its thread */
    flight_queue queues[QUEUES];
} wave_check;

/* check.c */
void lki_start_checking(sim_wave *wave);
/* Everything that is checked of any instruction, before it runs. */
void lki_check_instruction(sim_wave *wave, const instruction *self);

/* waits.c */
void lki_check_awaited(sim_wave *wave, const instruction *self);
/* `places` may be NULL. */
void lki_issue(sim_wave *wave, queue_kind kind, const lane_places *places);
void lki_issue_access(sim_wave *wave, const lane_places *places);
void lki_check_wait(sim_wave *wave, const uint8_t counts[QUEUES]);
void lki_check_loads_into_lds(sim_wave *wave, const lane_places *places);
/* The block has passed a barrier, which did not wait for these. */
void lki_carry_over_barrier(sim_wave *wave);

/* wait_states.c. Returns whether nothing is missing between the wave's history and this. */
bool lki_check_wait_states(sim_wave *wave, const instruction *self);

/* unset.c */
void lki_follow_step(sim_wave *wave, const struct step *self, const row *const *in,
                     uint64_t enabled);
/* After a change to the unset bits of these registers, which may also be scalar or none. */
void lki_review_rows(sim_wave *wave, operand changed);
bool lki_has_unset_rows(const sim_wave *wave, operand rows);
void lki_clear_unset_rows(sim_wave *wave, operand rows, uint64_t lanes);
/* Copies a row, with its unset bits all zeros or all ones. */
void lki_choose_unset(uint32_t *to, const uint32_t *value, const uint32_t *unset, bool ones,
                      int lanes);
void lki_check_addresses(sim_wave *wave);
void lki_check_branch(sim_wave *wave, uint64_t tested, uint64_t unset);
void lki_check_exec(sim_wave *wave, const instruction *writer);

static inline uint64_t lki_unset_scalar(const sim_wave *wave, operand from)
{
    return is_register(from) ? read_scalar(&wave->check->unset, from) : 0;
}

/* unset_memory.c */
void lki_load_unset(sim_wave *wave, const memory_fields *how, const lane_places *places,
                    operand to);
void lki_store_unset(sim_wave *wave, const memory_fields *how, const lane_places *places,
                     operand from);
void lki_update_unset(sim_wave *wave, const lane_places *places);
void lki_load_unset_scalars(sim_wave *wave, const char *from, size_t bytes, size_t missing);
lk_status lki_check_download(lk_device *device, const void *from, size_t bytes);

/* accesses.c */
span lki_checked_allocation(sim_wave *wave, const char *address, size_t bytes, bool writes);
void lki_check_load(sim_wave *wave, const lane_places *places, operand to);
void lki_check_store(sim_wave *wave, const memory_fields *how, const lane_places *places,
                     operand from);
void lki_check_lane_store(sim_wave *wave, const lane_places *places, uint64_t lane,
                          const char *data);
void lki_check_atomics(sim_wave *wave, const lane_places *places);
/* Returns how many of the bytes there are to read. */
size_t lki_check_scalar_load(sim_wave *wave, const char *address, size_t bytes);
void lki_repeat_access(sim_wave *wave, const in_flight *pending);
/* The race checker's view of some global memory, or NULL for what no kernel can write. */
const struct region *lki_global_region(sim_wave *wave, const char *address, size_t bytes);

/* fences.c */
typedef enum cache_action { INVALIDATE, WRITE_BACK, INVALIDATE_SCALAR } cache_action;
void lki_check_cache_control(sim_wave *wave, cache_action action, lk_scope scope);
/* A wait has covered this store or write-back. */
void lki_note_completion(sim_wave *wave, const instruction *issuer);
/* The running instruction is an atomic, or may be one. */
void lki_order_accesses(sim_wave *wave, const lane_places *places, lki_atomic_op op,
                        lk_scope scope);

#endif
