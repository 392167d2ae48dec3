/* The emulator's models of PTX instructions. Those that cross lanes are in src/emu/models. */
#ifndef LANEKIT_TARGET_NVIDIA_MODELS_H
#define LANEKIT_TARGET_NVIDIA_MODELS_H

#include <lanekit/target/emu/machine.h>

/* No range check, and an access must be aligned to its whole size. */
LK_DEVICE void lki_ld_global(void *to, const void *from, int bytes, int cache)
{
    (void)cache;
    lki_read(to, LK_SPACE_GLOBAL, from, bytes, bytes);
}

LK_DEVICE void lki_st_global(void *to, const void *from, int bytes, int cache)
{
    (void)cache;
    lki_write(LK_SPACE_GLOBAL, to, from, bytes, bytes);
}

/* Writes 16 bytes, of which those past `source_bytes` are zeros. */
LK_DEVICE void lki_cp_async(void *to, const void *from, int source_bytes)
{
    lki_words loaded = {{0}};
    if (source_bytes != 0)
        lki_read(&loaded, LK_SPACE_GLOBAL, from, 16, 16);
    lki_write_async(to, &loaded, 16, NULL);
}

LK_DEVICE uint32_t lki_shfl_idx(uint32_t value, int lane, uint64_t members, const char *site)
{
    return lki_exchange(LKI_WAIT_SHFL, value, (uint32_t)lane, members, site);
}

#endif
