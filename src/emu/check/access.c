/* Every access of a checked kernel passes through here. */
#include "emu/check/checker.h"
#include "emu/check/written.h"
#include "emu/scheduler.h"

enum { READS_OF_A_SPIN = 4096 };

void lki_report_misaligned(emu_block *block, const char *address, size_t alignment, const void *code)
{
    if (!lki_is_new_finding(block, code, block->launch))
        return;
    char text[512] = "a local variable";
    const region *where = lki_region_of(block, address, 1, "access", code);
    if (where)
        lki_describe_bytes(where, address, text, sizeof text);
    emu_place place = lki_here("access", code, NULL);
    lki_report(block->launch, "misaligned access", &place, NULL,
               "it needs a multiple of %zu bytes, and is at %s", alignment, text);
}

/* A lane that reads one or two addresses over and over is waiting for another. */
static inline void notice_spinning(checker *self, const void *address, bool plain_read, const void *code)
{
    if (plain_read && (address == self->recent_reads[0] || address == self->recent_reads[1])) {
        if (++self->repeated_reads > READS_OF_A_SPIN)
            lki_poll((uintptr_t)address, code);
    } else {
        self->recent_reads[1] = self->recent_reads[0];
        self->recent_reads[0] = address;
        self->repeated_reads = 0;
    }
}

static inline __attribute__((always_inline)) void check(emu_block *block, const char *address, size_t bytes,
                                                        size_t alignment, unsigned kind, bool reads, const void *code)
{
    size_t in_block = (uintptr_t)address - (uintptr_t)block->mapping;
    if (in_block - EMU_SHARED_SPAN < block->mapping_bytes - EMU_SHARED_SPAN)
        return; /* a stack, or the arguments */
    checker *self = block->launch->checker;
    notice_spinning(self, address, kind == ACCESS_READ, code);
    const region *where = lki_region_of(block, address, bytes, kind & ACCESS_WRITE ? "write" : "read", code);
    if (!where)
        return;
    if ((uintptr_t)address & (alignment - 1))
        lki_report_misaligned(block, address, alignment, code);
    unsigned site = lki_site_number(self, code, false);
    if (where->written && !lki_test_written(where->written, (size_t)(address - where->origin), bytes, kind & ACCESS_WRITE) && reads)
        lki_note_unwritten_read(block, where, address, site);
    record access = record_of(self->clock, lk_emu_running.lane->thread, kind, site);
    lki_shadow_access(block, where, address, bytes, access);
    if (block->launch->settings.profile)
        lki_profile_access(block, where, address, bytes, access);
}

void lki_check_access(const void *address, size_t bytes, unsigned kind, const void *code)
{
    for (size_t done = 0; done < bytes; done += 16)
        check(lki_running_block(), (const char *)address + done, bytes - done < 16 ? bytes - done : 16,
              1, kind, kind == ACCESS_READ, code);
}

void lki_check_atomic(emu_block *block, const lki_atomic *atomic, const void *code)
{
    unsigned kind = ACCESS_ATOMIC | (atomic->op != LKI_ATOMIC_LOAD ? ACCESS_WRITE : 0) |
                    (atomic->scope == LK_SCOPE_BLOCK ? ACCESS_BLOCK_SCOPE : 0);
    bool reads = atomic->op != LKI_ATOMIC_STORE && atomic->op != LKI_ATOMIC_EXCHANGE;
    check(block, atomic->address, (size_t)atomic->bytes, (size_t)atomic->bytes, kind, reads, code);
    lki_order_atomic(block, atomic);
}

static inline void copy_piece(void *to, const void *from, int bytes)
{
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 16)
        memcpy(to, from, 16);
    else
        memcpy(to, from, (size_t)bytes);
}

void lk_emu_read(void *to, const void *from, int bytes, int alignment)
{
    check(lki_running_block(), from, (size_t)bytes, (size_t)alignment, ACCESS_READ, true, CALLER);
    copy_piece(to, from, bytes);
}

void lk_emu_write(void *to, const void *from, int bytes, int alignment)
{
    check(lki_running_block(), to, (size_t)bytes, (size_t)alignment, ACCESS_WRITE, false, CALLER);
    copy_piece(to, from, bytes);
}
