#include "runtime/arch.h"

#include <stddef.h>
#include <strings.h>

#define ROW(name) {#name, LKI_TRAITS_##name},
const lki_arch lki_archs[LKI_ARCH_COUNT] = {LKI_ARCHITECTURES(ROW)};

const lki_arch *lki_arch_named(const char *name)
{
    for (int i = 0; i < LKI_ARCH_COUNT; i++)
        if (strcasecmp(name, lki_archs[i].name) == 0)
            return &lki_archs[i];
    return NULL;
}
