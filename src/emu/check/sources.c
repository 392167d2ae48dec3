/* Exchanges that were written for a wider wave. A source is taken modulo the wave's size, which
 * rotations rely on, so it is a finding only when every lane names one that the wave lacks. */
#include "emu/check/checker.h"

void lk_emu_note_missing_lane(int source)
{
    emu_block *block = lki_running_block();
    int thread = lk_emu_running.lane->thread, wave_size = block->launch->arch->wave_size;
    block->check->overreaching[thread / wave_size] |= UINT64_C(1) << thread % wave_size;
    block->check->missing_lanes[thread / wave_size] = source;
}

void lki_check_sources(emu_block *block, int wave, uint64_t active)
{
    bool all = (block->check->overreaching[wave] & active) == active;
    block->check->overreaching[wave] &= ~active;
    const lki_lane *lane = &block->waves[wave].lanes[lki_highest_bit(active)];
    if (!all || !lki_is_new_finding(block, lane->site, block->launch))
        return;
    emu_place place = {"wave operation", NULL, lane->site, block->number, lane->thread};
    lki_report(block->launch, "exchange with a lane that the wave lacks", &place, NULL,
               "it reaches for lane %d, and a wave of %s has %d lanes: use LK_WAVE_SIZE",
               block->check->missing_lanes[wave], block->launch->arch->name,
               block->launch->arch->wave_size);
}
