/* The work behind access.h. Space, element size and width are constants at every call, so each
 * function folds to the instructions of one case. `count` is how many leading elements the caller
 * holds to be valid. */
#ifndef LANEKIT_INTERNAL_MOVE_H
#define LANEKIT_INTERNAL_MOVE_H

#include <lanekit/buffer.h>

/* The largest power of two, up to 16, that is at most `bytes`. */
LK_DEVICE int lki_widest_piece(int bytes)
{
    return bytes >= 16 ? 16 : bytes >= 8 ? 8 : bytes >= 4 ? 4 : bytes >= 2 ? 2 : 1;
}

/* Runs the statement for each instruction of an access: `piece` bytes, from byte `done`. */
#define LKI_EACH_PIECE(bytes, statement)                                 \
    do {                                                                 \
        LKI_UNROLL                                                       \
        for (int done = 0, piece = 16; done + 16 <= (bytes); done += 16) \
            statement;                                                   \
        LKI_TAIL_PIECE(bytes, 8, statement)                              \
        LKI_TAIL_PIECE(bytes, 4, statement)                              \
        LKI_TAIL_PIECE(bytes, 2, statement)                              \
        LKI_TAIL_PIECE(bytes, 1, statement)                              \
    } while (0)
#define LKI_TAIL_PIECE(bytes, n, statement)               \
    if ((bytes) & (n)) {                                  \
        const int done = (bytes) & -2 * (n), piece = (n); \
        statement;                                        \
    }

LK_DEVICE void lki_fill_invalid(void *to, int width, int element, lki_view view)
{
    LKI_UNROLL
    for (int i = 0; i < width; i++)
        lki_put_bits((char *)to + i * element, element, view.invalid);
}

LK_DEVICE lki_range lki_range_of(lki_view view, int element)
{
    lki_range range = {view.scalar_base, view.reach * (uint32_t)element};
    return range;
}

LK_DEVICE bool lki_starts_inside(lki_view view, int64_t at, bool valid)
{
    return valid && (uint64_t)at < view.reach;
}

/* The comparison is in elements and in 64 bits, so a byte offset never wraps into range. */
LK_DEVICE uint32_t lki_byte_offset(int element, lki_view view, int64_t at, bool valid)
{
    return lki_starts_inside(view, at, valid) ? (uint32_t)at * (uint32_t)element : LKI_OUT_OF_RANGE;
}

/* Whether vector instructions would get some element of this global access wrong. */
LK_DEVICE bool lki_needs_elements(int width, int element, lki_view view, int64_t at, int count)
{
    if (width == 1 || count <= 0)
        return false;
    if (!lki_starts_inside(view, at, true))
        return at < 0 && at > -width;
    if (count < width)
        return true;
    uint32_t address = (uint32_t)(uintptr_t)view.base + (uint32_t)at * (uint32_t)element;
    int alignment = lki_global_alignment(lki_widest_piece(width * element));
    if (alignment > element && address % (uint32_t)alignment != 0)
        return true;
    bool crosses_end = view.reach - (uint32_t)at < (uint32_t)width;
    return crosses_end && !(lki_range_check_is_exact(element) && view.invalid == 0);
}

LK_DEVICE void lki_load_global_vector(void *to, int width, int element, lki_view view,
                                      uint32_t offset, uint32_t scalar_offset)
{
    lki_range range = lki_range_of(view, element);
    LKI_EACH_PIECE(width * element, lki_global_load((char *)to + done, piece, range, offset + done,
                                                    scalar_offset, view.cache));
    if (view.invalid != 0 && offset >= range.bytes)
        lki_fill_invalid(to, width, element, view);
}

LK_DEVICE void lki_store_global_vector(const void *from, int width, int element, lki_view view,
                                       uint32_t offset, uint32_t scalar_offset)
{
    lki_range range = lki_range_of(view, element);
    LKI_EACH_PIECE(width * element, lki_global_store((const char *)from + done, piece, range,
                                                     offset + done, scalar_offset, view.cache));
}

/* The offset of element i of a vector that needs its elements one by one. A constant added after
 * the choice becomes the instruction's immediate, but must not be added to a negative offset. */
LK_DEVICE uint32_t lki_element_offset(int i, int element, lki_view view, int64_t at, int count)
{
    int64_t left = view.reach - at;
    bool valid = i < (left < count ? (int)left : count) && (int)at >= (at < 0 ? -i : INT32_MIN);
    uint32_t own = (uint32_t)(i * element), after = at < 0 ? 0 : own;
    return (valid ? (uint32_t)at * (uint32_t)element + own - after : LKI_OUT_OF_RANGE) + after;
}

/* The element-by-element paths go through a copy, so that where their loops stay rolled, the
 * caller's registers are not forced into memory. */
LK_DEVICE void lki_load_global(void *to, int width, int element, lki_view view, int64_t at,
                               int count)
{
    if (LKI_LIKELY(!lki_needs_elements(width, element, view, at, count))) {
        lki_load_global_vector(to, width, element, view,
                               lki_byte_offset(element, view, at, count > 0), 0);
        return;
    }
    char copy[64];
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < width; i++)
        lki_load_global_vector(copy + i * element, 1, element, view,
                               lki_element_offset(i, element, view, at, count), 0);
    LKI_COPY(to, copy, width * element);
}

LK_DEVICE void lki_store_global(const void *from, int width, int element, lki_view view, int64_t at,
                                int count)
{
    if (LKI_LIKELY(!lki_needs_elements(width, element, view, at, count))) {
        lki_store_global_vector(from, width, element, view,
                                lki_byte_offset(element, view, at, count > 0), 0);
        return;
    }
    char copy[64];
    LKI_COPY(copy, from, width * element);
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < width; i++)
        lki_store_global_vector(copy + i * element, 1, element, view,
                                lki_element_offset(i, element, view, at, count), 0);
}

/* LDS and constant memory, through an address with the given alignment. */
LK_DEVICE void lki_load_plain(void *to, int width, lk_space space, int element, lki_view view,
                              int64_t at, bool valid, int alignment)
{
    if (!valid) {
        lki_fill_invalid(to, width, element, view);
        return;
    }
    const char *from = view.base + at * element;
    LKI_EACH_PIECE(width * element, lki_read((char *)to + done, space, from + done, piece,
                                             alignment < piece ? alignment : piece));
}

LK_DEVICE void lki_store_plain(const void *from, int width, lk_space space, int element,
                               lki_view view, int64_t at, bool valid, int alignment)
{
    if (!valid)
        return;
    char *to = view.base + at * element;
    LKI_EACH_PIECE(width * element, lki_write(space, to + done, (const char *)from + done, piece,
                                              alignment < piece ? alignment : piece));
}

LK_DEVICE void lki_load_unbuffered(void *to, int width, lk_space space, int element, lki_view view,
                                   int64_t at, int count)
{
    bool bounded = space == LK_SPACE_CONSTANT;
    if (LKI_LIKELY(count <= 0 ||
                   (count >= width && (!bounded || (at >= 0 && at <= view.size - width))))) {
        lki_load_plain(to, width, space, element, view, at, count > 0, element);
        return;
    }
    char copy[64];
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < width; i++) {
        uint64_t index = (uint64_t)at + (uint64_t)i;
        lki_load_plain(copy + i * element, 1, space, element, view, (int64_t)index,
                       i < count && (!bounded || index < (uint64_t)view.size), element);
    }
    LKI_COPY(to, copy, width * element);
}

LK_DEVICE void lki_store_unbuffered(const void *from, int width, lk_space space, int element,
                                    lki_view view, int64_t at, int count)
{
    if (LKI_LIKELY(count <= 0 || count >= width)) {
        lki_store_plain(from, width, space, element, view, at, count > 0, element);
        return;
    }
    char copy[64];
    LKI_COPY(copy, from, width * element);
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < width; i++)
        lki_store_plain(copy + i * element, 1, space, element, view, at + i, i < count, element);
}

/* An index through a pointer would move the registers to scratch or LDS, so each element is
 * compared and selected. Returns `at` in 32 bits, or an index at which nothing is in range. */
LK_DEVICE int lki_local_index(int64_t at)
{
    return at > -64 && at < LK_MAX_LOCAL_ELEMENTS ? (int)at : LK_MAX_LOCAL_ELEMENTS;
}

LK_DEVICE void lki_load_local(void *to, int width, int element, lki_view view, int64_t at,
                              int count)
{
    int first = lki_local_index(at);
    char copy[64];
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < width; i++) {
        uint64_t bits = view.invalid;
        LKI_UNROLL_ON_GPU
        for (int k = 0; k < (int)view.size; k++) {
            uint64_t held = lki_get_bits(view.base + k * element, element);
            bits = first == k - i ? held : bits;
        }
        /* Inside the loop, this test becomes a chain of branches, which LLVM 22 miscompiles. */
        lki_put_bits(copy + i * element, element, i < count ? bits : view.invalid);
    }
    LKI_COPY(to, copy, width * element);
}

LK_DEVICE void lki_store_local(const void *from, int width, int element, lki_view view, int64_t at,
                               int count)
{
    int first = lki_local_index(at);
    char copy[64];
    LKI_COPY(copy, from, width * element);
    LKI_UNROLL_ON_GPU
    for (int k = 0; k < (int)view.size; k++) {
        uint64_t bits = lki_get_bits(view.base + k * element, element);
        LKI_UNROLL_ON_GPU
        for (int i = 0; i < width; i++) {
            uint64_t given = lki_get_bits(copy + i * element, element);
            bits = first == k - i && i < count ? given : bits;
        }
        lki_put_bits(view.base + k * element, element, bits);
    }
}

LK_DEVICE void lki_load(void *to, int width, lk_space space, int element, lki_view view, int64_t at,
                        int count)
{
    LKI_WHEN_CHECKED(if (count > 0) lk_emu_check_access(space, view.base, view.size, element, at,
                                                        count < width ? count : width));
    if (space == LK_SPACE_GLOBAL)
        lki_load_global(to, width, element, view, at, count);
    else if (space == LK_SPACE_LOCAL)
        lki_load_local(to, width, element, view, at, count);
    else
        lki_load_unbuffered(to, width, space, element, view, at, count);
}

LK_DEVICE void lki_store(const void *from, int width, lk_space space, int element, lki_view view,
                         int64_t at, int count)
{
    LKI_WHEN_CHECKED(if (count > 0) lk_emu_check_access(space, view.base, view.size, element, at,
                                                        count < width ? count : width));
    if (space == LK_SPACE_GLOBAL)
        lki_store_global(from, width, element, view, at, count);
    else if (space == LK_SPACE_LOCAL)
        lki_store_local(from, width, element, view, at, count);
    else
        lki_store_unbuffered(from, width, space, element, view, at, count);
}

/* With a flag, the scalar offset joins the lane's: if the hardware added it to LKI_OUT_OF_RANGE,
 * the sum could wrap into range. */
LK_DEVICE uint32_t lki_fast_offset(int element, int64_t at, int64_t scalar_at, bool flagged,
                                   bool valid)
{
    uint32_t offset = (uint32_t)(flagged ? at + scalar_at : at) * (uint32_t)element;
    return valid ? offset : LKI_OUT_OF_RANGE;
}

LK_DEVICE void lki_load_fast(void *to, int width, lk_space space, int element, lki_view view,
                             int64_t at, int64_t scalar_at, bool flagged, bool valid)
{
    LKI_WHEN_CHECKED(if (valid) lk_emu_check_promise(space, view.base, view.size, element, at,
                                                     scalar_at, width));
    if (space == LK_SPACE_GLOBAL)
        lki_load_global_vector(to, width, element, view,
                               lki_fast_offset(element, at, scalar_at, flagged, valid),
                               flagged ? 0 : (uint32_t)scalar_at * (uint32_t)element);
    else if (space == LK_SPACE_LOCAL)
        lki_load_local(to, width, element, view, at + scalar_at, valid ? width : 0);
    else
        lki_load_plain(to, width, space, element, view, at + scalar_at,
                       valid && (space != LK_SPACE_CONSTANT || at < view.size), 16);
}

LK_DEVICE void lki_load_loose(void *to, int width, lk_space space, int element, lki_view view,
                              int64_t at, int64_t scalar_at)
{
    (void)space;
    LKI_WHEN_CHECKED(lk_emu_check_promise(space, view.base, view.size, element,
                                          at + (at < view.size ? width - 1 : 0), scalar_at, 1));
    lki_load_global_vector(to, width, element, view, (uint32_t)at * (uint32_t)element,
                           (uint32_t)scalar_at * (uint32_t)element);
}

LK_DEVICE void lki_store_fast(const void *from, int width, lk_space space, int element,
                              lki_view view, int64_t at, int64_t scalar_at, bool flagged,
                              bool valid)
{
    LKI_WHEN_CHECKED(if (valid) lk_emu_check_promise(space, view.base, view.size, element, at,
                                                     scalar_at, width));
    if (space == LK_SPACE_GLOBAL)
        lki_store_global_vector(from, width, element, view,
                                lki_fast_offset(element, at, scalar_at, flagged, valid),
                                flagged ? 0 : (uint32_t)scalar_at * (uint32_t)element);
    else if (space == LK_SPACE_LOCAL)
        lki_store_local(from, width, element, view, at + scalar_at, valid ? width : 0);
    else
        lki_store_plain(from, width, space, element, view, at + scalar_at, valid, 16);
}

#endif
