/* Index arithmetic, for the host and for kernels. */
#ifndef LANEKIT_INDEX_H
#define LANEKIT_INDEX_H

#include <lanekit/target/compiler.h>

/* Holds an offset in elements, and whether a valid element lies there. */
typedef struct lk_place {
    int64_t offset;
    bool valid;
} lk_place;

/* Returns n / step, rounded up. Here and in the next two, n >= 0 and step > 0. */
LK_HOST_DEVICE int64_t lk_ceil_div(int64_t n, int64_t step)
{
    return n / step + (n % step != 0);
}

/* Rounds n up to a multiple of step. */
LK_HOST_DEVICE int64_t lk_align_up(int64_t n, int64_t step)
{
    return lk_ceil_div(n, step) * step;
}

/* Rounds n down to a multiple of step. */
LK_HOST_DEVICE int64_t lk_align_down(int64_t n, int64_t step)
{
    return n - n % step;
}

/* Returns whether the address is a multiple of `bytes`. */
LK_HOST_DEVICE bool lk_is_aligned(const void *pointer, size_t bytes)
{
    return (uintptr_t)pointer % bytes == 0;
}

/* Clamps `left`, a count of remaining elements, to the range from 0 to `most`. */
LK_HOST_DEVICE int lk_clamp_count(int64_t left, int most)
{
    return left < 0 ? 0 : left < most ? (int)left : most;
}

/* Sets *product to a * b. It returns false instead if a factor is negative or the product exceeds
 * INT64_MAX. */
LK_HOST_DEVICE bool lk_multiply_sizes(int64_t a, int64_t b, int64_t *product)
{
    if (a < 0 || b < 0 || (b != 0 && a > INT64_MAX / b))
        return false;
    *product = a * b;
    return true;
}

/* A divisor replaces division by a run-time number with a multiplication and a shift (Granlund and
 * Montgomery, 1994). Make it on the host, and pass it in the kernel's arguments. */
typedef struct lk_divisor {
    uint32_t value;
    uint32_t lki_multiplier, lki_shift;
} lk_divisor;

/* Fills in *divisor for division by `value`, or returns false if that is zero. */
__attribute__((warn_unused_result)) LK_HOST_DEVICE bool lk_make_divisor(uint32_t value,
                                                                        lk_divisor *divisor)
{
    if (value == 0)
        return false;
    divisor->value = value;
    divisor->lki_shift = value == 1 ? 0 : (uint32_t)lki_highest_bit(value - 1) + 1;
    /* The multiplier is 2^32 more than this, which lk_divide makes up for by adding n. */
    uint64_t excess = (UINT64_C(1) << divisor->lki_shift) - value;
    divisor->lki_multiplier = (uint32_t)(((excess << 32) + value - 1) / value);
    return true;
}

/* Returns n / divisor, which is exact for every 32-bit n. */
LK_HOST_DEVICE uint32_t lk_divide(uint32_t n, lk_divisor divisor)
{
    return (uint32_t)((((uint64_t)n * divisor.lki_multiplier >> 32) + n) >> divisor.lki_shift);
}

/* Returns n % divisor. */
LK_HOST_DEVICE uint32_t lk_remainder(uint32_t n, lk_divisor divisor)
{
    return n - lk_divide(n, divisor) * divisor.value;
}

#endif
