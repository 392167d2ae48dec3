/* The table of traits, for host code. */
#ifndef RUNTIME_ARCH_H
#define RUNTIME_ARCH_H

#include <lanekit/target/traits.h>

typedef struct lki_arch {
    const char *name;
    int id, isa, wave_size, shared_bytes, banks, cache_line, chiplets;
} lki_arch;

extern const lki_arch lki_archs[LKI_ARCH_COUNT];

#define LKI_ARCH_IN_LIST(name) " " #name
#define LKI_ARCH_LIST LKI_ARCHITECTURES(LKI_ARCH_IN_LIST)

/* NULL if there is none of that name. */
const lki_arch *lki_arch_named(const char *name);

#endif
