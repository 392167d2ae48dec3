/* Keeps a launch from reporting one finding twice. */
#include "emu/check/checker.h"

static uint64_t key_of(const void *site, const void *other)
{
    return (lki_mix(1, (uintptr_t)site) + lki_mix(1, (uintptr_t)other)) | 1;
}

bool lki_is_known_finding(const emu_block *block, const void *site, const void *other)
{
    return lki_map_get(&block->launch->checker->findings, key_of(site, other)) != NULL;
}

bool lki_is_new_finding(emu_block *block, const void *site, const void *other)
{
    void **seen = lki_map_slot(&block->launch->checker->findings, key_of(site, other));
    if (seen && *seen)
        return false;
    if (seen)
        *seen = block;
    return true;
}
