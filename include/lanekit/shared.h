/* LDS: arrays of a fixed size, and an arena sized at launch. */
#ifndef LANEKIT_SHARED_H
#define LANEKIT_SHARED_H

#include <lanekit/buffer.h>

/* Declares `name` as a shared buffer over `size` elements of LDS, aligned to 16 bytes. */
#define LK_SHARED_BUFFER(T, name, size)                     \
    LKI_SHARED_ARRAY(T, lki_array_##name, #name, size, 16); \
    LK_SHARED(T) name = lk_bind_shared(lki_array_##name, size)

/* Declares `name` as a raw pointer to `size` elements of LDS, of any type. */
#define LK_SHARED_ARRAY(T, name, size) \
    LKI_SHARED_ARRAY(T, name, #name, size, (__alignof__(T) > 16 ? __alignof__(T) : 16))

#define LKI_SHARED_ARRAY(T, name, label, size, alignment)           \
    LK_STATIC_ASSERT(sizeof(T) * (size) <= LK_MAX_SHARED_BYTES,     \
                     "this array is larger than the target's LDS"); \
    LKI_SHARED_STORAGE(T, name, label, size, alignment)

/* An arena hands out parts of LDS in order. Every thread must carve the same parts from it. */
typedef struct lk_arena {
    char *lki_base;
    int lki_used;
} lk_arena;

/* Returns an arena over the LDS that the launch asked for, which is aligned to 128 bytes. */
LK_DEVICE lk_arena lk_launch_arena(void)
{
    lk_arena arena = {lki_launch_shared(), 0};
    return arena;
}

/* These take the next `size` elements from the arena, and return them as a shared buffer. It is
 * aligned to 16 bytes, or to `alignment`. */
#define LK_CARVE(arena, T, size) LK_CARVE_ALIGNED(arena, T, size, 16)
#define LK_CARVE_ALIGNED(arena, T, size, alignment)                                              \
    __extension__({                                                                              \
        LK_STATIC_ASSERT((alignment) >= sizeof(T) && (alignment) <= 128 &&                       \
                             ((alignment) & ((alignment) - 1)) == 0,                             \
                         "a part's alignment is a power of two from its element's size to 128"); \
        int lki_count = (size);                                                                  \
        lk_bind_shared((T *)lki_carve(arena, lki_count * (int)sizeof(T), alignment), lki_count); \
    })

LK_DEVICE char *lki_carve(lk_arena *arena, int bytes, int alignment)
{
    int offset = (arena->lki_used + alignment - 1) & -alignment;
    arena->lki_used = offset + bytes;
    return arena->lki_base + offset;
}

#endif
