/* A bit per byte: whether it was ever written. A bitmap has 8 bytes to spare at its end. */
#ifndef EMU_CHECK_WRITTEN_H
#define EMU_CHECK_WRITTEN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Returns whether all of up to 32 bytes were written before, and marks them if asked. */
static inline bool lki_test_written(uint8_t *bitmap, size_t offset, size_t bytes, bool mark)
{
    uint64_t word, mask = ((UINT64_C(1) << bytes) - 1) << offset % 8;
    memcpy(&word, bitmap + offset / 8, sizeof word);
    if ((word & mask) == mask)
        return true;
    word |= mask;
    if (mark)
        memcpy(bitmap + offset / 8, &word, sizeof word);
    return false;
}

static inline void lki_unmark_written(uint8_t *bitmap, size_t offset)
{
    bitmap[offset / 8] &= (uint8_t)~(1U << offset % 8);
}

#endif
