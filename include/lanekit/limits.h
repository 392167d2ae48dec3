/* The limits of each scalar type, as values of that type. */
#ifndef LANEKIT_LIMITS_H
#define LANEKIT_LIMITS_H

#include <lanekit/convert.h>
#include <lanekit/internal/wide_math.h>

/* These give the largest and the lowest finite value of T. */
#define LK_LARGEST(T) LK_CONVERT_SATURATING(T, __builtin_huge_val())
#define LK_LOWEST(T) LK_CONVERT_SATURATING(T, -__builtin_huge_val())
/* For a float type, these give the smallest positive normal value, and the step from 1 to the next
 * value. */
#define LK_SMALLEST_NORMAL(T) \
    LK_CONVERT(T, lki_power_of_two(1 - lki_format_of(LKI_FLOAT_TYPE(T)).bias))
#define LK_EPSILON(T) LK_CONVERT(T, lki_power_of_two(-lki_format_of(LKI_FLOAT_TYPE(T)).mantissa))
/* These say whether T is a float type, and whether it has infinities. Both are constant
 * expressions. */
#define LK_IS_FLOAT(T) LKI_IS_FLOAT(LK_TYPE_OF(T))
#define LK_HAS_INFINITY(T) LKI_IS_AMONG(LKI_FLOATS_WITH_INFINITY, LK_TYPE_OF(T))

#define LKI_FLOAT_TYPE(T)                                                     \
    __extension__({                                                           \
        LK_STATIC_ASSERT(LK_IS_FLOAT(T), "only a float type has this limit"); \
        LK_TYPE_OF(T);                                                        \
    })

#endif
