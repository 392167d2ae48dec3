/* The targets' records, for host code. */
#ifndef RUNTIME_ARCH_H
#define RUNTIME_ARCH_H

#include <lanekit/target/traits.h>

#include <stdbool.h>

/* targets.h and families.h say what the members mean. */
typedef struct lki_arch {
    const char *name, *build, *product;
    unsigned machine, build_machine;
    int compute_units, megahertz, cache_mebibytes, gigabytes_per_second;
    int family, wave_size, shared_bytes, shared_array_bytes, banks, cache_line, chiplets;
    int registers, matrix, fp8, copy_bytes, adds;
    unsigned word3, load_bits[3], store_bits[3];
    bool checks_scalar_offset, has_clusters, has_tensor_unit;
} lki_arch;

#define LKI_ARCH_IN_LIST(name, ...) " " #name
#define LKI_ARCH_LIST LKI_TARGETS(LKI_ARCH_IN_LIST)
#define LKI_HOW_TO_ADD_AN_ARCH "to add one, see \"Adding a target\" in docs/architecture.md"
#define LKI_ARCH_NUMBER(name, ...) LKI_ARCH_##name,
enum { LKI_TARGETS(LKI_ARCH_NUMBER) LKI_ARCH_COUNT };

extern const lki_arch lki_archs[LKI_ARCH_COUNT];

static inline bool lki_is_cdna(const lki_arch *arch)
{
    return LKI_IS_CDNA(arch->family);
}

static inline bool lki_is_amd(const lki_arch *arch)
{
    return LKI_IS_CDNA(arch->family) || LKI_IS_RDNA(arch->family);
}

/* How the stand-in for the HIP runtime starts its device's name, so that it is not taken for a GPU.
 */
#define LKI_SIMULATED_GPU "lanekit CPU simulator"

/* NULL if there is none of that name. Features may follow it, as in gfx942:sramecc+:xnack-, and
 * change nothing, since code objects are built for any setting of them. */
const lki_arch *lki_arch_named(const char *name);

#endif
