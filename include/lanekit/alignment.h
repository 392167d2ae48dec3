/* The alignment of a device allocation. */
#ifndef LANEKIT_ALIGNMENT_H
#define LANEKIT_ALIGNMENT_H

#include <lanekit/status.h>

LKI_BEGIN_C

/* A zeroed value is the default. */
typedef struct lk_alignment {
    uint64_t lki_bytes;
    bool lki_chosen;
} lk_alignment;

#define LK_MAX_ALIGNMENT (UINT64_C(1) << 30)

/* Any number is a value; lk_malloc refuses all but the powers of two up to LK_MAX_ALIGNMENT. */
LK_HOST_DEVICE lk_alignment lk_alignment_custom(uint64_t bytes)
{
    lk_alignment alignment = {bytes, true};
    return alignment;
}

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

LK_HOST_DEVICE uint64_t lk_alignment_bytes(lk_alignment alignment)
{
    return alignment.lki_chosen ? alignment.lki_bytes : 256;
}

LK_HOST_DEVICE bool lk_alignment_is_power_of_two(lk_alignment alignment)
{
    uint64_t bytes = lk_alignment_bytes(alignment);
    return bytes != 0 && (bytes & (bytes - 1)) == 0;
}

/* No address meets an alignment of zero. */
LK_HOST_DEVICE bool lk_alignment_is_aligned(lk_alignment alignment, uint64_t address)
{
    uint64_t bytes = lk_alignment_bytes(alignment);
    return bytes != 0 && address % bytes == 0;
}

/* By bytes, so the default equals LK_ALIGN_256, and hashes like it. */
LK_HOST_DEVICE int lk_alignment_compare(lk_alignment a, lk_alignment b)
{
    return (lk_alignment_bytes(a) > lk_alignment_bytes(b)) -
           (lk_alignment_bytes(a) < lk_alignment_bytes(b));
}

LK_API uint64_t lk_alignment_hash(lk_alignment alignment);
/* Writes "512 bytes" or "default (256 bytes)" as snprintf would. */
LK_API int lk_alignment_print(lk_alignment alignment, char *text, size_t capacity);

LKI_END_C

#endif
