/* Instructions that move values between lanes, and compute nothing. Each runs
 * once on the bits that are unset, if the launch is checked, and once on the values. */
#include "sim/alu/step.h"
#include "sim/check/check.h"
#include "sim/load/decoder.h"

typedef void mover(const sim_wave *wave, const instruction *self, registers *file);

static uint32_t scalar_source(const sim_wave *wave, const instruction *self, int index)
{
    return (uint32_t)read_scalar(&wave->value, self->from[index]);
}

static void read_first_lane(const sim_wave *wave, const instruction *self, registers *file)
{
    uint64_t active = active_lanes(wave);
    file->s[self->to[0].number] =
        file->v[self->from[0].number][active ? lki_lowest_bit(active) : 0];
}

static void read_lane(const sim_wave *wave, const instruction *self, registers *file)
{
    uint32_t lane = scalar_source(wave, self, 1) % (uint32_t)wave->lanes;
    file->s[self->to[0].number] = file->v[self->from[0].number][lane];
}

static void write_lane(const sim_wave *wave, const instruction *self, registers *file)
{
    uint32_t lane = scalar_source(wave, self, 1) % (uint32_t)wave->lanes;
    /* A constant has no unset bits. */
    bool has_bits = file == &wave->value || is_register(self->from[0]);
    file->v[self->to[0].number][lane] = has_bits ? (uint32_t)read_scalar(file, self->from[0]) : 0;
}

static void swap(const sim_wave *wave, const instruction *self, registers *file)
{
    uint32_t *a = file->v[self->to[0].number], *b = file->v[self->to[1].number];
    /* The immediate pairs the upper lanes of each group in a with the lower ones in b. */
    uint64_t distance = (uint64_t)self->immediate;
    LKI_EACH_LANE (lane, active_lanes(wave))
        if ((lane & distance) == distance) {
            uint32_t kept = a[lane];
            a[lane] = b[lane - distance];
            b[lane - distance] = kept;
        }
}

enum { FETCHES_INACTIVE = 1, ZERO_FOR_NO_SOURCE = 2, CROSSES_ROWS = 16 };

static void permute_rows(const sim_wave *wave, const instruction *self, registers *file)
{
    uint64_t selects = (uint64_t)scalar_source(wave, self, 2) << 32 | scalar_source(wave, self, 1);
    uint64_t active = active_lanes(wave), how = (uint64_t)self->immediate;
    row in;
    memcpy(in, file->v[self->from[0].number], sizeof in);
    LKI_EACH_LANE (lane, active) {
        uint64_t source = ((lane & ~15U) ^ (how & CROSSES_ROWS)) + (selects >> lane % 16 * 4 & 15);
        bool has_source = how & FETCHES_INACTIVE || active >> source & 1;
        if (has_source || how & ZERO_FOR_NO_SOURCE)
            file->v[self->to[0].number][lane] = has_source ? in[source] : 0;
    }
}

static uint32_t addressed_lane(const sim_wave *wave, const instruction *self, uint64_t lane)
{
    uint32_t address = wave->value.v[self->from[0].number][lane] + (uint32_t)self->immediate;
    return address / 4 % (uint32_t)wave->lanes;
}

/* A lane that is not active gives zero. */
static void pull(const sim_wave *wave, const instruction *self, registers *file)
{
    uint64_t active = active_lanes(wave);
    row in = {0};
    merge_row(in, file->v[self->from[1].number], active, wave->lanes);
    LKI_EACH_LANE (lane, active)
        file->v[self->to[0].number][lane] = in[addressed_lane(wave, self, lane)];
}

static void push(const sim_wave *wave, const instruction *self, registers *file)
{
    uint64_t active = active_lanes(wave);
    row out = {0};
    LKI_EACH_LANE (lane, active)
        out[addressed_lane(wave, self, lane)] = file->v[self->from[1].number][lane];
    merge_row(file->v[self->to[0].number], out, active, wave->lanes);
}

/* The pattern is either a permutation of each quad, or three masks of five bits. */
static void swizzle(const sim_wave *wave, const instruction *self, registers *file)
{
    uint64_t active = active_lanes(wave), pattern = (uint64_t)self->immediate;
    row in = {0};
    merge_row(in, file->v[self->from[0].number], active, wave->lanes);
    LKI_EACH_LANE (lane, active) {
        uint64_t masked = ((lane & pattern) | pattern >> 5) ^ pattern >> 10;
        file->v[self->to[0].number][lane] =
            in[pattern & 0x8000 ? (lane & ~3U) + (pattern >> lane % 4 * 2 & 3)
                                : (lane & 32) + (masked & 31)];
    }
}

/* The operands are targets, then a colon, then sources: v is a VGPR, s an SGPR or a constant. */
static const struct {
    const char *names, *operands;
    mover *move;
    uint16_t traits;
    int32_t immediate;
} rows[] = {
    {"v_readfirstlane_b32", "s:v", read_first_lane, IS_VALU | READS_LANE, 0},
    {"v_readlane_b32", "s:vs", read_lane, IS_VALU | READS_LANE, 0},
    {"v_writelane_b32", "v:ss", write_lane, IS_VALU | WRITES_LANE, 0},
    {"v_swap_b32", "vv:", swap, IS_VALU, 0},
    {"v_permlane16_swap_b32", "vv:", swap, IS_VALU | SWAPS_LANES, 16},
    {"v_permlane32_swap_b32", "vv:", swap, IS_VALU | SWAPS_LANES, 32},
    {"v_permlane16_b32", "v:vss", permute_rows, IS_VALU, 0},
    {"v_permlanex16_b32", "v:vss", permute_rows, IS_VALU, CROSSES_ROWS},
    {"ds_bpermute_b32", "v:vv", pull, IS_LDS, 0},
    {"ds_permute_b32", "v:vv", push, IS_LDS, 0},
    {"ds_swizzle_b32", "v:v", swizzle, IS_LDS, 0},
};

static void run_move(sim_wave *wave, const instruction *self)
{
    mover *move = rows[self->code].move;
    if (wave->check) {
        move(wave, self, &wave->check->unset);
        lki_review_rows(wave, self->to[0]);
        lki_review_rows(wave, self->to[1]);
        if (self->traits & IS_LDS)
            lki_issue(wave, LDS_OPERATIONS, NULL);
    }
    move(wave, self, &wave->value);
}

/* LLVM prints the pattern by name where it has one. It is the instruction's first 16 bits. */
static int32_t take_swizzle(decoder *self)
{
    uint16_t pattern;
    memcpy(&pattern, self->program->object->image + self->made->address, sizeof pattern);
    if (pattern < 0xC000)
        lki_take_modifier(self, "offset");
    return pattern;
}

bool lki_decode_cross_lane(decoder *self)
{
    const __typeof__(*rows) *row = FIND_ROW(self, rows, self->text.mnemonic);
    if (!row)
        return false;
    instruction *made = self->made;
    const char *type = row->operands;
    for (int i = 0; *type != ':'; type++)
        made->to[i++] =
            *type == 's' ? lki_take_scalar_target(self, 1) : lki_take_operand(self, VGPR, 1);
    for (int i = 0; *++type;)
        made->from[i++] = lki_take_operand(self, *type == 'v' ? VGPR : SGPR | NUMBER, 1);
    if (self->index_mode && row->traits & IS_VALU)
        lki_refuse(self, "indexing its registers by M0 is unknown");
    made->run = run_move;
    made->code = (uint32_t)(row - rows);
    made->traits = row->traits;
    made->immediate = row->immediate;
    if (row->move == swap)
        memcpy(made->from, made->to, 2 * sizeof *made->to);
    else if (row->move == permute_rows)
        made->immediate |= (int32_t)lki_take_list(self, "op_sel", 1, 0) & 3;
    else if (row->move == swizzle)
        made->immediate = take_swizzle(self);
    else if (row->traits & IS_LDS)
        made->immediate = (int32_t)lki_take_number(self, "offset", 0);
    return true;
}
