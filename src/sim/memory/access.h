/* Where the lanes of a memory instruction go, and the moves between there and the registers. */
#ifndef SIM_MEMORY_ACCESS_H
#define SIM_MEMORY_ACCESS_H

#include "sim/wave.h"

enum { WIDEST_ACCESS = 16 };

typedef struct lane_places {
    uint64_t lanes;              /* those that reach memory; the others load zero */
    uint64_t in_lds, in_scratch; /* the rest are in global memory */
    uint64_t cut_short;          /* by a buffer's range check, to `valid` bytes */
    char *at[MAX_LANES];
    uint8_t valid[MAX_LANES];
    int bytes;
} lane_places;

static inline size_t bytes_of_lane(const lane_places *places, uint64_t lane)
{
    return places->cut_short >> lane & 1 ? places->valid[lane] : (size_t)places->bytes;
}

static inline uint64_t global_lanes(const lane_places *places)
{
    return places->lanes & ~(places->in_lds | places->in_scratch);
}

/* Some bytes for each lane. */
typedef struct lane_bytes {
    char of[MAX_LANES][WIDEST_ACCESS];
    char *at[MAX_LANES];
} lane_bytes;

static inline char *const *point_at_own(lane_bytes *room)
{
    for (int lane = 0; lane < MAX_LANES; lane++)
        room->at[lane] = room->of[lane];
    return room->at;
}

static inline uint64_t scalar_address(const sim_wave *wave, const instruction *self)
{
    const uint32_t *base = &wave->value.s[self->from[BASE].number];
    return ((uint64_t)(base[1] & 0xFFFF) << 32 | base[0]) + (uint64_t)self->memory.offsets[0] +
           (uint32_t)read_scalar(&wave->value, self->from[SCALAR_OFFSET]);
}

/* addresses.c. A place that these return is safe to touch; any other stops the launch. */
void lki_locate(sim_wave *wave, const instruction *self, int part, lane_places *places);
/* The same for the first part of any access, a scalar one too. That has lane 0 alone. */
void lki_locate_any(sim_wave *wave, const instruction *self, lane_places *places);
/* Where a load into LDS puts its bytes. */
void lki_locate_in_lds(sim_wave *wave, const instruction *self, lane_places *places);
void lki_require_global(sim_wave *wave, const char *address, size_t bytes, bool writes);

/* moves.c. These extend or select as the instruction says. */
void lki_fill_registers(const sim_wave *wave, const memory_fields *how, row *to, char *const *from,
                        uint64_t lanes);
void lki_empty_registers(const memory_fields *how, char *const *to, const row *from,
                         uint64_t lanes);

/* execute.c */
instruction_function lki_run_load, lki_run_store, lki_run_atomic_access, lki_run_load_into_lds,
    lki_run_scalar_load, lki_run_scalar_write;

/* decode.c: marks the loads that only an atomic or a volatile access would leave in a loop. */
void lki_find_polls(sim_program *program, const instruction *first, const instruction *last);

#endif
