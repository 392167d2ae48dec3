/* Counts per source line. Lanes run one after another, so a wave's instruction is put together
 * afterwards, from each lane's n-th access at one site. */
#include "emu/check/banks.h"
#include "emu/check/checker.h"
#include "emu/locations.h"
#include "runtime/grow.h"

void lki_profile_access(emu_block *block, const region *where, const char *address, size_t bytes,
                        record access)
{
    checker *self = block->launch->checker;
    if (!MAKE_ROOM(self->log, self->log_count, self->log_capacity)) {
        lki_out_of_memory(block->launch, "the profile");
        lki_abandon();
    }
    site_state *site = &self->sites[site_of(access)];
    int lane = thread_of(access) & ((1 << self->wave_shift) - 1);
    uint64_t owner = self->passes * 64 + (uint64_t)lane + 1;
    site->turn = site->turn_owner == owner ? site->turn + 1 : 0;
    site->turn_owner = owner;
    self->log[self->log_count++] = (logged_access){(uintptr_t)address,
                                                   site->turn,
                                                   (uint16_t)site_of(access),
                                                   (uint8_t)lane,
                                                   (uint8_t)bytes,
                                                   where->array != NULL,
                                                   (kind_of(access) & ACCESS_WRITE) != 0};
}

static int by_instruction_then_address(const void *left, const void *right)
{
    const logged_access *a = left, *b = right;
    if (a->site != b->site)
        return a->site - b->site;
    if (a->turn != b->turn)
        return a->turn < b->turn ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

/* The accesses are sorted by address, so whatever lies below a high-water mark has been counted. */
static uint64_t bank_conflicts(const lki_arch *arch, const logged_access *accesses, size_t count)
{
    uint8_t demand[8][64] = {{0}}, cycles[8] = {0};
    uintptr_t counted[8] = {0};
    for (const logged_access *a = accesses; a < accesses + count; a++) {
        int group = lki_service_group(arch, a->lane, a->bytes, a->writes);
        uintptr_t dword = a->address / 4 > counted[group] ? a->address / 4 : counted[group];
        for (; dword <= (a->address + a->bytes - 1) / 4; counted[group] = ++dword) {
            uint8_t *bank = &demand[group][dword % (uintptr_t)lki_bank_count(arch, a->writes)];
            cycles[group] = ++*bank > cycles[group] ? *bank : cycles[group];
        }
    }
    uint64_t conflicts = 0;
    for (int group = 0; group < 8; group++)
        conflicts += cycles[group] > 1 ? cycles[group] - 1U : 0;
    return conflicts;
}

static uint64_t distinct_units(const logged_access *accesses, size_t count, uintptr_t unit)
{
    uint64_t units = 0;
    uintptr_t counted = 0;
    for (const logged_access *a = accesses; a < accesses + count; a++) {
        uintptr_t first = a->address / unit, end = (a->address + a->bytes - 1) / unit + 1;
        if (end > counted) {
            units += end - (first > counted ? first : counted);
            counted = end;
        }
    }
    return units;
}

void lki_profile_pass(checker *self)
{
    const lki_arch *arch = self->launch->arch;
    qsort(self->log, self->log_count, sizeof *self->log, by_instruction_then_address);
    for (const logged_access *first = self->log, *end = first + self->log_count; first < end;) {
        size_t count = 1;
        while (first + count < end && first[count].site == first->site &&
               first[count].turn == first->turn)
            count++;
        lk_profile_line *counts = &self->sites[first->site].counts;
        if (first->shared) {
            counts->shared_instructions++;
            counts->bank_conflicts += bank_conflicts(arch, first, count);
        } else {
            counts->global_instructions++;
            counts->useful_bytes += distinct_units(first, count, 1);
            counts->touched_bytes += distinct_units(first, count, (uintptr_t)arch->cache_line) *
                                     (uint64_t)arch->cache_line;
        }
        first += count;
    }
    self->log_count = 0;
    self->passes++;
}

void lki_profile_barrier(emu_block *block)
{
    checker *self = block->launch->checker;
    for (const emu_wave *wave = block->waves; wave < block->waves + block->wave_count; wave++) {
        if (!wave->live)
            continue;
        unsigned number = lki_site_number(self, wave->lanes[lki_lowest_bit(wave->live)].site, true);
        self->sites[number].counts.barriers++;
    }
}

void lki_profile_matrix(emu_block *block, const char *site, int instructions)
{
    checker *self = block->launch->checker;
    unsigned number = lki_site_number(self, site, true);
    self->sites[number].counts.matrix_instructions += (uint64_t)instructions;
}

static lk_profile_line *line_for(emu_device *device, const char *kernel, const char *location)
{
    for (size_t i = 0; i < device->profile_count; i++)
        if (device->profile[i]->kernel == kernel &&
            strcmp(device->profile[i]->location, location) == 0)
            return device->profile[i];
    lk_profile_line *line = NULL;
    if (MAKE_ROOM(device->profile, device->profile_count, device->profile_capacity) &&
        (line = malloc(sizeof *line))) {
        *line = (lk_profile_line){.kernel = kernel, .location = location};
        device->profile[device->profile_count++] = line;
    }
    return line;
}

static bool publish(checker *self, emu_device *device)
{
    const void **codes = (const void **)calloc(self->site_count, sizeof *codes);
    if (!codes)
        return false;
    for (size_t i = 0; i < self->site_count; i++)
        codes[i] = self->sites[i].code;
    lki_look_up_locations(self->launch, codes, self->site_count);
    free((void *)codes);
    for (const site_state *site = self->sites; site < self->sites + self->site_count; site++) {
        const lk_profile_line *add = &site->counts;
        if (!(add->shared_instructions | add->global_instructions | add->barriers |
              add->matrix_instructions))
            continue;
        lk_profile_line *line =
            line_for(device, self->launch->request->kernel->name,
                     site->text ? site->text : lki_location(self->launch, site->code));
        if (!line)
            return false;
        line->shared_instructions += add->shared_instructions;
        line->bank_conflicts += add->bank_conflicts;
        line->global_instructions += add->global_instructions;
        line->useful_bytes += add->useful_bytes;
        line->touched_bytes += add->touched_bytes;
        line->barriers += add->barriers;
        line->matrix_instructions += add->matrix_instructions;
    }
    return true;
}

void lki_publish_profile(checker *self)
{
    emu_device *device = lki_emu_device(self->launch->device);
    pthread_mutex_lock(&device->report_lock);
    bool published = publish(self, device);
    pthread_mutex_unlock(&device->report_lock);
    if (!published)
        lki_out_of_memory(self->launch, "the profile");
}

void lki_clear_profile(emu_device *device)
{
    pthread_mutex_lock(&device->report_lock);
    for (size_t i = 0; i < device->profile_count; i++)
        free(device->profile[i]);
    free((void *)device->profile);
    device->profile = NULL;
    device->profile_count = device->profile_capacity = 0;
    pthread_mutex_unlock(&device->report_lock);
}
