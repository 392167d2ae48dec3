/* The table of traits, for host code. */
#ifndef RUNTIME_ARCH_H
#define RUNTIME_ARCH_H

#include <lanekit/target/traits.h>

#include <stdbool.h>

typedef struct lki_arch {
    const char *name;
    int id, isa, wave_size, shared_bytes, banks, cache_line, chiplets;
} lki_arch;

extern const lki_arch lki_archs[LKI_ARCH_COUNT];

#define LKI_ARCH_IN_LIST(name) " " #name
#define LKI_ARCH_LIST LKI_ARCHITECTURES(LKI_ARCH_IN_LIST)

static inline bool lki_is_cdna(const lki_arch *arch)
{
    return arch->isa == LKI_CDNA2 || arch->isa == LKI_CDNA3 || arch->isa == LKI_CDNA4;
}

/* NULL if there is none of that name. */
const lki_arch *lki_arch_named(const char *name);

#endif
