/* Adds up a profile's cycles by source line. */
#include "emu/locations.h"
#include "sim/model/estimates.h"

#include <stdlib.h>

static double total_of(const double cycles[ACTIVITIES])
{
    double total = 0;
    for (int i = 0; i < ACTIVITIES; i++)
        total += cycles[i];
    return total;
}

static double share_of(const lk_estimate_line *line)
{
    return line->issuing + line->matrix + line->vector + line->lds + line->memory + line->barrier;
}

static int costliest_first(const void *a, const void *b)
{
    const lk_estimate_line *first = a, *second = b;
    double x = share_of(first), y = share_of(second);
    return x != y ? (x < y) - (x > y) : strcmp(first->location, second->location);
}

/* The device's own copies last only until a module is unloaded. */
static bool copy_locations(emu_launch *launch, kernel_estimate *estimate, const void **codes)
{
    size_t count = estimate->kernel->program.count, bytes = 1;
    lki_look_up_locations(launch, codes, count);
    for (size_t i = 0; i < count; i++)
        bytes += codes[i] ? strlen(lki_location(launch, codes[i])) + 1 : 0;
    char *next = estimate->names = malloc(bytes);
    for (size_t i = 0; next && i < count; i++)
        if (codes[i]) {
            estimate->locations[i] = next;
            next = stpcpy(next, lki_location(launch, codes[i])) + 1;
        }
    return next != NULL;
}

static bool find_locations(lk_device *device, kernel_estimate *estimate)
{
    const sim_program *program = &estimate->kernel->program;
    const void **codes = (const void **)calloc(program->count, sizeof *codes);
    if (!codes)
        return false;
    for (size_t i = 0; i < program->count; i++)
        if (total_of(estimate->profile.cycles[i]) > 0)
            codes[i] = program->object->image + program->instructions[i].address;
    sim_launch launch;
    lki_describe_sim_launch(&launch, device, &estimate->request, estimate->kernel);
    pthread_mutex_t *lock = &lki_emu_device(device)->report_lock;
    pthread_mutex_lock(lock);
    bool has_memory = copy_locations(&launch.common, estimate, codes);
    pthread_mutex_unlock(lock);
    free((void *)codes);
    return has_memory;
}

static bool add_up_lines(kernel_estimate *estimate, size_t count, lki_map *by_location)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += total_of(estimate->profile.cycles[i]);
    for (size_t i = 0; i < count; i++) {
        if (!estimate->locations[i])
            continue;
        void **slot = lki_map_slot(by_location, lki_hash_text(estimate->locations[i]) | 1);
        if (!slot)
            return false;
        lk_estimate_line *line = *slot = *slot ? *slot : &estimate->lines[estimate->line_count++];
        const double *cycles = estimate->profile.cycles[i];
        line->location = estimate->locations[i];
        line->issuing += cycles[ISSUING] / total;
        line->matrix += cycles[AWAITING_MATRIX] / total;
        line->vector += cycles[AWAITING_VECTOR] / total;
        line->lds += cycles[AWAITING_LDS] / total;
        line->memory += cycles[AWAITING_MEMORY] / total;
        line->barrier += cycles[AWAITING_BARRIER] / total;
    }
    qsort(estimate->lines, estimate->line_count, sizeof *estimate->lines, costliest_first);
    return true;
}

lk_status lki_find_lines(lk_device *device, kernel_estimate *estimate)
{
    if (!estimate->kernel)
        return LK_OK;
    size_t count = estimate->kernel->program.count;
    lki_map by_location = {0};
    estimate->lines = calloc(count, sizeof *estimate->lines);
    estimate->locations = (const char **)calloc(count, sizeof *estimate->locations);
    bool has_memory = estimate->lines && estimate->locations && find_locations(device, estimate) &&
                      add_up_lines(estimate, count, &by_location);
    lki_map_clear(&by_location, false);
    if (!has_memory) {
        lki_free_lines(estimate);
        return NO_HOST_MEMORY("a kernel's lines");
    }
    estimate->kernel = NULL;
    return LK_OK;
}

void lki_free_lines(kernel_estimate *estimate)
{
    free(estimate->lines);
    free((void *)estimate->locations);
    free(estimate->names);
    estimate->lines = NULL;
    estimate->locations = NULL;
    estimate->names = NULL;
    estimate->line_count = 0;
}
