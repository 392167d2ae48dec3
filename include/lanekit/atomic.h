/* Atomics on global and shared buffers, fences, and updates of whole vectors. */
#ifndef LANEKIT_ATOMIC_H
#define LANEKIT_ATOMIC_H

#include <lanekit/access.h>
#include <lanekit/math.h>

/* Each atomic acts on one element of 32 or 64 bits, which may be lk_f16x2 or lk_bf16x2, and all but
 * the store return its old value. Atomics are relaxed: use lk_fence to order other accesses around
 * them. Outside a global buffer, an atomic changes nothing and returns the invalid value. */
#define lk_atomic_add(buffer, at, value, scope) LKI_ATOMIC(LKI_ATOMIC_ADD, buffer, at, value, scope)
#define lk_atomic_min(buffer, at, value, scope) LKI_ATOMIC(LKI_ATOMIC_MIN, buffer, at, value, scope)
#define lk_atomic_max(buffer, at, value, scope) LKI_ATOMIC(LKI_ATOMIC_MAX, buffer, at, value, scope)
/* The three bitwise atomics take only integers. */
#define lk_atomic_and(buffer, at, value, scope) LKI_ATOMIC(LKI_ATOMIC_AND, buffer, at, value, scope)
#define lk_atomic_or(buffer, at, value, scope) LKI_ATOMIC(LKI_ATOMIC_OR, buffer, at, value, scope)
#define lk_atomic_xor(buffer, at, value, scope) LKI_ATOMIC(LKI_ATOMIC_XOR, buffer, at, value, scope)
/* These replace, write or read the element atomically. */
#define lk_atomic_exchange(buffer, at, value, scope) \
    LKI_ATOMIC(LKI_ATOMIC_EXCHANGE, buffer, at, value, scope)
#define lk_atomic_store(buffer, at, value, scope) \
    ((void)LKI_ATOMIC(LKI_ATOMIC_STORE, buffer, at, value, scope))
#define lk_atomic_load(buffer, at, scope) LKI_ATOMIC_BITS(LKI_ATOMIC_LOAD, buffer, at, 0, 0, scope)
/* Stores `value` if the element has the bits of `expected`. */
#define lk_atomic_compare_swap(buffer, at, expected, value, scope)               \
    LKI_ATOMIC_BITS(LKI_ATOMIC_CAS, buffer, at, LKI_BITS_FOR(lki_target, value), \
                    LKI_BITS_FOR(lki_target, expected), scope)
/* Adds with the hardware's float instruction, where lk_atomic_add may use a compare-and-swap loop.
 * It may flush subnormals, and on AMD it may do nothing on fine-grained or host memory. */
#define lk_atomic_add_unsafe(buffer, at, value, scope) \
    LKI_ATOMIC(LKI_ATOMIC_ADD_UNSAFE, buffer, at, value, scope)

/* Orders memory accesses within the scope. If a thread fences and then writes an atomic, its
 * earlier accesses are visible to any thread that reads that atomic and then fences. */
LK_DEVICE void lk_fence(lk_scope scope)
{
    lki_fence(scope);
}

/* Does the writer's half of lk_fence, and costs less. Call it before the atomic write. */
LK_DEVICE void lk_fence_release(lk_scope scope)
{
    lki_fence_release(scope);
}

/* Does the reader's half of lk_fence, and costs less. Call it after the atomic read. */
LK_DEVICE void lk_fence_acquire(lk_scope scope)
{
    lki_fence_acquire(scope);
}

/* Pauses for some tens of nanoseconds, so that a polling loop leaves the memory system and the
 * issue slots to the waves that it waits for. It orders nothing. */
LK_DEVICE void lk_sleep(void)
{
    lki_sleep();
}

typedef enum lk_update_op {
    LK_UPDATE_SET = 0,
    LK_UPDATE_ADD = 1,
    LK_UPDATE_ATOMIC_ADD = 2, /* element by element, at device scope */
    LK_UPDATE_ATOMIC_MAX = 3,
} lk_update_op;

/* Stores `registers` as lk_store does, or combines them with what the buffer holds. `op` is a
 * constant lk_update_op. */
#define lk_update(op, buffer, at, registers) lk_update_if(op, buffer, at, registers, true)
#define lk_update_if(op, buffer, at, registers, valid)                                           \
    do {                                                                                         \
        LKI_OPERANDS(registers, buffer, true);                                                   \
        LK_STATIC_ASSERT((op) == LK_UPDATE_SET ||                                                \
                             !LKI_IS_AMONG(LKI_WITHOUT_ARITHMETIC, LK_ELEMENT_TYPE(lki_buffer)), \
                         "packed int4 has no arithmetic, nor have the MX formats");              \
        LKI_CHECK_ATOMIC((op) <= LK_UPDATE_ADD || sizeof(LK_ELEMENT(lki_buffer)) >= 4);          \
        lki_update(LKI_BOTH_OPERANDS, LK_ELEMENT_TYPE(lki_buffer), op, LKI_OR_ZERO(at), valid);  \
    } while (0)

#define LKI_CHECK_ATOMIC(wide_enough) \
    LK_STATIC_ASSERT(wide_enough,     \
                     "atomics need 32 or 64 bits: bind f16 as lk_f16x2, bf16 as lk_bf16x2")

#define LKI_BITS_FOR(buffer, value)                 \
    __extension__({                                 \
        LK_ELEMENT(buffer) lki_given = (value);     \
        lki_get_bits(&lki_given, sizeof lki_given); \
    })
#define LKI_ATOMIC(op, buffer, at, value, scope) \
    LKI_ATOMIC_BITS(op, buffer, at, LKI_BITS_FOR(lki_target, value), 0, scope)
#define LKI_ATOMIC_BITS(op, buffer, at, operand, expected, scope)                                  \
    LKI_VALUE(({                                                                                   \
        LKI_BUFFER(lki_target, buffer);                                                            \
        LK_ELEMENT(lki_target) lki_old;                                                            \
        LKI_CHECK_BUFFER(lki_target, true);                                                        \
        LKI_CHECK_ATOMIC(sizeof lki_old >= 4);                                                     \
        LK_STATIC_ASSERT(!lki_fits || !LKI_IS_BITWISE(op) ||                                       \
                             LKI_IS_INTEGER(LK_ELEMENT_TYPE(lki_target)),                          \
                         "lk_atomic_and, lk_atomic_or and lk_atomic_xor take integers");           \
        lki_put_bits(&lki_old, sizeof lki_old,                                                     \
                     lki_atomic_element(LKI_DESCRIBE(lki_target), LK_ELEMENT_TYPE(lki_target), op, \
                                        at, operand, expected, scope));                            \
        lki_old;                                                                                   \
    }))

LK_DEVICE float lki_combine_floats(lki_atomic_op op, float a, float b)
{
    return op == LKI_ATOMIC_MIN ? lk_min(a, b) : op == LKI_ATOMIC_MAX ? lk_max(a, b) : a + b;
}

LK_DEVICE uint32_t lki_combine_small(lki_atomic_op op, lk_type type, uint32_t a, uint32_t b)
{
    float result = lki_combine_floats(op, lki_cvt_to_f32(type, a), lki_cvt_to_f32(type, b));
    return lki_encode(type, result, LKI_NEAREST, 0);
}

/* Returns the bits that an atomic operation makes of two elements. */
LK_DEVICE uint64_t lki_combine(lki_atomic_op op, lk_type type, int element, uint64_t a, uint64_t b)
{
    if (LKI_IS_SMALL_FLOAT(type))
        return lki_combine_small(op, type, (uint32_t)a, (uint32_t)b);
    if (type == LK_F16X2 || type == LK_BF16X2) {
        lk_type half = type == LK_F16X2 ? LK_F16 : LK_BF16;
        return lki_combine_small(op, half, a & 0xFFFF, b & 0xFFFF) |
               lki_combine_small(op, half, (uint32_t)a >> 16, (uint32_t)b >> 16) << 16;
    }
    if (type == LK_F32)
        return lki_bits_of(
            lki_combine_floats(op, lki_float_of((uint32_t)a), lki_float_of((uint32_t)b)));
    if (type == LK_F64) {
        double x, y;
        lki_put_bits(&x, 8, a);
        lki_put_bits(&y, 8, b);
        x = op == LKI_ATOMIC_MIN ? lk_min(x, y) : op == LKI_ATOMIC_MAX ? lk_max(x, y) : x + y;
        return lki_get_bits(&x, 8);
    }
    uint64_t sign = LKI_IS_SIGNED(type) ? UINT64_C(1) << (8 * element - 1) : 0;
    if (op == LKI_ATOMIC_MIN || op == LKI_ATOMIC_MAX)
        return ((a ^ sign) < (b ^ sign)) == (op == LKI_ATOMIC_MIN) ? a : b;
    return op == LKI_ATOMIC_AND   ? a & b
           : op == LKI_ATOMIC_OR  ? a | b
           : op == LKI_ATOMIC_XOR ? a ^ b
                                  : a + b;
}

LK_DEVICE bool lki_is_one_atomic(lki_atomic_op op, lk_type type, lk_space space)
{
    if (op <= LKI_ATOMIC_CAS || LKI_IS_INTEGER(type))
        return true;
    if (type == LK_F32 || type == LK_F64)
        return op == LKI_ATOMIC_ADD || op == LKI_ATOMIC_ADD_UNSAFE;
    return op == LKI_ATOMIC_ADD_UNSAFE && lki_has_packed_add(type, space);
}

LK_DEVICE uint64_t lki_atomic_by_swapping(lki_atomic wanted)
{
    lki_atomic step = wanted;
    step.op = LKI_ATOMIC_LOAD;
    uint64_t seen = lki_atomic_instruction(step);
    step.op = LKI_ATOMIC_CAS;
    do {
        step.expected = seen;
        step.operand = lki_combine(wanted.op, wanted.type, wanted.bytes, seen, wanted.operand);
        seen = lki_atomic_instruction(step);
    } while (seen != step.expected);
    return seen;
}

/* No other thread can see a register, so a plain update of one is atomic. */
LK_DEVICE uint64_t lki_atomic_local(lki_view view, int64_t at, lki_atomic atomic)
{
    char cell[8];
    lki_load_local(cell, 1, atomic.bytes, view, at, 1);
    uint64_t old = lki_get_bits(cell, atomic.bytes);
    lki_put_bits(cell, atomic.bytes,
                 atomic.op <= LKI_ATOMIC_CAS
                     ? atomic.operand
                     : lki_combine(atomic.op, atomic.type, atomic.bytes, old, atomic.operand));
    lki_store_local(cell, 1, atomic.bytes, view, at,
                    atomic.op == LKI_ATOMIC_CAS ? old == atomic.expected
                                                : atomic.op != LKI_ATOMIC_LOAD);
    return old;
}

LK_DEVICE uint64_t lki_atomic_element(lk_space space, int element, lki_view view, lk_type type,
                                      lki_atomic_op op, int64_t at, uint64_t operand,
                                      uint64_t expected, lk_scope scope)
{
    /* AMD's unsafe additions have device scope, whatever is asked. */
    if (op == LKI_ATOMIC_ADD_UNSAFE && (LKI_IS_INTEGER(type) || scope == LK_SCOPE_SYSTEM))
        op = LKI_ATOMIC_ADD;
    lki_atomic atomic = {NULL,
                         operand,
                         expected,
                         op,
                         type,
                         element,
                         space,
                         space == LK_SPACE_SHARED           ? LK_SCOPE_BLOCK
                         : space == LK_SPACE_SHARED_CLUSTER ? LK_SCOPE_DEVICE
                                                            : scope};
    if (space == LK_SPACE_LOCAL)
        return lki_atomic_local(view, at, atomic);
    LKI_WHEN_CHECKED(lk_emu_check_access(space, view.base, view.size, element, at, 1));
    if (space == LK_SPACE_GLOBAL && !lki_starts_inside(view, at, true))
        return view.invalid;
    atomic.address = view.base + at * element;
    return lki_is_one_atomic(op, type, space) ? lki_atomic_instruction(atomic)
                                              : lki_atomic_by_swapping(atomic);
}

LK_DEVICE void lki_update(const void *from, int width, lk_space space, int element, lki_view view,
                          lk_type type, lk_update_op op, int64_t at, bool valid)
{
    if (op == LK_UPDATE_SET) {
        lki_store(from, width, space, element, view, at, valid ? width : 0);
    } else if (op == LK_UPDATE_ADD) {
        char sums[64];
        lki_load(sums, width, space, element, view, at, valid ? width : 0);
        LKI_UNROLL_ON_GPU
        for (int i = 0; i < width * element; i += element)
            lki_put_bits(sums + i, element,
                         lki_combine(LKI_ATOMIC_ADD, type, element, lki_get_bits(sums + i, element),
                                     lki_get_bits((const char *)from + i, element)));
        lki_store(sums, width, space, element, view, at, valid ? width : 0);
    } else if (valid) {
        LKI_UNROLL_ON_GPU
        for (int i = 0; i < width; i++)
            lki_atomic_element(space, element, view, type,
                               op == LK_UPDATE_ATOMIC_ADD ? LKI_ATOMIC_ADD : LKI_ATOMIC_MAX,
                               (int64_t)((uint64_t)at + (uint64_t)i),
                               lki_get_bits((const char *)from + i * element, element), 0,
                               LK_SCOPE_DEVICE);
    }
}

#endif
