/* A step applies one lane function to a wave's registers. A vector instruction is a few steps. */
#ifndef SIM_ALU_STEP_H
#define SIM_ALU_STEP_H

#include "emu/wide.h"
#include "sim/alu/lane_functions.h"
#include "sim/wave.h"

enum { STEP_SOURCES = 4, FLOAT_RESULT = 1 << STEP_SOURCES };
/* DPP puts what it fetches in the first two temporary rows. */
enum { DPP_ROW = FIRST_TEMPORARY, FIRST_FREE_ROW = FIRST_TEMPORARY + 2 };

typedef struct step {
    lane_function *run;
    operand to, from[STEP_SOURCES];
    const row *constants[STEP_SOURCES]; /* NULL for a source that is in registers */
    uint8_t scalars;                    /* a bit for each source in scalar registers */
    uint8_t sources, rows, spread;
    uint8_t floats; /* a bit for each source that is f32, and FLOAT_RESULT: these may be flushed */
} step;

typedef struct pair {
    _Alignas(64) row half[2];
} pair;

/* Runs the steps of an instruction. */
instruction_function *lki_step_runner(void);

#define STEP_PART static inline __attribute__((always_inline))

/* Gives each lane's bit within its half of a mask, since SSE2 has no shift by a vector. */
extern const uint32_t lki_lane_bits[32];

STEP_PART void fill_row(uint32_t *to, uint32_t value, int lanes)
{
    for (int first = 0; first < lanes; first += 32)
        for (int i = 0; i < 32; i++)
            to[first + i] = value;
}

STEP_PART void expand_mask(uint32_t *restrict to, uint64_t mask, int lanes)
{
    for (int first = 0; first < lanes; first += 32, mask >>= 32)
        for (int i = 0; i < 32; i++)
            to[first + i] = (uint32_t)mask & lki_lane_bits[i] ? UINT32_MAX : 0;
}

STEP_PART uint64_t nonzero_lanes(const uint32_t *from, int lanes)
{
    uint64_t mask = 0;
    for (int first = 0; first < lanes; first += 32) {
        uint32_t half = 0;
        for (int i = 0; i < 32; i++)
            half |= -(uint32_t)(from[first + i] != 0) & lki_lane_bits[i];
        mask |= (uint64_t)half << first;
    }
    return mask;
}

STEP_PART void merge_row(uint32_t *restrict to, const uint32_t *restrict from, uint64_t mask,
                         int lanes)
{
    for (int first = 0; first < lanes; first += 32, mask >>= 32)
        for (int i = 0; i < 32; i++) {
            uint32_t takes = (uint32_t)mask & lki_lane_bits[i] ? UINT32_MAX : 0;
            to[first + i] = (from[first + i] & takes) | (to[first + i] & ~takes);
        }
}

/* The rows of an operand. What is not in vector registers is spread over the lanes of `room`. */
STEP_PART const row *rows_of(const registers *file, operand from, pair *room, int lanes)
{
    if (from.kind == VECTOR)
        return &file->v[from.number];
    uint64_t value = read_scalar(file, from);
    if (from.kind == LANE_MASK)
        expand_mask(room->half[0], value, lanes);
    else
        fill_row(room->half[0], (uint32_t)value, lanes);
    if (from.kind != LANE_MASK && from.count > 1)
        fill_row(room->half[1], (uint32_t)(value >> 32), lanes);
    return (const row *)room->half;
}

STEP_PART void write_rows(registers *file, operand to, const row *result, uint64_t enabled,
                          int lanes)
{
    if (to.kind == LANE_MASK)
        write_scalar(file, to, nonzero_lanes(result[0], lanes) & enabled);
    else if (to.kind == SCALAR)
        file->s[to.number] = result[0][0];
    else
        for (int i = 0; i < to.count; i++)
            merge_row(file->v[to.number + i], result[i], enabled, lanes);
}

#endif
