/* Checks of buffers as such: what they are bound to, and what their users promise. */
#include "emu/check/checker.h"

#include <inttypes.h>
#include <stdio.h>

static void log_binding(emu_block *block, const void *base, int64_t size, const void *code)
{
    checker *self = block->launch->checker;
    int thread = lk_emu_running.lane->thread, lane = thread & ((1 << self->wave_shift) - 1);
    if (self->binding_wave != thread >> self->wave_shift) /* threads that run as plain calls */
        lki_check_uniform_bindings(block);
    binding_log *log = self->bindings, *end = log + self->binding_count;
    while (log < end && log->code != code)
        log++;
    if (log == end) {
        if (self->binding_count == MAX_BINDINGS)
            return;
        self->binding_count++;
        self->binding_wave = thread >> self->wave_shift;
        log->code = code;
        log->lanes = 0;
    }
    bool again = log->lanes >> lane & 1;
    log->lanes |= UINT64_C(1) << lane;
    log->hashes[lane] =
        lki_mix(lki_mix(again ? log->hashes[lane] : 0, (uintptr_t)base), (uint64_t)size);
    log->counts[lane] = again ? log->counts[lane] + 1 : 1;
}

/* Lanes that made a call equally often are taken to have made it together. */
void lki_check_uniform_bindings(emu_block *block)
{
    checker *self = block->launch->checker;
    int first_thread = self->binding_wave << self->wave_shift;
    for (const binding_log *log = self->bindings; log < self->bindings + self->binding_count;
         log++) {
        int first = lki_lowest_bit(log->lanes);
        LKI_EACH_LANE (i, log->lanes)
            if (log->hashes[i] != log->hashes[first] && log->counts[i] == log->counts[first] &&
                lki_is_new_finding(block, log->code, self)) {
                emu_place one = {"binding", log->code, NULL, block->number, first_thread + (int)i};
                emu_place other = {"another binding", log->code, NULL, block->number,
                                   first_thread + first};
                lki_report(
                    block->launch, "buffer differs across a wave", &one, &other,
                    "a wave has one descriptor: bind what all lanes share, and vary the offset");
            }
    }
    self->binding_count = 0;
}

static bool is_lds(lk_space space)
{
    return space == LK_SPACE_SHARED || space == LK_SPACE_SHARED_CLUSTER;
}

static size_t bytes_of(int64_t elements, int element)
{
    size_t bytes;
    return __builtin_mul_overflow((size_t)elements, (size_t)element, &bytes) ? SIZE_MAX : bytes;
}

void lk_emu_check_binding(lk_space space, const void *base, int64_t size, int element)
{
    emu_block *block = lki_running_block();
    if (space == LK_SPACE_GLOBAL)
        log_binding(block, base, size, CALLER);
    if (size == 0 || space == LK_SPACE_LOCAL)
        return;
    const region *where =
        lki_region_of(block, base, bytes_of(size, element), lki_a_binding, CALLER);
    lk_space actual = !where ? LK_SPACE_GENERIC : where->array ? LK_SPACE_SHARED : LK_SPACE_GLOBAL;
    if (actual == (is_lds(space) ? LK_SPACE_SHARED : LK_SPACE_GLOBAL))
        return;
    emu_place place = lki_here("binding", CALLER, NULL);
    lki_report(block->launch, where ? "pointer into another address space" : "host or wild pointer",
               &place, NULL, "a %s buffer is bound to %p, which is %s", lk_space_name(space), base,
               !where         ? "a local variable or a host constant"
               : where->array ? "LDS"
                              : "global memory");
    lki_abandon();
}

static __attribute__((cold)) void report_access(const char *kind, const void *code,
                                                const void *base, int64_t size, int64_t at,
                                                int width, const char *problem)
{
    emu_block *block = lki_running_block();
    emu_place place = lki_here("access", code, NULL);
    char where[512] = "registers";
    const region *bound = size ? lki_region_of(block, base, 1, lki_a_binding, code) : NULL;
    if (bound)
        lki_describe_bytes(bound, base, where, sizeof where);
    lki_report(block->launch, kind, &place, NULL,
               "%d elements at %" PRId64 " of a buffer of %" PRId64 " %s; it starts at %s", width,
               at, size, problem, size ? where : "nothing");
}

/* Not a function, which the compiler would find never to return: see lki_abandon. */
#define STOP(...) (report_access(__VA_ARGS__), lki_abandon())

static void note_vector(const char *base, int element, int64_t at, int width)
{
    int before = at >= 0 ? 0 : at > -width ? (int)-at : width;
    lki_running_block()->launch->checker->vector = (byte_range){
        (const char *)((uintptr_t)base + (uintptr_t)(at + before) * (uintptr_t)element),
        (size_t)(width - before) * (size_t)element};
}

void lk_emu_check_access(lk_space space, const void *base, int64_t size, int element, int64_t at,
                         int width)
{
    note_vector(base, element, at, width);
    if (is_lds(space) && (at < 0 || at > size - width))
        STOP("access outside an LDS array", CALLER, base, size, at, width, "do not lie inside it");
    if (space == LK_SPACE_GLOBAL && bytes_of(size, element) > LK_MAX_WINDOW_BYTES && at < size &&
        at > (int64_t)(LK_MAX_WINDOW_BYTES / (uint32_t)element) - width)
        STOP("access beyond a buffer's reach", CALLER, base, size, at, width,
             "lie past the 4 GiB that one binding reaches, so use lk_window");
}

void lk_emu_check_promise(lk_space space, const void *base, int64_t size, int element, int64_t at,
                          int64_t scalar_at, int width)
{
    const char *broken = NULL;
    int64_t reach = LK_MAX_WINDOW_BYTES / (uint32_t)element,
            first = (int64_t)((uint64_t)at + (uint64_t)scalar_at);
    uintptr_t alignment = width * element < 16 ? (uintptr_t)width * (uintptr_t)element : 16;
    note_vector(base, element, first, width);
    if (space == LK_SPACE_GLOBAL)
        log_binding(lki_running_block(), NULL, scalar_at, CALLER);
    if (at < 0 || scalar_at < 0 || at > reach || scalar_at > reach || first > reach - width)
        broken = "have a negative offset, or one past 4 GiB";
    else if (at >= size && !is_lds(space))
        return;
    else if (first > size - width)
        broken = "cross its end";
    else if (space != LK_SPACE_LOCAL &&
             ((uintptr_t)base + (uintptr_t)first * (uintptr_t)element) % alignment)
        broken = "are not aligned to their size";
    if (broken)
        STOP("broken promise of a fast access", CALLER, base, size, first, width, broken);
}
