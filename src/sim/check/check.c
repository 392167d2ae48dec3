#include "sim/check/check.h"

#include "sim/kernels.h"

#include <stddef.h>

void lki_start_checking(sim_wave *wave)
{
    wave_check *check = wave->check;
    const sim_program *program = wave->program;
    memset(check->row_is_unset, 0,
           offsetof(wave_check, queues) - offsetof(wave_check, row_is_unset));
    for (int i = 0; i < QUEUES; i++)
        check->queues[i].first = check->queues[i].count = 0;
    memset(check->unset.s, 0xFF, sizeof check->unset.s);
    memset(check->unset.v, 0xFF, (size_t)program->vgprs * sizeof(row));
    memset(check->unset.v + FIRST_AGPR, 0xFF, (size_t)program->agprs * sizeof(row));
    memset(check->unset.v + FIRST_TEMPORARY, 0, (ROWS - FIRST_TEMPORARY) * sizeof(row));
    memset(check->row_is_unset, true, FIRST_TEMPORARY);
}

/* What comes before an instruction is mostly the same each time, so a clean path is remembered. */
static void follow_path(sim_wave *wave, const instruction *self, instruction_notes *notes)
{
    wave_check *check = wave->check;
    const instruction *last = check->history[(check->executed - 1) % HISTORY];
    if (last && last + 1 != self) {
        check->path = check->path << 21 ^ (uint64_t)(last - wave->program->instructions + 1);
        check->since_jump = 0;
    } else if (++check->since_jump > LONGEST_HAZARD) {
        check->path = 0;
    }
    if (notes->clean_path != check->path + 1 && lki_check_wait_states(wave, self))
        notes->clean_path = check->path + 1;
}

void lki_check_instruction(sim_wave *wave, const instruction *self)
{
    wave_check *check = wave->check;
    instruction_notes *notes =
        &wave->block->launch->kernel->notes[self - wave->program->instructions];
    notes->was_reached = true;
    wave->block->lane.thread = thread_of_lane(wave, 0);
    if (check->unset.s[EXEC] | check->unset.s[EXEC + 1])
        lki_check_exec(wave, check->history[(check->executed - 1) % HISTORY]);
    if (notes->rejection)
        lki_sim_report(wave, "illegal encoding", NULL, "LLVM's assembler rejects `%s`: %s",
                       self->text, notes->rejection);
    if (check->awaited_count)
        lki_check_awaited(wave, self);
    if (lki_is_cdna(wave->program->arch))
        follow_path(wave, self, notes);
    check->history[check->executed++ % HISTORY] = self;
}
