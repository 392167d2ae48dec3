#include "sim/model/paths.h"

#include <lanekit/math.h>

#include <math.h>

enum { MIB = 1 << 20, SECTOR_BYTES = 64 };

void lki_open_paths(unit_paths *paths, const surroundings *around)
{
    const timing *times = &around->part->timing;
    double gigahertz = around->megahertz / 1000;
    double in_chiplet = around->chiplet_blocks / around->unit_blocks;
    double in_device = around->device_blocks / around->unit_blocks;
    memset(paths, 0, sizeof *paths);
    paths->around = around;
    paths->cycles_per_byte[L2_CACHE] = in_chiplet / (times->l2_bus_bytes * times->l2_share);
    paths->cycles_per_byte[FABRIC] = in_chiplet / times->fabric_bus_bytes;
    paths->cycles_per_byte[MEMORY] =
        in_device * gigahertz / (around->part->arch->gigabytes_per_second * times->memory_share);
    paths->atomic_cycles_per_byte = in_chiplet * gigahertz / times->atomic_gigabytes;
}

static double occupy(double *free, double now, double cycles)
{
    return *free = later(*free, now) + cycles;
}

static double use_banks(unit_paths *paths, int half, double now, double cycles, double weight)
{
    paths->busy[LDS_BANKS] += weight * cycles / paths->around->halves;
    return occupy(&paths->banks_free[half], now, cycles);
}

/* A permutation between lanes goes the same way, as a dword for each lane with no conflict. */
service lki_serve_lds(unit_paths *paths, int pair, int half, double now, const instruction *which,
                      const event *what)
{
    const timing *times = &paths->around->part->timing;
    lds_bus *bus = &paths->buses[pair];
    bool is_access = which->traits & IS_ACCESS;
    bool sends_data = is_access && which->memory.action != LOAD;
    double address_bytes = 4.0 * paths->around->part->arch->wave_size;
    double bytes = is_access ? what->bytes : address_bytes;
    double sent = occupy(&bus->out_free, now,
                         sends_data ? (address_bytes + bytes) / times->lds_write_bus_bytes
                                    : address_bytes / times->lds_bus_bytes);
    double cycles = is_access ? what->bank_cycles : bytes / times->lds_bus_bytes;
    /* A slow write holds up only its own bus, while the banks serve the other. */
    double served = later(sent, use_banks(paths, half, now, cycles, what->weight));
    if (is_register(which->to[0]))
        served = occupy(&bus->back_free, served - cycles, bytes / times->lds_bus_bytes) +
                 lk_max(0.0, cycles - bytes / times->lds_bus_bytes);
    push_time(&bus->served, served);
    return (service){.sent = sends_data ? sent : now,
                     .done = served + times->lds_latency_cycles,
                     .has_room = time_before(&bus->served, (unsigned)times->lds_queue - 1)};
}

/* How many of an access's lines miss each cache. */
typedef struct misses {
    double l1, l2, last_cache;
} misses;

static misses count_misses(const surroundings *around, const instruction *which, const event *what)
{
    const gpu_part *part = around->part;
    if (what->stream == SCRATCH_STREAM)
        return (misses){.l1 = what->lines};
    miss_shares shares = around->misses[what->stream];
    double l1_bytes = part->timing.l1_bytes * around->halves / around->unit_blocks;
    misses found = {0};
    for (int i = 0; i < what->lines; i++) {
        double distance = around->trace->touches[what->first_line + (uint32_t)i].distance;
        if (distance <= l1_bytes && !which->memory.is_scoped)
            continue;
        bool is_new = isinf(distance);
        double gone = is_new ? 1
                             : 1 - chance_to_stay(distance * shares.l2 * around->chiplet_blocks,
                                                  part->timing.l2_mebibytes * MIB);
        double wholly_gone =
            is_new ? 1
                   : 1 - chance_to_stay(distance * shares.last_cache * around->device_blocks,
                                        part->last_cache_bytes);
        found.l1++;
        found.l2 += gone * shares.l2;
        found.last_cache += gone * wholly_gone * shares.last_cache;
    }
    return found;
}

static double move(unit_paths *paths, resource through, double now, double bytes, double weight)
{
    double cycles = bytes * paths->cycles_per_byte[through];
    paths->busy[through] += weight * cycles;
    if (through == MEMORY && bytes)
        paths->idle_memory += lk_max(0.0, now - paths->free[MEMORY]);
    return bytes ? occupy(&paths->free[through], now, cycles) : now;
}

/* Whether the fractions of lines have added up to a whole one, whose latency is then paid. */
static bool comes_due(double *owed, double lines)
{
    bool is_due = (*owed += lines) >= 1 - 1e-9;
    *owed = is_due ? *owed - floor(*owed + 1e-9) : *owed;
    return is_due;
}

static double latency_beyond_l1(const surroundings *around, bool misses_l2, bool misses_last)
{
    const timing *times = &around->part->timing;
    double nanoseconds = misses_last ? times->memory_nanoseconds
                         : misses_l2 ? times->last_cache_nanoseconds
                                     : 0;
    return times->l2_latency_cycles + nanoseconds * around->megahertz / 1000;
}

static double fetch(unit_paths *paths, double start, misses missed, double weight)
{
    const gpu_part *part = paths->around->part;
    double line = part->arch->cache_line;
    if (!missed.l1)
        return start + part->timing.l1_latency_cycles;
    double queued = move(paths, L2_CACHE, start, missed.l1 * line, weight);
    queued = later(queued, move(paths, FABRIC, start, missed.l2 * line, weight));
    queued = later(queued, move(paths, MEMORY, start, missed.last_cache * line, weight));
    return queued + latency_beyond_l1(paths->around, comes_due(&paths->l2_misses, missed.l2),
                                      comes_due(&paths->last_misses, missed.last_cache));
}

/* L2 takes a write by sectors, at half its rate, and merges them. The last cache lets memory take
 * the bytes whenever it is idle. Scratch stays in L2. */
static double store(unit_paths *paths, double start, const instruction *which, const event *what)
{
    double sector_bytes = lk_max(what->lines * SECTOR_BYTES, (int)what->bytes);
    double bytes = what->stream == SCRATCH_STREAM ? 0 : what->bytes;
    double queued = move(paths, L2_CACHE, start, 2 * sector_bytes, what->weight);
    bool is_atomic = which->memory.action == ATOMIC;
    if (is_atomic) {
        double cycles = sector_bytes * paths->atomic_cycles_per_byte;
        paths->busy[FABRIC] += what->weight * cycles;
        queued = later(queued, occupy(&paths->atomics_free, start, cycles));
    } else {
        queued = later(queued, move(paths, FABRIC, start, bytes, what->weight));
        move(paths, MEMORY, start, bytes, what->weight);
        double deferred = lk_min(paths->idle_memory, bytes * paths->cycles_per_byte[MEMORY]);
        paths->idle_memory -= deferred;
        queued = later(queued, paths->free[MEMORY] -= deferred);
    }
    return queued + latency_beyond_l1(paths->around, is_atomic, false);
}

/* A line that is on its way holds its place in L1, so L1's size limits the bytes in flight. */
static double wait_for_room(l1_cache *l1, double start, double bytes, double capacity)
{
    while (l1->oldest != l1->newest &&
           (l1->bytes_in_flight + bytes > capacity || l1->newest - l1->oldest == MOST_IN_FLIGHT)) {
        start = later(start, l1->in_flight[l1->oldest % MOST_IN_FLIGHT].done);
        l1->bytes_in_flight -= l1->in_flight[l1->oldest++ % MOST_IN_FLIGHT].bytes;
    }
    return start;
}

service lki_serve_memory(unit_paths *paths, int half, double now, const instruction *which,
                         const event *what)
{
    enum { ADDRESSES_PER_CYCLE = 16 };
    const lki_arch *arch = paths->around->part->arch;
    const timing *times = &paths->around->part->timing;
    l1_cache *l1 = &paths->l1[half];
    bool reads = which->memory.action == LOAD || which->memory.action == LOAD_INTO_LDS;
    misses missed = reads ? count_misses(paths->around, which, what) : (misses){0};
    double held = reads ? missed.l1 * arch->cache_line : what->bytes;
    double cycles = later(
        later((double)arch->wave_size / ADDRESSES_PER_CYCLE, what->lines * times->l1_line_cycles),
        what->bytes / times->l1_bus_bytes);
    double start = wait_for_room(l1, later(now, l1->addresses_free), held, times->l1_bytes), done;
    l1->addresses_free = start + cycles;
    if (reads) {
        cycles = lk_max(cycles, held / times->l1_bus_bytes);
        done = l1->data_free =
            later(l1->data_free + cycles, fetch(paths, start, missed, what->weight));
    } else {
        done = store(paths, start, which, what);
    }
    if (which->memory.action == LOAD_INTO_LDS)
        use_banks(paths, half, now, what->bytes / (4.0 * arch->banks), what->weight);
    paths->busy[L1_CACHE] += what->weight * cycles / paths->around->halves;
    l1->in_flight[l1->newest % MOST_IN_FLIGHT].done = done;
    l1->in_flight[l1->newest++ % MOST_IN_FLIGHT].bytes = held;
    l1->bytes_in_flight += held;
    push_time(&l1->started, start);
    return (service){now, done, time_before(&l1->started, (unsigned)times->l1_queue - 1)};
}

double lki_serve_scalar(const unit_paths *paths, const instruction *which, const event *what,
                        bool is_first_block)
{
    const surroundings *around = paths->around;
    bool is_new = what->lines && isinf(around->trace->touches[what->first_line].distance);
    if (which->memory.is_scoped || which->memory.action != LOAD)
        return latency_beyond_l1(around, true, false);
    if (what->stream == ARGUMENT_STREAM && is_first_block && !around->is_warm)
        return latency_beyond_l1(around, true, true);
    if (what->stream == ARGUMENT_STREAM || !is_new)
        return around->part->timing.scalar_hit_cycles;
    miss_shares shares = around->misses[what->stream];
    return latency_beyond_l1(around, shares.l2 > 0.5, shares.last_cache > 0.5);
}
