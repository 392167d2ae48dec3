#include "emu/check/access.h"

#include "emu/scheduler.h"

enum { READS_OF_A_SPIN = 1024, ACCESSES_BETWEEN_LOOKS = 1 << 14 };

void lki_report_misaligned(emu_block *block, const char *address, size_t alignment,
                           const void *code)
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

/* A lane that reads one or two addresses over and over is waiting for another. The quick path lets
 * an access through to here now and then, and keeps doing so until several in a row are new. */
static void notice_spinning(checker *self, const void *address, unsigned kind, const void *code)
{
    if (kind == ACCESS_READ &&
        (address == self->recent_reads[0] || address == self->recent_reads[1])) {
        self->new_addresses = 0;
        if (++self->repeated_reads > READS_OF_A_SPIN)
            lki_poll((uintptr_t)address, code);
        return;
    }
    self->recent_reads[1] = self->recent_reads[0];
    self->recent_reads[0] = address;
    self->repeated_reads = 0;
    if (self->unwatched <= 0 && ++self->new_addresses > 2) {
        self->new_addresses = 0;
        self->unwatched = ACCESSES_BETWEEN_LOOKS;
    }
}

/* Checks up to 16 bytes of `load`, which is empty if the access reads nothing. The emulator cannot
 * tell which bytes of a load are used, so it reports only a load that has no written byte. An
 * atomic uses them all. */
static void check(emu_block *block, const char *address, size_t bytes, unsigned kind,
                  byte_range load, const void *code)
{
    checker *self = block->launch->checker;
    notice_spinning(self, address, kind, code);
    const region *where =
        lki_region_of(block, address, bytes, kind & ACCESS_WRITE ? "write" : "read", code);
    if (!where)
        return;
    site_entry *entry = &self->site_cache[(uintptr_t)code % SITE_CACHE];
    unsigned site = entry->code == code ? site_of(entry->site) : lki_site_number(self, code, false);
    *entry = (site_entry){.code = code,
                          .site = record_of(0, 0, 0, site),
                          .origin = (uintptr_t)where->origin,
                          .first = (size_t)(where->start - where->origin),
                          .starts = block->launch->settings.profile ? 0 : where->bytes - bytes + 1,
                          .pages = where->pages,
                          .written = where->written,
                          .is_shared = where->array != NULL};
    size_t offset = (size_t)(address - where->origin);
    if (where->written && !lki_test_written(where->written, offset, bytes, kind & ACCESS_WRITE) &&
        load.bytes) {
        if (lki_report_early_read(block, where, address, bytes, site))
            return;
        if (kind & ACCESS_ATOMIC || (address == load.start && lki_is_wholly_unwritten(where, load)))
            lki_note_unwritten_read(block, where, address, site);
    }
    record access = record_of(self->clock, lk_emu_running.lane->thread, kind, site);
    lki_shadow_access(block, where, address, bytes, access);
    if (block->launch->settings.profile)
        lki_profile_access(block, where, address, bytes, access);
}

static void check_part(byte_range part, byte_range whole, unsigned kind, const void *code)
{
    emu_block *block = lki_running_block();
    if ((uintptr_t)part.start - (uintptr_t)block->visible.arguments < block->private_bytes)
        return;
    for (size_t done = 0; done < part.bytes; done += 16)
        check(block, part.start + done, part.bytes - done < 16 ? part.bytes - done : 16, kind,
              kind == ACCESS_READ ? whole : (byte_range){0}, code);
}

void lki_check_range(const void *address, size_t bytes, unsigned kind, const void *code)
{
    byte_range whole = {address, bytes};
    check_part(whole, whole, kind, code);
}

static void check_piece_of_vector(const char *address, size_t bytes, unsigned kind,
                                  const void *code)
{
    byte_range piece = {address, bytes}, vector = lki_running_block()->launch->checker->vector;
    check_part(piece, (uintptr_t)address - (uintptr_t)vector.start < vector.bytes ? vector : piece,
               kind, code);
}

static inline void check_alignment(const char *address, int alignment, const void *code)
{
    if ((uintptr_t)address & (uintptr_t)(alignment - 1))
        lki_report_misaligned(lki_running_block(), address, (size_t)alignment, code);
}

void lki_check_atomic(emu_block *block, const lki_atomic *atomic, const void *code)
{
    unsigned kind = ACCESS_ATOMIC | (atomic->op != LKI_ATOMIC_LOAD ? ACCESS_WRITE : 0) |
                    (atomic->scope == LK_SCOPE_BLOCK ? ACCESS_BLOCK_SCOPE : 0);
    bool reads = atomic->op != LKI_ATOMIC_STORE && atomic->op != LKI_ATOMIC_EXCHANGE;
    byte_range load = {atomic->address, reads ? (size_t)atomic->bytes : 0};
    check(block, atomic->address, (size_t)atomic->bytes, kind, load, code);
    check_alignment(atomic->address, atomic->bytes, code);
    lki_order_atomic(block, atomic);
}

HOT void move_checked(void *to, const void *from, size_t bytes, unsigned kind, const void *code)
{
    const char *address = kind == ACCESS_WRITE ? to : from;
    if (!lki_check_quickly(address, bytes, kind, code))
        check_piece_of_vector(address, bytes, kind, code);
    memcpy(to, from, bytes);
}

HOT void move_any_size(void *to, const void *from, int bytes, unsigned kind, const void *code)
{
    if (bytes == 4)
        move_checked(to, from, 4, kind, code);
    else if (bytes == 16)
        move_checked(to, from, 16, kind, code);
    else
        move_checked(to, from, (size_t)bytes, kind, code);
}

void lk_emu_read(void *to, const void *from, int bytes, int alignment)
{
    move_any_size(to, from, bytes, ACCESS_READ, CALLER);
    check_alignment(from, alignment, CALLER);
}

void lk_emu_write(void *to, const void *from, int bytes, int alignment)
{
    move_any_size(to, from, bytes, ACCESS_WRITE, CALLER);
    check_alignment(to, alignment, CALLER);
}
