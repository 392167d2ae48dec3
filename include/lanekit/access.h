/* Loads and stores on dynamic buffers, in any address space.
 *
 * `registers` is the address of a static buffer of 1 to 64 bytes, and `at` counts elements. An
 * element is invalid if the flag of an _if form is false, or if it lies outside a global, constant
 * or local buffer. It then reads as the buffer's invalid value, and a write to it is dropped. LDS
 * has no range check: an access outside it is a bug, which the checker reports. */
#ifndef LANEKIT_ACCESS_H
#define LANEKIT_ACCESS_H

#include <lanekit/index.h>
#include <lanekit/internal/move.h>

/* These load or store all of `registers`, at consecutive elements from `at` on. */
#define lk_load(registers, buffer, at) lk_load_if(registers, buffer, at, true)
#define lk_store(buffer, at, registers) lk_store_if(buffer, at, registers, true)
#define lk_load_if(registers, buffer, at, valid) \
    lk_load_first(registers, buffer, at, (valid) ? 64 : 0)
#define lk_store_if(buffer, at, registers, valid) \
    lk_store_first(buffer, at, registers, (valid) ? 64 : 0)
/* These treat only the first `count` elements as valid, as at the end of a row. `count` may be any
 * int, including a negative one. */
#define lk_load_first(registers, buffer, at, count) \
    LKI_MOVE(lki_load, false, registers, buffer, at, count)
#define lk_store_first(buffer, at, registers, count) \
    LKI_MOVE(lki_store, true, registers, buffer, at, count)

/* These take the offset and its validity from an lk_place, such as lk_layout_at returns. */
#define lk_load_at(registers, buffer, place)                              \
    do {                                                                  \
        const lk_place lki_place = (place);                               \
        lk_load_if(registers, buffer, lki_place.offset, lki_place.valid); \
    } while (0)
#define lk_store_at(buffer, place, registers)                              \
    do {                                                                   \
        const lk_place lki_place = (place);                                \
        lk_store_if(buffer, lki_place.offset, registers, lki_place.valid); \
    } while (0)

/* lk_get returns one element, and lk_set stores one. */
#define lk_get(buffer, at) lk_get_if(buffer, at, true)
#define lk_set(buffer, at, value) lk_set_if(buffer, at, value, true)
#define lk_get_if(buffer, at, valid)                                                       \
    LKI_VALUE(({                                                                           \
        LKI_BUFFER(lki_source, buffer);                                                    \
        LK_ELEMENT(lki_source) lki_got;                                                    \
        LKI_CHECK_BUFFER(lki_source, false);                                               \
        lki_load(&lki_got, 1, LKI_DESCRIBE(lki_source), LKI_OR_ZERO(at), (valid) ? 1 : 0); \
        lki_got;                                                                           \
    }))
#define lk_set_if(buffer, at, value, valid)                                               \
    do {                                                                                  \
        LKI_BUFFER(lki_sink, buffer);                                                     \
        LK_ELEMENT(lki_sink) lki_put = LKI_OR_ZERO(value);                                \
        LKI_CHECK_BUFFER(lki_sink, true);                                                 \
        lki_store(&lki_put, 1, LKI_DESCRIBE(lki_sink), LKI_OR_ZERO(at), (valid) ? 1 : 0); \
    } while (0)

/* The fast forms take one instruction per 16 bytes. They access element at + scalar_at, where
 * scalar_at is the same across the wave. The caller promises that:
 * - the address is aligned to the vector's size, up to 16 bytes;
 * - neither offset is negative, and their sum in bytes is below LK_MAX_WINDOW_BYTES;
 * - the vector lies wholly inside the buffer, unless `at` alone is past its end. */
#define lk_load_fast(registers, buffer, at, scalar_at) \
    LKI_MOVE_FAST(lki_load_fast, false, registers, buffer, at, scalar_at, false, true)
#define lk_store_fast(buffer, at, scalar_at, registers) \
    LKI_MOVE_FAST(lki_store_fast, true, registers, buffer, at, scalar_at, false, true)
#define lk_load_fast_if(registers, buffer, at, scalar_at, valid) \
    LKI_MOVE_FAST(lki_load_fast, false, registers, buffer, at, scalar_at, true, valid)
#define lk_store_fast_if(buffer, at, scalar_at, registers, valid) \
    LKI_MOVE_FAST(lki_store_fast, true, registers, buffer, at, scalar_at, true, valid)

/* lk_load_loose is a fast load from global memory whose address need only be aligned to
 * LK_LOOSE_ALIGNMENT bytes, or to the vector's size if that is less. */
#define LK_LOOSE_ALIGNMENT (LK_IS_NVIDIA ? 16 : 4)
#define lk_load_loose(registers, buffer, at)                            \
    do {                                                                \
        LK_STATIC_ASSERT(LK_SPACE_OF(buffer) == LK_SPACE_GLOBAL,        \
                         "a loose load is from global memory");         \
        LKI_MOVE_FAST(lki_load_loose, false, registers, buffer, at, 0); \
    } while (0)

#define LKI_DESCRIBE(buffer) LK_SPACE_OF(buffer), sizeof(LK_ELEMENT(buffer)), LKI_VIEW(buffer)

#define LKI_OR_ZERO(argument) LKI_PICK(lki_fits, (argument), 0)

#define LKI_CHECK_BUFFER(buffer, writes)                                             \
    LK_STATIC_ASSERT(LK_IS_DYNAMIC(buffer),                                          \
                     "a run-time offset needs a dynamic buffer: see lk_bind_local"); \
    LK_STATIC_ASSERT(!(writes) || LK_SPACE_OF(buffer) != LK_SPACE_CONSTANT,          \
                     "constant memory is read-only")

#define LKI_ORDER_RULE                                                             \
    "arguments are swapped, or an & is missing: lk_load(&registers, buffer, at), " \
    "lk_store(buffer, at, &registers)"

/* Declares lki_registers and lki_buffer. */
#define LKI_OPERANDS(registers, buffer, writes)                                                    \
    LKI_AUTO lki_given_registers = (registers);                                                    \
    LKI_AUTO lki_given_buffer = (buffer);                                                          \
    enum { lki_fits = LKI_IS_POINTER(lki_given_registers) && LKI_IS_STRUCT(lki_given_buffer) };    \
    LK_STATIC_ASSERT(lki_fits, LKI_ORDER_RULE);                                                    \
    LKI_AUTO lki_registers = LKI_PICK(lki_fits, lki_given_registers, (lki_stand_in_registers *)0); \
    LKI_AUTO lki_buffer = LKI_PICK(lki_fits, lki_given_buffer, LKI_STAND_IN(lk_global_f32));       \
    LKI_CHECK_BUFFER(lki_buffer, writes);                                                          \
    LK_STATIC_ASSERT(LK_ELEMENT_TYPE(*lki_registers) == LK_ELEMENT_TYPE(lki_buffer),               \
                     "the registers and the buffer have different element types");                 \
    LK_STATIC_ASSERT(sizeof lki_registers->lki_data <= 64, "one access moves at most 64 bytes")
#define LKI_BOTH_OPERANDS \
    lki_registers->lki_data, LKI_TAG_OF(*lki_registers, size), LKI_DESCRIBE(lki_buffer)

#define LKI_MOVE(function, writes, registers, buffer, at, ...)     \
    do {                                                           \
        LKI_OPERANDS(registers, buffer, writes);                   \
        function(LKI_BOTH_OPERANDS, LKI_OR_ZERO(at), __VA_ARGS__); \
    } while (0)

#define LKI_MOVE_FAST(function, writes, registers, buffer, at, ...)                      \
    do {                                                                                 \
        LKI_OPERANDS(registers, buffer, writes);                                         \
        LK_STATIC_ASSERT((LK_SIZE(*lki_registers) & (LK_SIZE(*lki_registers) - 1)) == 0, \
                         "a fast access moves a power of two of elements");              \
        function(LKI_BOTH_OPERANDS, LKI_OR_ZERO(at), __VA_ARGS__);                       \
    } while (0)

#endif
