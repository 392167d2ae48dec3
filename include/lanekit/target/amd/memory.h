/* Global memory on AMD: buffer descriptors, whose range check is free. */
#ifndef LANEKIT_TARGET_AMD_MEMORY_H
#define LANEKIT_TARGET_AMD_MEMORY_H

#include <lanekit/target/amd/instructions.h>

/* Whether the range check of a vector is exact for elements of this size. */
LK_DEVICE bool lki_range_check_is_exact(int element_bytes)
{
    return element_bytes >= 4;
}

/* What a load or store of a power of two of bytes needs of its address in global memory. */
LK_DEVICE int lki_global_alignment(int bytes)
{
    return bytes < 4 ? bytes : 4;
}

LK_DEVICE bool lki_has_packed_add(lk_type type, lk_space space)
{
    return LKI_TRAIT(ADDS) & LKI_ADDS_ALL_PAIRS ||
           (LKI_TRAIT(ADDS) & LKI_ADDS_F16X2 && type == LK_F16X2 && space == LK_SPACE_GLOBAL);
}

/* An offset at or past the end loads zeros and stores nothing. */
LK_DEVICE void lki_global_load(void *to, int bytes, lki_range range, uint32_t offset,
                               uint32_t scalar_offset, int cache)
{
    lki_buffer_load(to, bytes, range, offset, scalar_offset, cache);
}

LK_DEVICE void lki_global_store(const void *from, int bytes, lki_range range, uint32_t offset,
                                uint32_t scalar_offset, int cache)
{
    /* After a store of over 8 bytes, these targets need a wait state before its data is
     * overwritten. LLVM 22 leaves that out if there is a scalar offset, and it joins narrower
     * stores. */
    if ((LK_FAMILY == LK_FAMILY_CDNA3 || LK_FAMILY == LK_FAMILY_CDNA4) && bytes >= 4)
        lki_buffer_store(from, bytes, range, offset + scalar_offset, 0, cache);
    else
        lki_buffer_store(from, bytes, range, offset, scalar_offset, cache);
}

enum { LKI_ASYNC_BYTES = LKI_LOADS_INTO_LDS ? LK_DIRECT_COPY_BYTES : 16 };

/* Starts a copy of LKI_ASYNC_BYTES from the offset to this lane's place after `wave_start` in LDS.
 */
LK_DEVICE void lki_copy_async(char *wave_start, int lane, lki_range range, uint32_t offset)
{
#if LKI_LOADS_INTO_LDS
    (void)lane;
    lki_buffer_load_lds(wave_start, LKI_ASYNC_BYTES, range, offset);
#else
    lki_words loaded;
    lki_buffer_load(&loaded, 16, range, offset, 0, LK_CACHE_DEFAULT);
    lki_write_async(wave_start + 16 * lane, &loaded, 16, NULL);
#endif
}

/* Through a lane's own address, which has lki_global_alignment. */
LK_DEVICE void lki_pointer_load(void *to, const void *from, int bytes)
{
    lki_read(to, LK_SPACE_GLOBAL, from, bytes, lki_global_alignment(bytes));
}

LK_DEVICE void lki_pointer_store(void *to, const void *from, int bytes)
{
    lki_write(LK_SPACE_GLOBAL, to, from, bytes, lki_global_alignment(bytes));
}

LK_DEVICE char *lki_known_uniform_address(char *address)
{
    uint64_t bits = (uintptr_t)address;
    uint32_t high = (uint32_t)lki_known_uniform((int)(bits >> 32));
    return (char *)(uintptr_t)((uint64_t)high << 32 | (uint32_t)lki_known_uniform((int)bits));
}

#endif
