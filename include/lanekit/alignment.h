/* The alignment of a device allocation. */
#ifndef LANEKIT_ALIGNMENT_H
#define LANEKIT_ALIGNMENT_H

#include <lanekit/status.h>

LKI_BEGIN_C

/* Holds an alignment for lk_malloc. A zeroed value means the default, 256 bytes. */
typedef struct lk_alignment {
    uint64_t lki_bytes;
    bool lki_chosen;
} lk_alignment;

#define LK_MAX_ALIGNMENT (UINT64_C(1) << 30)

/* Makes an alignment of any number of bytes. lk_malloc accepts only the powers of two up to
 * LK_MAX_ALIGNMENT. */
LK_HOST_DEVICE lk_alignment lk_alignment_custom(uint64_t bytes)
{
    lk_alignment alignment = {bytes, true};
    return alignment;
}

/* Returns the default alignment. */
LK_HOST_DEVICE lk_alignment lk_alignment_default(void)
{
    lk_alignment alignment = {0, false};
    return alignment;
}

#define LK_ALIGN_DEFAULT lk_alignment_default()
#define LK_ALIGN_256 lk_alignment_custom(256)
#define LK_ALIGN_512 lk_alignment_custom(512)
#define LK_ALIGN_1024 lk_alignment_custom(1024)
#define LK_ALIGN_4096 lk_alignment_custom(4096)

/* Returns the alignment in bytes. */
LK_HOST_DEVICE uint64_t lk_alignment_bytes(lk_alignment alignment)
{
    return alignment.lki_chosen ? alignment.lki_bytes : 256;
}

/* Returns whether the alignment's bytes are a power of two. */
LK_HOST_DEVICE bool lk_alignment_is_power_of_two(lk_alignment alignment)
{
    uint64_t bytes = lk_alignment_bytes(alignment);
    return bytes != 0 && (bytes & (bytes - 1)) == 0;
}

/* Returns whether the address is a multiple of the alignment, and false if the alignment is
 * zero. */
LK_HOST_DEVICE bool lk_alignment_is_aligned(lk_alignment alignment, uint64_t address)
{
    uint64_t bytes = lk_alignment_bytes(alignment);
    return bytes != 0 && address % bytes == 0;
}

/* Returns -1, 0 or 1 as `a` has fewer, as many or more bytes than `b`. The default therefore equals
 * LK_ALIGN_256. */
LK_HOST_DEVICE int lk_alignment_compare(lk_alignment a, lk_alignment b)
{
    return (lk_alignment_bytes(a) > lk_alignment_bytes(b)) -
           (lk_alignment_bytes(a) < lk_alignment_bytes(b));
}

/* Returns a hash that is the same for alignments that compare equal. */
LK_API uint64_t lk_alignment_hash(lk_alignment alignment);
/* Writes "512 bytes" or "default (256 bytes)". It truncates and returns as snprintf does. */
LK_API int lk_alignment_print(lk_alignment alignment, char *text, size_t capacity);

LKI_END_C

#endif
