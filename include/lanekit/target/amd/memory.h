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
    if (LKI_ISA == LKI_CDNA2)
        return type == LK_F16X2 && space == LK_SPACE_GLOBAL;
    return LKI_ISA != LKI_RDNA3;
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
    lki_buffer_store(from, bytes, range, offset, scalar_offset, cache);
}

#endif
