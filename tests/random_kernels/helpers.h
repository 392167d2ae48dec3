/* The functions that random kernels call. None has undefined behaviour on any value. */
#include "random_kernel.h"

#include <lanekit/device.h>

LK_DEVICE uint32_t mix(uint32_t hash, uint64_t bits)
{
    return (hash ^ (uint32_t)bits) * 0x9E3779B1U + (uint32_t)(bits >> 32) + (hash >> 15);
}

/* A NaN's sign and payload are the device's own choice. */
LK_DEVICE uint64_t bits_of_real(double value)
{
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return value == value ? bits : 1;
}

LK_DEVICE uint64_t bits_of_element(const void *element, int bytes)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, element, bytes);
    return bits;
}

/* Any finite value, subnormal ones too. */
LK_DEVICE float any_float(uint32_t bits)
{
    float value;
    bits &= (bits >> 23 & 0xFF) == 0xFF ? ~(1U << 30) : ~0U;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

LK_DEVICE double any_double(uint64_t bits)
{
    double value;
    bits &= (bits >> 52 & 0x7FF) == 0x7FF ? ~(UINT64_C(1) << 62) : UINT64_MAX;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

LK_DEVICE int32_t whole_part(double value)
{
    return value > -1e9 && value < 1e9 ? (int32_t)value : 7;
}

LK_DEVICE int lowest_lane(uint64_t lanes)
{
    return __builtin_ctzll(lanes);
}

#define wrapping_add(a, b) ((__typeof__(a))((uint64_t)(a) + (uint64_t)(b)))
#define exclusive_or(a, b) ((__typeof__(a))((a) ^ (b)))

#define ABSORB(hash, registers)           \
    LK_STATIC_FOR (i, LK_SIZE(registers)) \
    hash = mix(hash, bits_of_element(&LK_AT(registers, i), sizeof LK_AT(registers, i)))

#define SCRAMBLE(registers, seed)                                                                 \
    LK_STATIC_FOR (i, LK_SIZE(registers)) {                                                       \
        uint64_t bits =                                                                           \
            (uint64_t)((seed) + i) * UINT64_C(0x0101010101010101) & UINT64_C(0x3BFF3BFF3BFF3BFF); \
        __builtin_memcpy(&LK_AT(registers, i), &bits, sizeof LK_AT(registers, i));                \
    }
