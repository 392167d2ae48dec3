#include "sim/model/part.h"

#include <lanekit/index.h>
#include <lanekit/math.h>

#define FIRST(name, first, second, third, source) .name = (first),
#define SECOND(name, first, second, third, source) .name = (second),
#define THIRD(name, first, second, third, source) .name = (third),
const timing lki_timings[] = {{LKI_TIMING(FIRST)}, {LKI_TIMING(SECOND)}, {LKI_TIMING(THIRD)}};
static const char *const calibrated[] = {LKI_CALIBRATED_TARGETS};

enum { MIB = 1 << 20, LARGEST_L2_MEBIBYTES = 8 };

/* Scales what a chiplet shares by its compute units. A small last cache is the L2 itself. */
static void adapt_borrowed(gpu_part *part, const lki_arch *lender)
{
    const lki_arch *arch = part->arch;
    timing *own = &part->timing;
    double scale =
        (double)(arch->compute_units * lender->chiplets) / (lender->compute_units * arch->chiplets);
    own->l2_bus_bytes *= scale;
    own->atomic_gigabytes *= scale;
    own->dispatch_cycles /= scale;
    own->fabric_bus_bytes =
        lk_max(own->fabric_bus_bytes * scale,
               1000.0 * arch->gigabytes_per_second / arch->megahertz / arch->chiplets);
    own->droop_megahertz = 0;
    if (arch->cache_mebibytes <= LARGEST_L2_MEBIBYTES) {
        own->l2_mebibytes = arch->cache_mebibytes;
        part->last_cache_bytes = 0;
    }
    if (arch->family == LK_FAMILY_RDNA2 || arch->family == LK_FAMILY_RDNA3) {
        own->registers = 1024; /* Only the largest chips have more. */
        own->register_granule = 16;
    }
}

gpu_part lki_part_of(const lki_arch *arch, part_choice chosen)
{
    int column = lki_is_cdna(arch) ? 0 : 2;
    for (int i = 0; i < (int)(sizeof calibrated / sizeof *calibrated); i++)
        column = strcmp(arch->name, calibrated[i]) == 0 ? i : column;
    const lki_arch *lender = lki_arch_named(calibrated[column]);
    gpu_part part = {.arch = arch,
                     .timing = lki_timings[column],
                     .is_calibrated = lender == arch,
                     .compute_units =
                         chosen.compute_units ? chosen.compute_units : arch->compute_units,
                     .megahertz = chosen.megahertz ? chosen.megahertz : arch->megahertz,
                     .last_cache_bytes = (double)arch->cache_mebibytes * MIB};
    int needed = lk_ceil_div(part.compute_units * arch->chiplets, arch->compute_units);
    part.chiplets = chosen.chiplets ? chosen.chiplets : lk_min(needed, arch->chiplets);
    if (!part.is_calibrated)
        adapt_borrowed(&part, lender);
    if (chosen.megahertz)
        part.timing.droop_megahertz = 0;
    return part;
}

occupancy lki_occupancy_of(const gpu_part *part, const sim_launch *launch)
{
    enum { WGP_MODE = 1 << 29, LDS_GRANULES = 128 };
    const sim_program *program = launch->program;
    const lki_arch *arch = part->arch;
    bool is_paired =
        !lki_is_cdna(arch) && program->descriptor.rsrc1 & WGP_MODE && part->compute_units > 1;
    occupancy fit = {.halves = is_paired ? 2 : 1,
                     .simds = is_paired || lki_is_cdna(arch) ? 4 : 2,
                     .block_waves = lk_ceil_div(launch->common.request->threads, arch->wave_size)};
    fit.units = part->compute_units / fit.halves;
    int granule = (int)part->timing.register_granule;
    int registers = lk_ceil_div(program->vgprs + program->agprs, granule) * granule;
    int simd_waves = (int)lk_min(part->timing.waves, part->timing.registers / registers);
    fit.blocks = simd_waves * fit.simds / fit.block_waves;
    int granules = lk_ceil_div((int)launch->shared_bytes, arch->shared_bytes / LDS_GRANULES);
    if (granules)
        fit.blocks = lk_min(fit.blocks, fit.halves * LDS_GRANULES / granules);
    return fit;
}
