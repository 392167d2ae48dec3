/* How each architecture's LDS serves a wave. */
#ifndef EMU_CHECK_BANKS_H
#define EMU_CHECK_BANKS_H

#include "runtime/arch.h"

#include <stdbool.h>

/* Lanes with the same number are served together, and conflict if they need different dwords of one
 * bank. Reads follow the measurements in nod-ai/amd-shark-ai, and gfx950's 8-byte write those of
 * HipKittens. CDNA 1 and 2, RDNA 2, and the writes that nobody has measured are taken to be like
 * gfx942. */
static inline int lki_service_group(const lki_arch *arch, int lane, int bytes, bool writes)
{
    int dwords = bytes <= 4 ? 1 : bytes <= 8 ? 2 : 4, quad = lane % 32 / 4;
    if (writes || arch->family == LK_FAMILY_RDNA4 || arch->family == LK_FAMILY_HOPPER)
        return lane / (32 / dwords);
    if (dwords < 4)
        return lane / (arch->banks / dwords);
    if (arch->family == LK_FAMILY_CDNA4)
        return lane / 32 * 2 + (quad == 1 || quad == 2 || quad == 4 || quad == 7);
    return lane / 32 * 4 + (quad < 4 ? quad : (quad - 4) ^ 1);
}

static inline int lki_bank_count(const lki_arch *arch, bool writes)
{
    return writes ? 32 : arch->banks;
}

#endif
