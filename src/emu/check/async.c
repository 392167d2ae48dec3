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
    if (!MAKE_ROOM(check->copies, check->copy_count, check->copy_capacity)) {
        lki_out_of_memory(block->launch, "the checker");
        lki_abandon();
    }
    check->copies[check->copy_count++] =
        (copy_in_flight){to, code, barrier, bytes, lk_emu_running.lane->thread};
    for (int i = 0; i < bytes; i++)
        lki_unmark_written(check->shared_written, (size_t)(to - block->mapping + i));
}

void lk_emu_write_async(void *to, const void *from, int bytes, const void *barrier)
{
    lki_start_async_write(to, bytes, barrier, CALLER);
    memcpy(to, from, (size_t)bytes);
}

void lk_emu_wait_async(const void *barrier)
{
    emu_block *block = lki_running_block();
    block_check *check = block->check;
    checker *self = block->launch->checker;
    int thread = lk_emu_running.lane->thread;
    size_t kept = 0;
    for (const copy_in_flight *copy = check->copies; copy < check->copies + check->copy_count;
         copy++) {
        if (copy->thread != thread || copy->barrier != barrier) {
            check->copies[kept++] = *copy;
            continue;
        }
        size_t bytes = (size_t)copy->bytes;
        lki_test_written(check->shared_written, (size_t)(copy->address - block->mapping), bytes,
                         true);
        lki_shadow_access(
            block, lki_region_of(block, copy->address, bytes, "write", copy->code), copy->address,
            bytes,
            record_of(self->clock, thread, ACCESS_WRITE, lki_site_number(self, copy->code, false)));
    }
    check->copy_count = kept;
}
