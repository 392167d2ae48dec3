/* CDNA does not interlock some pairs of instructions, so software must put others between them.
 * The numbers are those of LLVM's GCNHazardRecognizer, which follows the tables in AMD's manuals.
 */
#include "sim/check/check.h"

typedef struct hazard {
    int states;
    const char *cause;
} hazard;

static void require(hazard *worst, bool applies, int states, const char *cause)
{
    if (applies && states > worst->states)
        *worst = (hazard){states, cause};
}

static bool writes(const instruction *which, operand what)
{
    bool found = false;
    for (int i = 0; i < MAX_TARGETS; i++)
        found |= operands_overlap(which->to[i], what) && !which->to[i].is_indexed;
    return found && !what.is_indexed;
}

/* Whether the second reads a register of this kind that the first writes. */
static bool feeds(const instruction *first, const instruction *second, operand_kind kind)
{
    bool found = false;
    for (int i = 0; i < MAX_SOURCES; i++)
        found |= second->from[i].kind == kind && writes(first, second->from[i]);
    return found;
}

static void after_vector(hazard *worst, int family, const instruction *first,
                         const instruction *second)
{
    unsigned is = second->traits;
    bool forwards_early = family >= LK_FAMILY_CDNA3, vectors = feeds(first, second, VECTOR),
         scalars = feeds(first, second, SCALAR),
         exec = writes(first, registers_at(SCALAR, EXEC, 2));
    bool is_same_dot = first->traits & is & IS_DOT &&
                       strncmp(first->text, second->text, strcspn(first->text, " ")) == 0;
    require(worst, scalars && is & IS_VMEM, 5, "VMEM reads an SGPR that VALU writes");
    require(worst, exec && is & USES_DPP, 5, "DPP follows VALU's write of EXEC");
    require(worst, is & USES_DPP && writes(first, second->from[0]), 2,
            "DPP reads what VALU writes");
    require(worst, is & (READS_LANE | WRITES_LANE) && writes(first, second->from[1]), 4,
            "an SGPR that VALU writes selects a lane");
    require(worst, is & IS_DIV_FMAS && writes(first, registers_at(SCALAR, VCC, 2)), 4,
            "v_div_fmas follows VALU's write of VCC");
    require(worst, exec && is & (IS_MATRIX | SWAPS_LANES), 4, "it follows VALU's write of EXEC");
    require(worst, vectors && is & (IS_MATRIX | SWAPS_LANES) && !(first->traits & IS_DOT), 2,
            "it reads a VGPR that VALU writes");
    require(worst,
            family != LK_FAMILY_CDNA1 && first->traits & IS_DOT && vectors && !(is & IS_MATRIX) &&
                (!is_same_dot || writes(first, second->from[0]) || writes(first, second->from[1])),
            3, "it reads a dot product");
    if (!forwards_early || !(is & IS_VALU))
        return;
    require(worst, scalars, 2, "VALU reads an SGPR that VALU writes");
    require(worst, exec && is & (READS_LANE | WRITES_LANE), 4, "it follows VALU's write of EXEC");
    require(worst, vectors && is & READS_LANE, 1, "it reads a lane that VALU writes");
    require(worst, vectors && first->traits & IS_TRANSCENDENTAL && !(is & IS_TRANSCENDENTAL), 1,
            "VALU reads a transcendental's result");
    require(worst, vectors && first->traits & SHIFTS_RESULT, 1,
            "VALU reads a result that was put in part of a register");
}

/* LLVM 22 leaves out stores with a scalar offset, whose data an MI350X was seen to corrupt. */
static void after_store(hazard *worst, int family, const instruction *first,
                        const instruction *second)
{
    bool has_scalar_offset = first->from[SCALAR_OFFSET].kind == SCALAR;
    require(worst,
            first->memory.bytes > 8 && second->traits & IS_VALU &&
                writes(second, first->from[DATA]),
            (family >= LK_FAMILY_CDNA3 ? 2 : 1) - has_scalar_offset,
            "VALU overwrites the data of a store of over 8 bytes");
}

static bool is_double(const instruction *matrix)
{
    return matrix->matrix.a_type == LK_F64;
}

/* From CDNA 3 on, f32 and f64 are multiplied beside the matrix cores proper, AMD's XDL. */
static bool is_xdl(const instruction *matrix)
{
    return !is_double(matrix) && matrix->matrix.a_type != LK_F32;
}

static int states_before_next_sums(int family, const instruction *first, const instruction *second)
{
    if (is_double(first))
        return is_double(second) ? (family == LK_FAMILY_CDNA4 ? 17 : 9) : 0;
    if (family == LK_FAMILY_CDNA2)
        return first->matrix.passes + is_double(second);
    if (!is_xdl(first))
        return is_xdl(second) ? 0 : first->matrix.passes;
    return first->matrix.passes + 1 + (family == LK_FAMILY_CDNA4);
}

static bool makes_all_sums(const instruction *first, const instruction *second)
{
    return first->traits & second->traits & IS_MATRIX && writes(first, second->from[2]) &&
           first->to[0].number == second->from[2].number &&
           first->to[0].count == second->from[2].count;
}

static void after_matrix(hazard *worst, int family, const instruction *first,
                         const instruction *second, bool sums_are_newer)
{
    int passes = first->matrix.passes;
    int result = is_double(first)            ? (family == LK_FAMILY_CDNA4 ? 19 : 11)
                 : family == LK_FAMILY_CDNA2 ? passes + 3
                 : is_xdl(first)             ? passes + 3 + (family == LK_FAMILY_CDNA4)
                                             : passes + 2;
    if (second->traits & IS_MATRIX) {
        require(worst,
                writes(first, second->from[0]) || writes(first, second->from[1]) ||
                    writes(first, second->from[3]) || writes(first, second->from[4]),
                result, "an MFMA multiplies the result of another");
        require(worst,
                !sums_are_newer && writes(first, second->from[2]) && !makes_all_sums(first, second),
                states_before_next_sums(family, first, second),
                "an MFMA adds to part of another's result");
        return;
    }
    require(worst, feeds(first, second, VECTOR),
            is_double(first) && second->traits & IS_ACCESS ? 18 : result,
            "it reads an MFMA's result");
    require(worst, writes(second, first->to[0]), is_double(first) ? 11 : result,
            "it overwrites an MFMA's result");
    require(worst,
            !is_double(first) && (family == LK_FAMILY_CDNA2 || is_xdl(first)) &&
                writes(second, first->from[2]),
            passes - 1, "it overwrites the sums that an MFMA reads");
}

static bool is_accumulator(operand which)
{
    return which.kind == VECTOR && which.number >= FIRST_AGPR;
}

/* On CDNA 1, only MFMAs, v_accvgpr_read and v_accvgpr_write reach the AGPRs. */
static void around_separate_accumulators(hazard *worst, const instruction *first,
                                         const instruction *second)
{
    bool is_matrix = second->traits & IS_MATRIX, feeds_vector = feeds(first, second, VECTOR);
    bool reads = !is_matrix && is_accumulator(second->from[0]);
    bool fills = !is_matrix && is_accumulator(second->to[0]);
    if (first->traits & IS_MATRIX) {
        int passes = first->matrix.passes;
        require(worst,
                is_matrix && (writes(first, second->from[0]) || writes(first, second->from[1])), 4,
                "an MFMA multiplies the result of another");
        require(worst,
                is_matrix && writes(first, second->from[2]) &&
                    (first->to[0].number != second->from[2].number ||
                     first->to[0].count != second->from[2].count),
                2, "an MFMA adds to part of another's result");
        require(worst, reads && feeds_vector, passes + 2, "it reads an MFMA's result");
        require(worst, fills && writes(second, first->to[0]), passes - 1,
                "it overwrites an MFMA's result");
        require(worst, fills && writes(second, first->from[2]), passes - 3,
                "it overwrites the sums that an MFMA reads");
    } else if (is_accumulator(first->to[0])) {
        bool is_factor = writes(first, second->from[0]) || writes(first, second->from[1]);
        require(worst, feeds_vector, is_factor ? 3 : 1, "it reads an AGPR that VALU writes");
    } else if (first->traits & IS_VALU) {
        require(worst, fills && feeds_vector, 2, "it reads a VGPR that VALU writes");
        require(worst, fills && writes(first, registers_at(SCALAR, EXEC, 2)), 4,
                "it follows VALU's write of EXEC");
        require(worst, is_accumulator(first->from[0]) && second->traits & IS_ACCESS && feeds_vector,
                2, "an access reads what came from an AGPR");
    }
}

/* The flag says that an MFMA between the two made all the sums that the second adds to. */
static hazard hazard_between(int family, const instruction *first, const instruction *second,
                             bool sums_are_newer)
{
    hazard worst = {0};
    bool is_separate = family == LK_FAMILY_CDNA1;
    if (is_separate)
        around_separate_accumulators(&worst, first, second);
    if (first->traits & IS_VALU && !(is_separate && is_accumulator(first->to[0])))
        after_vector(&worst, family, first, second);
    else if (first->traits & IS_MATRIX && !is_separate)
        after_matrix(&worst, family, first, second, sums_are_newer);
    else if (first->traits & IS_VMEM)
        after_store(&worst, family, first, second);
    require(&worst,
            first->traits & IS_SALU && second->traits & IS_ACCESS &&
                writes(first, registers_at(SCALAR, M0, 1)) &&
                ((second->memory.action == LOAD_INTO_LDS && second->memory.form != BUFFER) ||
                 second->memory.adds_lane),
            1, "it reads M0, which SALU writes");
    return worst;
}

bool lki_check_wait_states(sim_wave *wave, const instruction *self)
{
    const wave_check *check = wave->check;
    if (!(self->traits & (IS_VALU | IS_MATRIX | IS_VMEM | IS_LDS)))
        return true;
    int between = 0;
    bool sums_are_newer = false;
    for (unsigned back = 1; back <= check->executed && between < LONGEST_HAZARD; back++) {
        const instruction *earlier = check->history[(check->executed - back) % HISTORY];
        hazard found = hazard_between(wave->program->arch->family, earlier, self, sums_are_newer);
        if (found.states > between) {
            lki_sim_report(wave, "missing wait state", earlier,
                           "`%s` needs %d after `%s`, and has %d: %s", self->text, found.states,
                           earlier->text, between, found.cause);
            return false;
        }
        between += earlier->wait_states;
        sums_are_newer |= makes_all_sums(earlier, self);
    }
    return true;
}
