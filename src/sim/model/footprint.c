#include "sim/model/footprint.h"

#include "emu/check/banks.h"

int lki_stream_of(stream_table *table, const sim_launch *launch, const char *address)
{
    for (int i = 0; i < table->count; i++)
        if ((uintptr_t)address - table->spans[i].start < table->spans[i].bytes)
            return FIRST_DATA_STREAM + i;
    lk_device *device = launch->common.device;
    pthread_mutex_lock(&device->memory_lock);
    const lki_allocation *found = lki_allocation_at(&device->allocations, address);
    span whole = found ? (span){(uintptr_t)found->span, found->span_bytes} : (span){0};
    pthread_mutex_unlock(&device->memory_lock);
    if (!found)
        return ARGUMENT_STREAM;
    if (FIRST_DATA_STREAM + table->count < STREAMS)
        table->spans[table->count++] = whole;
    return FIRST_DATA_STREAM + table->count - 1;
}

int lki_list_lines(const lane_places *places, int line_bytes, uint64_t lines[MOST_LINES])
{
    int count = 0, shift = __builtin_ctz((unsigned)line_bytes);
    uint64_t greatest = 0, latest = 0;
    LKI_EACH_LANE (lane, global_lanes(places)) {
        uintptr_t first = (uintptr_t)places->at[lane];
        uint64_t last = (first + bytes_of_lane(places, lane) - 1) >> shift;
        for (uint64_t line = first >> shift; line <= last; latest = line++) {
            int known = line > greatest ? 0 : count;
            while (known && line != latest && lines[known - 1] != line)
                known--;
            if (!known)
                lines[count++] = line;
            greatest = line > greatest ? line : greatest;
        }
    }
    return count;
}

/* Each group of lanes takes as many cycles as its busiest bank has different addresses. Atomics on
 * one address take turns too. */
int lki_bank_cycles(const sim_wave *wave, const lane_places *places, memory_action action)
{
    enum { GROUPS = 8, BANKS = 64 };
    const lki_arch *arch = wave->program->arch;
    bool writes = action != LOAD;
    unsigned width = places->bytes <= 4 ? 4 : places->bytes <= 8 ? 8 : 16;
    unsigned banks = (unsigned)lki_bank_count(arch, writes) * 4 / width, words[MAX_LANES];
    uint8_t latest[GROUPS][BANKS] = {{0}}, earlier[MAX_LANES], depths[GROUPS] = {0};
    LKI_EACH_LANE (lane, places->lanes & places->in_lds) {
        int group = lki_service_group(arch, (int)lane, places->bytes, writes);
        words[lane] = (unsigned)(places->at[lane] - wave->block->lds) / width;
        uint8_t *chain = &latest[group][words[lane] & (banks - 1)], depth = 1, other = *chain;
        for (; other && (action == ATOMIC || words[other - 1] != words[lane]); depth++)
            other = earlier[other - 1];
        if (other)
            continue;
        earlier[lane] = *chain;
        *chain = (uint8_t)(lane + 1);
        depths[group] = depth > depths[group] ? depth : depths[group];
    }
    int cycles = 0;
    for (int group = 0; group < GROUPS; group++)
        cycles += depths[group];
    return cycles;
}
