/* Tells a wave that spins from one that works.
 *
 * After many iterations of its loops a wave gives way to the others, and is then watched. A new
 * address or value in memory ends the watch, and so does a loop that only computes. A wave that
 * finds only what it has found before is polling. */
#include "sim/wave.h"

enum { LOOPS_BEFORE_A_WATCH = 256, LOOPS_OF_A_LOOK = 8, WEIGHT_OF_NO_CHANGE = 4096 };

static void note_progress(sim_wave *wave)
{
    wave->block->common.progressed = true;
    wave->watch.is_on = false;
    wave->watch.loops = wave->watch.polls = 0;
}

static uint64_t hash_of_registers(const sim_wave *wave)
{
    uint64_t hash = lki_hash_bytes(wave->value.s, sizeof wave->value.s);
    for (int i = 0; i < wave->program->vgprs; i++)
        for (int lane = 0; lane < wave->lanes; lane++)
            hash = (hash << 7 | hash >> 57) + wave->value.v[i][lane];
    return hash;
}

/* A spin that counts its iterations may give up one day, so it is given longer. */
static void look(sim_wave *wave)
{
    wave_watch *watch = &wave->watch;
    uint64_t hash = hash_of_registers(wave);
    bool is_unchanged = hash == watch->registers;
    watch->registers = hash;
    if (!is_unchanged && !watch->polls) {
        note_progress(wave);
        return;
    }
    wave->block->common.stale_polls += is_unchanged ? WEIGHT_OF_NO_CHANGE : watch->polls;
    watch->last_poll = watch->polls ? watch->last_poll : wave->current;
    watch->loops = watch->polls = 0;
    wave->state = YIELDED;
}

void lki_watch_loop(sim_wave *wave)
{
    wave_watch *watch = &wave->watch;
    if (++watch->loops < (watch->is_on ? LOOPS_OF_A_LOOK : LOOPS_BEFORE_A_WATCH))
        return;
    if (watch->is_on) {
        look(wave);
        return;
    }
    note_progress(wave);
    watch->is_on = true;
    watch->registers = hash_of_registers(wave);
    wave->state = YIELDED;
}

void lki_watch_access(sim_wave *wave, uint64_t what, bool changed_memory)
{
    wave_watch *watch = &wave->watch;
    for (int i = 0; i < POLL_HISTORY && !changed_memory; i++)
        if (watch->history[i] == what) {
            watch->loops = watch->is_on ? watch->loops : 0;
            watch->is_on = true;
            watch->polls++;
            watch->last_poll = wave->current;
            return;
        }
    watch->history[watch->next_slot++ % POLL_HISTORY] = what;
    note_progress(wave);
}
