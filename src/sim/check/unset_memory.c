/* Follows unset bits through memory. LDS and scratch have a bit for each bit; global memory has the
 * emulator's bit for each byte. */
#include "emu/check/checker.h"
#include "emu/check/written.h"
#include "sim/check/check.h"
#include "sim/kernels.h"

#include <inttypes.h>
#include <stdlib.h>

/* The latest store of unset bytes into an allocation, and the part that such stores have reached.
 */
typedef struct unset_origin {
    sim_kernel *kernel;
    lki_launch request;
    emu_place place;
    const char *start, *end;
} unset_origin;

static char *local_shadow(const sim_wave *wave, const lane_places *places, uint64_t lane)
{
    const sim_block *block = wave->block;
    return places->in_lds >> lane & 1 ? block->unset_lds + (places->at[lane] - block->lds)
                                      : block->unset_scratch + (places->at[lane] - block->scratch);
}

/* Returns whether any byte is unset. Only then has it filled in `unset`. */
static bool read_global(sim_wave *wave, const char *address, size_t bytes, char *unset)
{
    const region *where = lki_global_region(wave, address, bytes);
    if (!where || !where->written)
        return false;
    size_t offset = (size_t)(address - where->origin);
    if (bytes <= WIDEST_ACCESS && lki_test_written(where->written, offset, bytes, false))
        return false;
    bool any = false;
    for (size_t i = 0; i < bytes; i++)
        any |= (unset[i] = lki_test_written(where->written, offset + i, 1, false) ? 0 : -1) != 0;
    return any;
}

static void note_origin(sim_wave *wave, const region *where, const char *byte, uint64_t lane)
{
    lki_allocation *allocation =
        lki_allocation_at(&wave->block->common.launch->device->allocations, where->start);
    unset_origin *origin = allocation->unset_origin;
    if (!origin && (origin = allocation->unset_origin = malloc(sizeof *origin)))
        origin->start = origin->end = byte;
    if (!origin) {
        lki_out_of_memory(wave->block->common.launch, "the checker");
        lki_sim_leave(wave);
    }
    origin->kernel = wave->block->launch->kernel;
    origin->request = *wave->block->common.launch->request;
    origin->place = (emu_place){"store of unset bytes", code_of(wave, wave->current), NULL,
                                wave->block->common.number, thread_of_lane(wave, lane)};
    origin->start = byte < origin->start ? byte : origin->start;
    origin->end = byte >= origin->end ? byte + 1 : origin->end;
}

void lki_forget_origins(lk_device *device, const sim_module *module)
{
    pthread_mutex_lock(&device->memory_lock);
    for (size_t i = 0; i < device->allocations.count; i++) {
        unset_origin *origin = device->allocations.sorted[i]->unset_origin;
        if (origin && origin->kernel && origin->kernel->module == module)
            origin->kernel = NULL;
    }
    pthread_mutex_unlock(&device->memory_lock);
}

/* With no `unset`, every byte is set. */
static void write_global(sim_wave *wave, const lane_places *places, uint64_t lane,
                         const char *unset)
{
    size_t bytes = bytes_of_lane(places, lane);
    const region *where = lki_global_region(wave, places->at[lane], bytes);
    if (!where || !where->written)
        return;
    size_t offset = (size_t)(places->at[lane] - where->origin);
    lki_test_written(where->written, offset, bytes, true);
    for (size_t i = 0; unset && i < bytes; i++)
        if (unset[i]) {
            lki_unmark_written(where->written, offset + i);
            note_origin(wave, where, places->at[lane] + i, lane);
        }
}

static bool is_zero(const char *bytes, size_t count)
{
    static const char zeros[WIDEST_ACCESS];
    return count == WIDEST_ACCESS ? memcmp(bytes, zeros, WIDEST_ACCESS) == 0
                                  : memcmp(bytes, zeros, count) == 0;
}

/* Returns the lanes that have unset bits. `unset` is zero before, and has their bits after. */
static uint64_t read_shadow(sim_wave *wave, const lane_places *places, lane_bytes *unset)
{
    uint64_t found = 0, global = global_lanes(places);
    LKI_EACH_LANE (lane, global)
        found |= (uint64_t)read_global(wave, places->at[lane], bytes_of_lane(places, lane),
                                       unset->of[lane])
                 << lane;
    LKI_EACH_LANE (lane, places->lanes & ~global)
        if (!is_zero(local_shadow(wave, places, lane), (size_t)places->bytes)) {
            memcpy(unset->of[lane], local_shadow(wave, places, lane), (size_t)places->bytes);
            found |= UINT64_C(1) << lane;
        }
    return found;
}

static void fill_unset(sim_wave *wave, const memory_fields *how, operand to, lane_bytes *unset)
{
    lki_fill_registers(wave, how, &wave->check->unset.v[to.number], point_at_own(unset),
                       active_lanes(wave));
    lki_review_rows(wave, to);
}

void lki_load_unset(sim_wave *wave, const memory_fields *how, const lane_places *places, operand to)
{
    lane_bytes unset;
    memset(unset.of, 0, sizeof unset.of);
    if (read_shadow(wave, places, &unset) || how->half)
        fill_unset(wave, how, to, &unset);
    else
        lki_clear_unset_rows(wave, to, active_lanes(wave));
}

static void write_shadow(sim_wave *wave, const lane_places *places, uint64_t lane,
                         const char *unset)
{
    if (global_lanes(places) >> lane & 1)
        write_global(wave, places, lane, unset);
    else if (unset)
        memcpy(local_shadow(wave, places, lane), unset, (size_t)places->bytes);
    else
        memset(local_shadow(wave, places, lane), 0, (size_t)places->bytes);
}

void lki_store_unset(sim_wave *wave, const memory_fields *how, const lane_places *places,
                     operand from)
{
    lane_bytes unset;
    bool any = lki_has_unset_rows(wave, from);
    if (any)
        lki_empty_registers(how, point_at_own(&unset), &wave->check->unset.v[from.number],
                            places->lanes);
    LKI_EACH_LANE (lane, places->lanes)
        write_shadow(wave, places, lane, any ? unset.of[lane] : NULL);
}

/* An atomic leaves its element unset if anything that it combines is. */
void lki_update_unset(sim_wave *wave, const lane_places *places)
{
    static const char ones[8] = {-1, -1, -1, -1, -1, -1, -1, -1};
    const instruction *self = wave->current;
    lane_bytes old;
    memset(old.of, 0, sizeof old.of);
    uint64_t was_unset = read_shadow(wave, places, &old);
    LKI_EACH_LANE (lane, places->lanes) {
        bool is_unset = was_unset >> lane & 1 && self->memory.atomic_op != LKI_ATOMIC_EXCHANGE;
        for (int i = DATA; i <= SECOND_DATA; i++)
            for (int r = 0; r < self->from[i].count; r++)
                is_unset |= self->from[i].kind == VECTOR
                                ? wave->check->unset.v[self->from[i].number + r][lane] != 0
                                : wave->check->unset.s[self->from[i].number + r] != 0;
        write_shadow(wave, places, lane, is_unset ? ones : NULL);
    }
    if (self->to[0].kind == VECTOR)
        fill_unset(wave, &self->memory, self->to[0], &old);
    else if (is_register(self->to[0]))
        memcpy(&wave->check->unset.s[self->to[0].number], old.of[0], self->memory.bytes);
}

void lki_load_unset_scalars(sim_wave *wave, const char *from, size_t bytes, size_t missing)
{
    operand to = wave->current->to[0];
    char *unset = memset(&wave->check->unset.s[to.number], 0, 4 * (size_t)to.count);
    if (bytes)
        read_global(wave, from, bytes, unset);
    memset(unset + bytes, 0xFF, missing);
}

static size_t first_unset(uint8_t *written, size_t offset, size_t end)
{
    while (offset + 32 <= end && lki_test_written(written, offset, 32, false))
        offset += 32;
    while (offset < end && lki_test_written(written, offset, 1, false))
        offset++;
    return offset;
}

/* A download copies a struct's padding too. The unset end of a word is taken for that. */
static size_t first_unset_but_padding(uint8_t *written, size_t offset, size_t end)
{
    offset = first_unset(written, offset, end);
    while (offset < end && lki_test_written(written, offset & ~(size_t)3, 1, false))
        offset = first_unset(written, (offset | 3) + 1, end);
    return offset;
}

static lk_status report_download(lk_device *device, const unset_origin *origin, const char *where)
{
    static const char kind[] = "unset bytes in a download";
    if (!origin->kernel) {
        lki_report_on_host(device, kind, lki_hash_text(where), "  nothing has written %s", where);
        return FAIL(LK_ERROR_KERNEL, "%s: nothing has written %s", kind, where);
    }
    sim_launch launch;
    lki_describe_sim_launch(&launch, device, &origin->request, origin->kernel);
    lki_report(&launch.common, kind, &origin->place, NULL, "the first is %s", where);
    return FAIL(LK_ERROR_KERNEL, "%s", launch.common.message);
}

lk_status lki_check_download(lk_device *device, const void *from, size_t bytes)
{
    char where[512] = "";
    unset_origin origin = {0};
    pthread_mutex_lock(&device->memory_lock);
    const lki_allocation *allocation = lki_allocation_at(&device->allocations, from);
    size_t end = allocation && allocation->written
                     ? (size_t)((const char *)from - allocation->address) + bytes
                     : 0;
    size_t first = end ? first_unset_but_padding(allocation->written, end - bytes, end) : 0;
    if (first < end) {
        const char *byte = allocation->address + first;
        const unset_origin *known = allocation->unset_origin;
        region whole = {
            .start = allocation->address, .bytes = allocation->bytes, .allocation = allocation};
        lki_describe_bytes(&whole, byte, where, sizeof where);
        if (known && byte >= known->start && byte < known->end)
            origin = *known;
    }
    pthread_mutex_unlock(&device->memory_lock);
    return first < end ? report_download(device, &origin, where) : LK_OK;
}
