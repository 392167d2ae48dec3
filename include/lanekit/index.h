/* Index arithmetic, on the host and in kernels. */
#ifndef LANEKIT_INDEX_H
#define LANEKIT_INDEX_H

#include <lanekit/target/compiler.h>

/* An offset in elements, and whether there is an element there. */
typedef struct lk_place {
    int64_t offset;
    bool valid;
} lk_place;

/* For n >= 0 and a positive step. */
LK_HOST_DEVICE int64_t lk_ceil_div(int64_t n, int64_t step)
{
    return n / step + (n % step != 0);
}

LK_HOST_DEVICE int64_t lk_align_up(int64_t n, int64_t step)
{
    return lk_ceil_div(n, step) * step;
}

LK_HOST_DEVICE int64_t lk_align_down(int64_t n, int64_t step)
{
    return n - n % step;
}

LK_HOST_DEVICE bool lk_is_aligned(const void *pointer, size_t bytes)
{
    return (uintptr_t)pointer % bytes == 0;
}

/* How many of `most` elements are left when `left` remain: from 0 to most. */
LK_HOST_DEVICE int lk_clamp_count(int64_t left, int most)
{
    return left < 0 ? 0 : left < most ? (int)left : most;
}

/* Sets *product, or returns false if a factor is negative or the product passes INT64_MAX. */
LK_HOST_DEVICE bool lk_multiply_sizes(int64_t a, int64_t b, int64_t *product)
{
    if (a < 0 || b < 0 || (b != 0 && a > INT64_MAX / b))
        return false;
    *product = a * b;
    return true;
}

/* Division by a run-time number as a multiplication and a shift (Granlund and Montgomery, 1994).
 * Make it on the host, and pass it in the kernel's arguments. */
typedef struct lk_divisor {
    uint32_t value;
    uint32_t lki_multiplier, lki_shift;
} lk_divisor;

/* Returns false for zero. */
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

/* Right for every n. */
LK_HOST_DEVICE uint32_t lk_divide(uint32_t n, lk_divisor divisor)
{
    return (uint32_t)((((uint64_t)n * divisor.lki_multiplier >> 32) + n) >> divisor.lki_shift);
}

LK_HOST_DEVICE uint32_t lk_remainder(uint32_t n, lk_divisor divisor)
{
    return n - lk_divide(n, divisor) * divisor.value;
}

#endif
