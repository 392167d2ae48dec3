/* Instructions that move values between lanes. A lane's operand is in the low half of its `value`,
 * and a second operand in the high half. */
#include "emu/models/models.h"

#include "emu/check/check.h"
#include "emu/report.h"

#include <string.h>

enum { NONE = 64 };

static int dpp_source(uint32_t control, int lane)
{
    int row = lane & ~15, column = lane & 15, by = (int)control & 15;
    if (control <= 0xFF) /* quad_perm */
        return (lane & ~3) + (int)(control >> 2 * (lane & 3) & 3);
    switch (control & ~15U) {
    case 0x100: return column + by < 16 ? lane + by : NONE; /* row_shl */
    case 0x110: return column >= by ? lane - by : NONE;     /* row_shr */
    case 0x120: return row + ((column - by) & 15);          /* row_ror */
    case 0x150: return row + by;                            /* row_share, row_newbcast */
    case 0x160: return lane ^ by;                           /* row_xmask */
    default: break;
    }
    switch (control) {
    case 0x130: return lane + 1;                   /* wave_shl */
    case 0x134: return (lane + 1) % 64;            /* wave_rol */
    case 0x138: return lane > 0 ? lane - 1 : NONE; /* wave_shr */
    case 0x13C: return (lane + 63) % 64;           /* wave_ror */
    case 0x140: return lane ^ 15;                  /* row_mirror */
    case 0x141: return lane ^ 7;                   /* row_half_mirror */
    case 0x142: return row > 0 ? row - 1 : NONE;   /* row_bcast:15 */
    case 0x143: return lane >= 32 ? 31 : NONE;     /* row_bcast:31 */
    default: return NONE;
    }
}

static int8_t dpp_sources[0x170][64];
static pthread_once_t dpp_tabled = PTHREAD_ONCE_INIT;

static void table_dpp(void)
{
    for (uint32_t control = 0; control < sizeof dpp_sources / 64; control++)
        for (int lane = 0; lane < 64; lane++)
            dpp_sources[control][lane] = (int8_t)dpp_source(control, lane);
}

const int8_t *lki_dpp_sources(uint32_t control)
{
    pthread_once(&dpp_tabled, table_dpp);
    return dpp_sources[control];
}

/* Sets the lane that each lane reads, whether or not that one is active. */
static void find_sources(int8_t sources[64], const lki_lane *lanes, int first, int end,
                         int wave_size)
{
    uint32_t immediate = lanes[first].operation >> 8;
    switch (lanes[first].operation & 0xFF) {
    case LKI_WAIT_READ_FIRST_LANE: memset(sources, first, 64); break;
    case LKI_WAIT_READ_LANE:
        memset(sources, (int)(lanes[first].value >> 32) & (wave_size - 1), 64);
        break;
    case LKI_WAIT_DPP: memcpy(sources, lki_dpp_sources(immediate), 64); break;
    case LKI_WAIT_PERMLANEX16:
        memset(sources, 16 + (int)immediate, 16);
        memset(sources + 16, (int)immediate, 16);
        break;
    default: /* ds_bpermute takes a byte address, and shfl.sync.idx a lane */
        for (int i = first, shift = lanes[first].operation == LKI_WAIT_BPERMUTE ? 34 : 32; i < end;
             i++)
            sources[i] = (int8_t)(lanes[i].value >> shift & (uint64_t)(wave_size - 1));
    }
}

static void report_inactive(emu_block *block, const lki_lane *lane, int source)
{
    if (!lki_is_new_finding(block, lane->site, NULL))
        return;
    emu_place place = {"wave operation", NULL, lane->site, block->number, lane->thread};
    lki_report(block->launch, "shuffle from an inactive lane", &place, NULL,
               "lane %d has returned, is past the block's end, or is outside the group", source);
}

static void move(emu_block *block, emu_wave *wave, uint64_t active)
{
    int first = lki_lowest_bit(active), wave_size = block->launch->arch->wave_size;
    lki_lane *lanes = wave->lanes;
    uint32_t operation = lanes[first].operation;
    /* Reductions and scans read past their group and discard it, but need all of the group. */
    bool is_pattern =
        (operation & 0xFF) == LKI_WAIT_DPP || (operation & 0xFF) == LKI_WAIT_PERMLANEX16;
    uint64_t absent = lanes[first].members & ~active & UINT64_MAX >> (64 - wave_size);
    if (block->check && is_pattern && absent)
        report_inactive(block, &lanes[first], lki_lowest_bit(absent));

    if (block->check)
        lki_check_sources(block, (int)(wave - block->waves), active);

    int8_t sources[64];
    uint32_t values[NONE + 1] = {0};
    find_sources(sources, lanes, first, lki_highest_bit(active) + 1, wave_size);
    LKI_EACH_LANE (i, active)
        values[i] = (uint32_t)lanes[i].value;
    LKI_EACH_LANE (i, active)
        lanes[i].value = values[sources[i]];
    LKI_EACH_LANE (i, block->check && !is_pattern ? active : 0)
        if (!(active >> sources[i] & 1))
            report_inactive(block, &lanes[i], sources[i]);
}

static void ballot(emu_wave *wave, uint64_t active)
{
    uint64_t votes = 0;
    LKI_EACH_LANE (i, active)
        votes |= wave->lanes[i].value << i;
    LKI_EACH_LANE (i, active)
        wave->lanes[i].value = votes;
}

/* The exchange of ds_read_b64_tr_b16, after each lane has read its 8 bytes. */
static void transpose(emu_block *block, emu_wave *wave, uint64_t active)
{
    if (active != UINT64_MAX) {
        const lki_lane *lane = &wave->lanes[lki_lowest_bit(active)];
        emu_place place = {"wave operation", NULL, lane->site, block->number, lane->thread};
        lki_report(block->launch, "transposing read in a partial wave", &place, NULL,
                   "lane %d has returned, or is past the block's end", lki_lowest_bit(~active));
        block->abandoned = true;
        return;
    }
    for (lki_lane *group = wave->lanes; group < wave->lanes + 64; group += 16) {
        uint16_t matrix[4][16];
        for (int i = 0; i < 16; i++)
            memcpy(&matrix[i / 4][i % 4 * 4], &group[i].value, 8);
        for (int i = 0; i < 16; i++) {
            const uint16_t column[4] = {matrix[0][i], matrix[1][i], matrix[2][i], matrix[3][i]};
            memcpy(&group[i].value, column, 8);
        }
    }
}

void lki_execute_wave_instruction(emu_block *block, emu_wave *wave, uint64_t active)
{
    switch (wave->lanes[lki_lowest_bit(active)].operation & 0xFF) {
    case LKI_WAIT_WAVE_BARRIER:
        if (block->check)
            lki_check_wave_barrier(block, (int)(wave - block->waves));
        break;
    case LKI_WAIT_BALLOT: ballot(wave, active); break;
    case LKI_WAIT_MATRIX: lki_execute_matrix_instruction(block, wave, active); break;
    case LKI_WAIT_TRANSPOSE: transpose(block, wave, active); break;
    default: move(block, wave, active); break;
    }
}
