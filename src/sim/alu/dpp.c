#include "sim/alu/dpp.h"

#include "emu/models/models.h"
#include "sim/alu/step.h"
#include "sim/check/check.h"

void lki_take_dpp(decoder *text, operand source)
{
    static const struct {
        const char *name;
        int control;
    } controls[] = {{"row_shl", 0x100},  {"row_shr", 0x110},   {"row_ror", 0x120},
                    {"wave_shl", 0x12F}, {"wave_rol", 0x133},  {"wave_shr", 0x137},
                    {"wave_ror", 0x13B}, {"row_share", 0x150}, {"row_newbcast", 0x150},
                    {"row_xmask", 0x160}};
    int64_t control = lki_take_modifier(text, "row_mirror")        ? 0x140
                      : lki_take_modifier(text, "row_half_mirror") ? 0x141
                      : lki_take_modifier(text, "quad_perm")
                          ? (int64_t)lki_take_list(text, "quad_perm", 2, 0)
                      : lki_take_modifier(text, "row_bcast")
                          ? 0x142 + (lki_take_number(text, "row_bcast", 0) == 31)
                          : -1;
    for (size_t i = 0; i < sizeof controls / sizeof *controls; i++)
        if (lki_take_modifier(text, controls[i].name))
            control = controls[i].control + (lki_take_number(text, controls[i].name, 0) & 15);
    if (control < 0 && !lki_take_modifier(text, "dpp8"))
        return;
    if (source.kind != VECTOR)
        lki_refuse(text, "DPP needs a vector register");
    vector_fields *dpp = &text->made->vector;
    text->made->traits |= USES_DPP;
    dpp->dpp_sources = control < 0 ? NULL : lki_dpp_sources((uint32_t)control);
    dpp->dpp8 = lki_take_list(text, "dpp8", 3, 0);
    dpp->zero_for_no_source = lki_take_modifier(text, "bound_ctrl") || control < 0;
    dpp->fetches_inactive = lki_take_number(text, "fi", 0);
    int64_t rows = lki_take_number(text, "row_mask", 15),
            banks = lki_take_number(text, "bank_mask", 15);
    for (int lane = 0; lane < MAX_LANES; lane++)
        dpp->dpp_lanes |= (uint64_t)(rows >> lane / 16 & banks >> lane / 4 % 4 & 1) << lane;
}

/* Lanes that have no source get zero. Returns those that go on to write a result. */
static uint64_t fetch_by_dpp(registers *file, const instruction *self, uint64_t readable, int lanes)
{
    const vector_fields *dpp = &self->vector;
    int8_t own_sources[MAX_LANES];
    for (int lane = 0; !dpp->dpp_sources && lane < lanes; lane++)
        own_sources[lane] = (int8_t)((lane & ~7) + (int)(dpp->dpp8 >> lane % 8 * 3 & 7));
    const int8_t *sources = dpp->dpp_sources ? dpp->dpp_sources : own_sources;
    for (int i = 0; i < self->from[0].count; i++) {
        uint32_t in[MAX_LANES + 1] = {0};
        merge_row(in, file->v[self->from[0].number + i], readable, lanes);
        for (int lane = 0; lane < lanes; lane++)
            file->v[DPP_ROW + i][lane] = in[sources[lane]];
    }
    uint64_t found = dpp->zero_for_no_source ? UINT64_MAX : 0;
    for (int lane = 0; !dpp->zero_for_no_source && lane < lanes; lane++)
        found |= (uint64_t)(sources[lane] < lanes && readable >> sources[lane] & 1) << lane;
    return found;
}

uint64_t lki_apply_dpp(sim_wave *wave, const instruction *self, uint64_t active)
{
    const vector_fields *dpp = &self->vector;
    uint64_t readable = dpp->fetches_inactive ? wave->all_lanes : active;
    uint64_t found = fetch_by_dpp(&wave->value, self, readable, wave->lanes);
    if (wave->check) {
        fetch_by_dpp(&wave->check->unset, self, readable, wave->lanes);
        lki_review_rows(wave, registers_at(VECTOR, DPP_ROW, self->from[0].count));
    }
    return active & dpp->dpp_lanes & found;
}
