/* Asynchronous copies into LDS. One counts as a write when it starts and again when it is waited
 * for. In between its bytes are unwritten, which brings any read of them here. */
#include "emu/check/access.h"
#include "runtime/grow.h"

void lki_start_async_write(char *to, int bytes, const void *barrier, const void *code)
{
    emu_block *block = lki_running_block();
    block_check *check = block->check;
    lki_check_range(to, (size_t)bytes, ACCESS_WRITE, code);
    if ((uintptr_t)to % (uintptr_t)bytes)
        lki_report_misaligned(block, to, (size_t)bytes, code);
    if (!check->copies)
        check->copies = calloc((size_t)block->visible.threads, sizeof *check->copies);
    copy_queue *mine = check->copies ? &check->copies[lk_emu_running.lane->thread] : NULL;
    if (!mine || !MAKE_ROOM(mine->entries, mine->count, mine->capacity)) {
        lki_out_of_memory(block->launch, "the checker");
        lki_abandon();
    }
    mine->entries[mine->count++] = (copy_in_flight){to, code, barrier, bytes};
    check->copy_count++;
    for (int i = 0; i < bytes; i++)
        lki_unmark_written(check->shared_written, (size_t)(to - block->mapping + i));
}

void lk_emu_write_async(void *to, const void *from, int bytes, const void *barrier)
{
    lki_start_async_write(to, bytes, barrier, CALLER);
    memcpy(to, from, (size_t)bytes);
}

static void complete(emu_block *block, const copy_in_flight *copy)
{
    checker *self = block->launch->checker;
    size_t bytes = (size_t)copy->bytes;
    lki_test_written(block->check->shared_written, (size_t)(copy->address - block->mapping), bytes,
                     true);
    lki_shadow_access(block, lki_region_of(block, copy->address, bytes, "write", copy->code),
                      copy->address, bytes,
                      record_of(self->clock, lk_emu_running.lane->thread, ACCESS_WRITE,
                                lki_site_number(self, copy->code, false)));
}

/* Completes the running thread's copies on this barrier, except for the latest `pending`. */
static void wait_for_copies(const void *barrier, int pending)
{
    emu_block *block = lki_running_block();
    if (!block->check->copies)
        return;
    copy_queue *mine = &block->check->copies[lk_emu_running.lane->thread];
    int64_t due = -(int64_t)pending;
    for (size_t i = 0; i < mine->count; i++)
        due += mine->entries[i].barrier == barrier;
    size_t kept = 0;
    for (size_t i = 0; i < mine->count; i++) {
        if (mine->entries[i].barrier == barrier && due-- > 0)
            complete(block, &mine->entries[i]);
        else
            mine->entries[kept++] = mine->entries[i];
    }
    block->check->copy_count -= mine->count - kept;
    mine->count = kept;
}

void lk_emu_wait_async(const void *barrier)
{
    wait_for_copies(barrier, 0);
}

void lk_emu_wait_async_until(int pending)
{
    wait_for_copies(NULL, pending);
}
