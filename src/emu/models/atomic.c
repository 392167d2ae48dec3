/* Atomic instructions, on the host's own. */
#include "emu/models/models.h"

#include <lanekit/convert.h>

#include <math.h>

static uint32_t add_halves(lk_type type, uint64_t a, uint64_t b)
{
    float sum = lki_soft_decode(type, a & 0xFFFF) + lki_soft_decode(type, b & 0xFFFF);
    return lki_soft_encode(type, sum, false, 0);
}

static uint64_t sum_of(lk_type type, uint64_t a, uint64_t b)
{
    if (type == LK_F32)
        return lki_bits_of(lki_float_of((uint32_t)a) + lki_float_of((uint32_t)b));
    if (type == LK_F64) {
        double x, y;
        lki_put_bits(&x, 8, a);
        lki_put_bits(&y, 8, b);
        x += y;
        return lki_get_bits(&x, 8);
    }
    if (type == LK_F16X2 || type == LK_BF16X2) {
        lk_type half = type == LK_F16X2 ? LK_F16 : LK_BF16;
        return add_halves(half, a, b) | add_halves(half, a >> 16, b >> 16) << 16;
    }
    return a + b;
}

static double real_of(lk_type type, uint64_t bits)
{
    double value;
    lki_put_bits(&value, 8, bits);
    return type == LK_F32 ? lki_float_of((uint32_t)bits) : value;
}

static bool is_nan(lk_type type, uint64_t bits)
{
    return (type == LK_F32 || type == LK_F64) && isnan(real_of(type, bits));
}

static bool is_less(lk_type type, uint64_t a, uint64_t b)
{
    if (type == LK_F32 || type == LK_F64)
        return real_of(type, a) < real_of(type, b);
    return type == LK_I32   ? (int32_t)a < (int32_t)b
           : type == LK_I64 ? (int64_t)a < (int64_t)b
                            : a < b;
}

/* These instructions take a subnormal for zero, and give none; those for LDS do not. */
static bool flushes(int family, const lki_atomic *atomic)
{
    return atomic->type == LK_F32 && atomic->space == LK_SPACE_GLOBAL &&
           (family == LK_FAMILY_HOPPER ||
            (family == LK_FAMILY_CDNA2 && atomic->op == LKI_ATOMIC_ADD_UNSAFE));
}

static uint64_t flushed(uint64_t bits)
{
    return bits & 0x7F800000 ? bits : bits & 0x80000000;
}

static uint64_t new_value(int family, const lki_atomic *atomic, uint64_t old)
{
    uint64_t operand = atomic->operand;
    switch (atomic->op) {
    case LKI_ATOMIC_LOAD: return old;
    case LKI_ATOMIC_STORE:
    case LKI_ATOMIC_EXCHANGE: return operand;
    case LKI_ATOMIC_CAS: return old == atomic->expected ? operand : old;
    case LKI_ATOMIC_MIN:
        return is_less(atomic->type, operand, old) || is_nan(atomic->type, old) ? operand : old;
    case LKI_ATOMIC_MAX:
        return is_less(atomic->type, old, operand) || is_nan(atomic->type, old) ? operand : old;
    case LKI_ATOMIC_SUBTRACT: return old - operand;
    case LKI_ATOMIC_AND: return old & operand;
    case LKI_ATOMIC_OR: return old | operand;
    case LKI_ATOMIC_XOR: return old ^ operand;
    case LKI_ATOMIC_NAND: return ~(old & operand);
    case LKI_ATOMIC_INCREMENT: return old >= operand ? 0 : old + 1;
    case LKI_ATOMIC_DECREMENT: return old == 0 || old > operand ? operand : old - 1;
    default:
        return flushes(family, atomic) ? flushed(sum_of(LK_F32, flushed(old), flushed(operand)))
                                       : sum_of(atomic->type, old, operand);
    }
}

/* Sets `old` to what the cell held, and `value` to what it holds now. */
#define UPDATE(T)                                                                            \
    do {                                                                                     \
        T *cell = atomic->address, seen = __atomic_load_n(cell, __ATOMIC_SEQ_CST);           \
        do {                                                                                 \
            old = seen;                                                                      \
            value = (T)new_value(arch->family, atomic, old);                                 \
        } while (value != old &&                                                             \
                 !__atomic_compare_exchange_n(cell, &seen, (T)value, true, __ATOMIC_SEQ_CST, \
                                              __ATOMIC_SEQ_CST));                            \
    } while (0)

uint64_t lki_apply_atomic(const lki_arch *arch, const lki_atomic *atomic, bool *changed)
{
    uint64_t old, value;
    if (atomic->bytes == 4)
        UPDATE(uint32_t);
    else if (atomic->bytes == 1)
        UPDATE(uint8_t);
    else if (atomic->bytes == 2)
        UPDATE(uint16_t);
    else
        UPDATE(uint64_t);
    *changed |= value != old;
    return old;
}
