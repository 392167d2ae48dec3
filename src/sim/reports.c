/* The simulator's findings, in the emulator's format. */
#include "emu/check/check.h"
#include "emu/report.h"
#include "runtime/print.h"
#include "sim/kernels.h"

#include <inttypes.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

void lki_sim_report(sim_wave *wave, const char *kind, const instruction *earlier,
                    const char *format, ...)
{
    emu_block *block = &wave->block->common;
    emu_place now = {"instruction", code_of(wave, wave->current), NULL, block->number,
                     wave->block->lane.thread};
    emu_place then = now;
    then.what = "earlier instruction";
    then.code = earlier ? code_of(wave, earlier) : kind;
    if (block->check && !lki_is_new_finding(block, now.code, then.code))
        return;
    char detail[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    if (!wave->block->launch->is_a_sample) {
        lki_report(block->launch, kind, &now, earlier ? &then : NULL, "%s", detail);
        return;
    }
    /* A block that runs without the others may go astray in a kernel that is right. */
    block->launch->status = LK_ERROR_UNSUPPORTED;
    snprintf(block->launch->message, sizeof block->launch->message,
             "kernel %.200s cannot be modelled: %s at %#x, `%.100s`, in block %" PRIu64 ": %s",
             block->launch->request->kernel->name, kind, wave->current->address,
             wave->current->text, block->number, detail);
}

void lki_report_stuck_wave(emu_block *common)
{
    sim_block *block = (sim_block *)common;
    sim_wave *stuck = block->waves;
    for (int i = 0; i < common->wave_count; i++)
        if (block->waves[i].state == RUNNING && block->waves[i].watch.last_poll)
            stuck = &block->waves[i];
    uint64_t active = active_lanes(stuck);
    bool is_divergent = active && active != stuck->all_lanes && active & (active - 1);
    stuck->current = stuck->watch.last_poll ? stuck->watch.last_poll : stuck->current;
    block->lane.thread = thread_of_lane(stuck, active ? (uint64_t)lki_lowest_bit(active) : 0);
    lki_sim_report(
        stuck, "deadlock", NULL,
        "every running wave repeats a loop in which nothing changes, or waits for one that does%s",
        is_divergent
            ? "; lanes that have left the loop cannot go on until the rest of their wave has"
            : "");
}

/* addr2line wants a file, so the code object is copied into one in memory. */
bool lki_find_sim_image(const emu_launch *launch, code_image *found)
{
    sim_module *module = ((const sim_launch *)launch)->kernel->module;
    const code_object *object = &module->object;
    if (module->file < 0 && (module->file = memfd_create("code object", MFD_CLOEXEC)) >= 0 &&
        write(module->file, object->file, object->file_bytes) != (ssize_t)object->file_bytes) {
        close(module->file);
        module->file = -1;
    }
    found->bias = (uintptr_t)object->image;
    snprintf(found->path, sizeof found->path, "/proc/%d/fd/%d", (int)getpid(), module->file);
    return module->file >= 0;
}

void lki_name_instruction(const emu_launch *launch, const code_image *image, const void *code,
                          char *text, size_t capacity)
{
    uint64_t address = (uintptr_t)code - image->bias;
    const instruction *found = lki_instruction_at(((const sim_launch *)launch)->program, address);
    if (found)
        snprintf(text, capacity, "%#x: %s", found->address, found->text);
    else
        snprintf(text, capacity, "%#zx", (size_t)address);
}

/* The log has a failed assertion as "file:line: condition". */
static void report_assertion(sim_launch *launch, lki_log_head *head)
{
    const lk_grid *grid = &launch->common.request->grid;
    head->failure[sizeof head->failure - 1] = '\0';
    char *condition = strstr(head->failure, ": ");
    if (condition)
        *condition = '\0';
    uint64_t row = (uint64_t)head->block[2] * (uint64_t)grid->y + (uint64_t)head->block[1];
    emu_place place = {"assertion", NULL, head->failure,
                       row * (uint64_t)grid->x + (uint64_t)head->block[0], head->thread};
    lki_report(&launch->common, "failed assertion", &place, NULL, "%s is false",
               condition ? condition + 2 : "it");
}

void lki_empty_log(sim_launch *launch)
{
    lki_log *log = launch->kernel->module->log;
    lki_print_log_of(launch->kernel->name, log);
    if (log->head.failures)
        report_assertion(launch, &log->head);
    memset(&log->head, 0, sizeof log->head);
}
