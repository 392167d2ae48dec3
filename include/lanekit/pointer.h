/* Vector loads and stores at each lane's own address in global memory. They serve gathers, and rows
 * that lie further apart than a buffer reaches. `count` is the only range check, and it may be any
 * int, including a negative one. */
#ifndef LANEKIT_POINTER_H
#define LANEKIT_POINTER_H

#include <lanekit/access.h>

/* Loads the first `count` elements of `registers` from the pointer, and sets the rest to zero. */
#define lk_load_from(registers, pointer, count) \
    LKI_THROUGH_POINTER(lki_load_from, registers, pointer, count)
/* Stores the first `count` elements of `registers` at the pointer. */
#define lk_store_to(pointer, registers, count) \
    LKI_THROUGH_POINTER(lki_store_to, registers, pointer, count)

#define LKI_THROUGH_POINTER(function, registers, pointer, count)                                 \
    do {                                                                                         \
        LKI_AUTO lki_registers = (registers);                                                    \
        LKI_AUTO lki_address = (pointer);                                                        \
        LK_STATIC_ASSERT(LK_ELEMENT_TYPE(*lki_registers) == LK_TYPE_OF(*lki_address),            \
                         "the registers and the pointer have different element types");          \
        LK_STATIC_ASSERT(sizeof lki_registers->lki_data <= 64,                                   \
                         "one access moves at most 64 bytes");                                   \
        function(lki_registers->lki_data, LKI_TAG_OF(*lki_registers, size), sizeof *lki_address, \
                 lki_address, count);                                                            \
    } while (0)

LK_DEVICE bool lki_moves_whole(int width, int element, const void *address, int count)
{
    int alignment = lki_global_alignment(lki_widest_piece(width * element));
    return count >= width && (alignment <= element || lk_is_aligned(address, (size_t)alignment));
}

LK_DEVICE void lki_load_from(void *to, int width, int element, const void *address, int count)
{
    const char *from = (const char *)address;
    if (LKI_LIKELY(lki_moves_whole(width, element, from, count))) {
        LKI_EACH_PIECE(width * element, lki_pointer_load((char *)to + done, from + done, piece));
        return;
    }
    char copy[64];
    /* Small elements are packed only after every load has been issued, so that the loads are in
     * flight together. */
    uint32_t small[64];
    LKI_SET_BYTES(copy, 0, width * element);
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < width; i++) {
        small[i] = 0;
        if (i < count)
            lki_pointer_load(element < 4 ? (char *)&small[i] : copy + i * element,
                             from + i * element, element);
    }
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < width; i++)
        if (element < 4)
            lki_put_bits(copy + i * element, element, small[i]);
    LKI_COPY(to, copy, width * element);
}

LK_DEVICE void lki_store_to(const void *from, int width, int element, void *address, int count)
{
    char *to = (char *)address;
    if (LKI_LIKELY(lki_moves_whole(width, element, to, count))) {
        LKI_EACH_PIECE(width * element,
                       lki_pointer_store(to + done, (const char *)from + done, piece));
        return;
    }
    char copy[64];
    LKI_COPY(copy, from, width * element);
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < width; i++)
        if (i < count)
            lki_pointer_store(to + i * element, copy + i * element, element);
}

#endif
