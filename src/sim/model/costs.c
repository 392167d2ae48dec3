#include "sim/model/costs.h"

#include "sim/load/decoder.h"

#include <lanekit/math.h>

#include <stdlib.h>

static bool has_in_mnemonic(const instruction *which, const char *part)
{
    const char *found = strstr(which->text, part);
    return found && (size_t)(found - which->text) < strcspn(which->text, " ");
}

/* CDNA 4 runs the instructions of CDNA 3 in the same time as its own, with half its multipliers. */
static double power_share(const gpu_part *part, const instruction *which, bool is_narrow)
{
    const timing *times = &part->timing;
    const matrix_fields *how = &which->matrix;
    bool is_under_a_byte = how->a_type == LK_TYPE_OTHER && how->passes == how->side / 4;
    bool is_half_idle = part->arch->family == LK_FAMILY_CDNA4 && which->from[0].count < 4;
    return (is_under_a_byte ? times->droop_4_bit_share
            : is_narrow     ? times->droop_8_bit_share
                            : 1) *
           (how->side == 32 ? times->droop_32x32_share : 1) * (is_half_idle ? 0.5 : 1);
}

/* RDNA multiplies on its vector ALU. RDNA 4 doubled the rate, and again for bytes. */
static cost matrix_cost(const gpu_part *part, const instruction *which)
{
    const matrix_fields *how = &which->matrix;
    const timing *times = &part->timing;
    int family = part->arch->family;
    lk_type type = (lk_type)how->a_type;
    bool is_narrow = type == LK_TYPE_OTHER || lk_type_bytes(type) == 1;
    double cycles = 4.0 * how->passes * (type == LK_F64 && family == LK_FAMILY_CDNA4 ? 2 : 1);
    if (!lki_is_cdna(part->arch))
        cycles = times->matrix_blocks_vector_cycles /
                 (family == LK_FAMILY_RDNA4 ? (is_narrow ? 4 : 2) : 1);
    bool uses_vector_alu = type == LK_F32 || type == LK_F64;
    return (cost){
        .port = MATRIX_PORT,
        /* Scales are loaded by an instruction of their own, which is joined to the product. */
        .wave = (float)(times->issue_cycles * (is_register(which->from[3]) ? 2 : 1)),
        .vector =
            (float)(uses_vector_alu ? cycles : lk_min(cycles, times->matrix_blocks_vector_cycles)),
        .matrix = (float)cycles,
        .result = (float)(times->dependent_cycles ? cycles : 0),
        .power = (float)(cycles * power_share(part, which, is_narrow))};
}

static cost vector_cost(const gpu_part *part, const instruction *which)
{
    const timing *times = &part->timing;
    bool is_double = has_in_mnemonic(which, "_f64");
    bool is_wide_product = has_in_mnemonic(which, "v_mul_lo_u32") ||
                           has_in_mnemonic(which, "v_mul_hi_") ||
                           has_in_mnemonic(which, "64_u32") || has_in_mnemonic(which, "64_i32");
    double cycles = is_double         ? times->double_cycles
                    : is_wide_product ? times->wide_multiply_cycles
                                      : times->issue_cycles;
    double latency = cycles;
    if (which->traits & IS_TRANSCENDENTAL) {
        latency = lk_max(cycles, times->transcendental_cycles);
        /* RDNA has a unit for these, beside which the vector ALU goes on. */
        cycles = lki_is_cdna(part->arch) ? latency : cycles;
    }
    bool is_exclusive = is_double || which->traits & IS_DOT ||
                        (lki_after(which->text, "v_pk_") && has_in_mnemonic(which, "_f32"));
    return (cost){.port = is_exclusive ? EXCLUSIVE_PORT : VECTOR_PORT,
                  .wave = (float)cycles,
                  .vector = (float)cycles,
                  .result =
                      (float)(times->dependent_cycles ? times->dependent_cycles + latency - 1 : 0)};
}

static long immediate_after(const instruction *which, const char *mnemonic, long otherwise)
{
    const char *rest = lki_after(which->text, mnemonic);
    return rest ? strtol(rest, NULL, 0) : otherwise;
}

static cost other_cost(const gpu_part *part, const instruction *which)
{
    enum { SLEEP_CYCLES = 64 };
    unsigned traits = which->traits;
    bool is_a_hint = lki_after(which->text, "s_delay_alu") || lki_after(which->text, "s_clause");
    double cycles = is_a_hint ? 0 : part->timing.issue_cycles * which->wait_states;
    return (cost){
        .port = traits & IS_LDS                ? LDS_PORT
                : traits & IS_VMEM             ? MEMORY_PORT
                : traits & (IS_SALU | IS_SMEM) ? SCALAR_PORT
                                               : NO_PORT,
        .wave =
            (float)(cycles + SLEEP_CYCLES * (double)(immediate_after(which, "s_sleep ", 0) & 127))};
}

cost lki_cost_of(const gpu_part *part, const instruction *which)
{
    cost found = which->traits & IS_MATRIX ? matrix_cost(part, which)
                 : which->traits & IS_VALU ? vector_cost(part, which)
                                           : other_cost(part, which);
    long priority = immediate_after(which, "s_setprio ", -1);
    found.priority = (int8_t)(priority < 0 ? -1 : priority & 3);
    return found;
}
