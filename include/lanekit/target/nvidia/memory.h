/* Global memory on NVIDIA, where the range check is a comparison. */
#ifndef LANEKIT_TARGET_NVIDIA_MEMORY_H
#define LANEKIT_TARGET_NVIDIA_MEMORY_H

#include <lanekit/target/nvidia/instructions.h>

LK_DEVICE bool lki_range_check_is_exact(int element_bytes)
{
    (void)element_bytes;
    return false;
}

LK_DEVICE int lki_global_alignment(int bytes)
{
    return bytes;
}

LK_DEVICE bool lki_has_packed_add(lk_type type, lk_space space)
{
    (void)type, (void)space;
    return true;
}

LK_DEVICE void lki_global_load(void *to, int bytes, lki_range range, uint32_t offset,
                               uint32_t scalar_offset, int cache)
{
    if (LKI_LIKELY(offset < range.bytes))
        lki_ld_global(to, range.base + scalar_offset + offset, bytes, cache);
    else
        LKI_SET_BYTES(to, 0, bytes);
}

LK_DEVICE void lki_global_store(const void *from, int bytes, lki_range range, uint32_t offset,
                                uint32_t scalar_offset, int cache)
{
    if (LKI_LIKELY(offset < range.bytes))
        lki_st_global(range.base + scalar_offset + offset, from, bytes, cache);
}

enum { LKI_ASYNC_BYTES = 16 };

LK_DEVICE void lki_copy_async(char *wave_start, int lane, lki_range range, uint32_t offset)
{
    bool inside = offset < range.bytes;
    lki_cp_async(wave_start + 16 * lane, range.base + (inside ? offset : 0), inside ? 16 : 0);
}

LK_DEVICE void lki_pointer_load(void *to, const void *from, int bytes)
{
    lki_ld_global(to, from, bytes, LK_CACHE_DEFAULT);
}

LK_DEVICE void lki_pointer_store(void *to, const void *from, int bytes)
{
    lki_st_global(to, from, bytes, LK_CACHE_DEFAULT);
}

LK_DEVICE char *lki_known_uniform_address(char *address)
{
    return address;
}

#endif
