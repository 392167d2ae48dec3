/* Executes vector instructions. */
#include "sim/alu/step.h"

#include "sim/alu/arithmetic.h"
#include "sim/alu/dpp.h"
#include "sim/check/check.h"

#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
const uint32_t lki_lane_bits[32] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                    FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

static void flush_row(uint32_t *to, const uint32_t *from, int lanes)
{
    for (int lane = 0; lane < lanes; lane++)
        to[lane] = lki_bits_of(flushed(lki_float_of(from[lane])));
}

static __attribute__((noinline)) void run_flushing(const step *self, pair *result, const row **in,
                                                   pair *room, int lanes)
{
    for (int i = 0; i < self->sources; i++)
        if (self->floats >> i & 1) {
            flush_row(room[i].half[0], in[i][0], lanes);
            in[i] = (const row *)room[i].half;
        }
    self->run(result->half, in[0], in[1], in[2], in[3], lanes);
    if (self->floats & FLOAT_RESULT)
        flush_row(result->half[0], result->half[0], lanes);
}

STEP_PART void run_step(sim_wave *wave, const step *self, uint64_t enabled, int lanes)
{
    pair room[STEP_SOURCES], result;
    const row *in[STEP_SOURCES];
#pragma GCC unroll 4
    for (int i = 0; i < STEP_SOURCES; i++) {
        uintptr_t constant = (uintptr_t)self->constants[i];
        in[i] = (const row *)(constant | ((uintptr_t)&wave->value.v[self->from[i].number] &
                                          -(uintptr_t)!constant));
    }
    LKI_EACH_LANE (i, self->scalars)
        in[i] = rows_of(&wave->value, self->from[i], &room[i], lanes);
    if (wave->check)
        lki_follow_step(wave, self, in, enabled);
    if (!LKI_LIKELY(!wave->flushes_f32 || !self->floats)) {
        run_flushing(self, &result, in, room, lanes);
    } else if (self->to.kind == VECTOR &&
               (enabled == wave->all_lanes || self->to.number >= FIRST_TEMPORARY)) {
        self->run(&wave->value.v[self->to.number], in[0], in[1], in[2], in[3], lanes);
        return;
    } else {
        self->run(result.half, in[0], in[1], in[2], in[3], lanes);
    }
    write_rows(&wave->value, self->to, (const row *)result.half, enabled, lanes);
}

static operand checked_index(sim_wave *wave, operand base)
{
    operand used = with_index(wave, base);
    bool is_agpr = base.number >= FIRST_AGPR;
    int owned = is_agpr ? wave->program->agprs : wave->program->vgprs;
    if (base.is_indexed && used.number + used.count > (is_agpr ? FIRST_AGPR : 0) + owned)
        lki_sim_stop(wave, "register index out of range", "M0 is %u, and the kernel has %d %cGPRs",
                     wave->value.s[M0], owned, is_agpr ? 'A' : 'V');
    return used;
}

static __attribute__((noinline)) void run_indexed(sim_wave *wave, const step *self,
                                                  uint64_t enabled)
{
    step moved = *self;
    moved.to = checked_index(wave, self->to);
    for (int i = 0; i < self->sources; i++)
        moved.from[i] = checked_index(wave, self->from[i]);
    run_step(wave, &moved, enabled, wave->lanes);
}

STEP_PART void run_steps(sim_wave *wave, const instruction *self)
{
    uint64_t enabled = self->vector.ignores_exec ? wave->all_lanes : active_lanes(wave);
    if (self->traits & USES_DPP)
        enabled = lki_apply_dpp(wave, self, enabled);
    const step *next = wave->program->steps + self->vector.first_step;
    for (const step *end = next + self->vector.steps; next < end; next++)
        if (self->vector.is_indexed)
            run_indexed(wave, next, enabled);
        else if (wave->lanes == 64)
            run_step(wave, next, enabled, 64);
        else
            run_step(wave, next, enabled, 32);
}

static void run_plainly(sim_wave *wave, const instruction *self)
{
    run_steps(wave, self);
}

LKI_WIDE static void run_widely(sim_wave *wave, const instruction *self)
{
    run_steps(wave, self);
}

instruction_function *lki_step_runner(void)
{
    return lki_host_is_wide() ? run_widely : run_plainly;
}
