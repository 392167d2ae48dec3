/* A static buffer holds N elements in registers, and takes only compile-time indices. It works in
 * host code too. */
#ifndef LANEKIT_STATIC_BUFFER_H
#define LANEKIT_STATIC_BUFFER_H

#include <lanekit/space.h>
#include <lanekit/target/static_index.h>
#include <lanekit/types.h>

/* Correct code compiles at every -O level when each LK_STATIC_FOR nest has at most this many
 * iterations in all. */
#define LK_MAX_STATIC_ITERATIONS 256

/* Holds the run-time part of a dynamic buffer. */
typedef struct lki_view {
    char *base;
    int64_t size;
    uint64_t invalid; /* the bits of an invalid element */
    int cache;
    /* For global memory, these are the elements that the descriptor reaches, and its base. */
    uint32_t reach;
    char *scalar_base;
} lki_view;

/* Every buffer has this tag, which holds its compile-time facts as array sizes. The tag has no
 * elements, so it costs no bytes, and one query macro serves static and dynamic buffers. */
#define LKI_TAG(T, type_code, space_number, static_size, zeroes) \
    struct __attribute__((packed)) {                             \
        __typeof__(T) *element;                                  \
        char code[(type_code) + 1];                              \
        char space[(space_number) + 1];                          \
        char size[(static_size) + 1];                            \
        char invalid_is_zero[(zeroes) ? 2 : 1];                  \
    } lki_tag[0]

/* In HIP, a local struct may name a variable, as in LK_SIZE(other), only under sizeof. nvcc does
 * not allow even that: there, put LK_STATIC_SIZE in an enum first. */
#define LKI_CONSTANT(n) sizeof(char[(n) > 0 ? (int)(n) : -1])

/* These are the type of a static buffer of N elements of T. Each use is a distinct type, so give it
 * a typedef to pass it to a function or to nest it. */
#define LK_STATIC_BUFFER_IN(space, T, N, invalid_is_zero)                   \
    struct {                                                                \
        __typeof__(T) lki_data[LKI_CONSTANT(N)];                            \
        LKI_TAG(T, LK_TYPE_OF(T), space, LKI_CONSTANT(N), invalid_is_zero); \
        lki_view lki_view_of[0] __attribute__((packed));                    \
    }
#define LK_STATIC_BUFFER(T, N) LK_STATIC_BUFFER_IN(LK_SPACE_LOCAL, T, N, true)

/* These give a static or dynamic buffer's element type, that type's code, its address space, its
 * kind, its size, and whether its invalid elements read as zero. All are constants, except the last
 * two for a dynamic buffer. */
#define LKI_TAG_OF(buffer, member) ((int)sizeof((buffer).lki_tag[0].member) - 1)
#define LK_ELEMENT(buffer) __typeof__(*(buffer).lki_tag[0].element)
#define LK_ELEMENT_TYPE(buffer) ((lk_type)LKI_TAG_OF(buffer, code))
#define LK_SPACE_OF(buffer) ((lk_space)LKI_TAG_OF(buffer, space))
#define LK_IS_STATIC(buffer) (LKI_TAG_OF(buffer, size) != 0)
#define LK_IS_DYNAMIC(buffer) (LKI_TAG_OF(buffer, size) == 0)
/* Gives a static buffer's size for use in an enum, where HIP does not accept LK_SIZE. */
#define LK_STATIC_SIZE(buffer) LKI_TAG_OF(buffer, size)
#define LK_SIZE(buffer) \
    LKI_CHOOSE(LK_IS_STATIC(buffer), LKI_TAG_OF(buffer, size), (buffer).lki_view_of[0].size)
#define LK_INVALID_IS_ZERO(buffer)                                             \
    LKI_CHOOSE(LK_IS_STATIC(buffer), LKI_TAG_OF(buffer, invalid_is_zero) != 0, \
               (buffer).lki_view_of[0].invalid == 0)

/* Loops from 0 to bound - 1. The loop is unrolled, so its counter is a compile-time index. */
#define LK_STATIC_FOR(i, bound) \
    LKI_UNROLL                  \
    for (int i = 0; i < (int)(bound); i++)
/* This loop is unrolled on a GPU, but stays a loop in the emulator, which then compiles a large
 * body much sooner. Its index is for plain arrays and LK_SUM_AT, and not for LK_AT. */
#define LK_UNROLLED_FOR(i, bound) \
    LKI_UNROLL_ON_GPU             \
    for (int i = 0; i < (int)(bound); i++)

/* Names element i, to read or to write. */
#define LK_AT(buffer, i) ((buffer).lki_data[LKI_STATIC_INDEX(i, LKI_TAG_OF(buffer, size))])

/* Returns element i, or zero if `valid` is false and the buffer was declared with
 * invalid_is_zero. */
#define LK_AT_IF(buffer, i, valid)                              \
    LKI_VALUE(({                                                \
        LK_ELEMENT(buffer) lki_element = LK_AT(buffer, i);      \
        if (!(valid) && LK_INVALID_IS_ZERO(buffer))             \
            LKI_SET_BYTES(&lki_element, 0, sizeof lki_element); \
        lki_element;                                            \
    }))

/* Sets every element to `value`. */
#define LK_FILL(buffer, value)                                                   \
    do {                                                                         \
        LK_STATIC_ASSERT(LK_IS_STATIC(buffer), "LK_FILL takes a static buffer"); \
        LKI_AUTO lki_filled = &(buffer);                                         \
        LK_ELEMENT(buffer) lki_scalar = (value);                                 \
        LK_STATIC_FOR (lki_i, LKI_TAG_OF(buffer, size))                          \
            lki_filled->lki_data[lki_i] = lki_scalar;                            \
    } while (0)

/* Sets every element to zero. */
#define LK_CLEAR(buffer)                                                          \
    do {                                                                          \
        LK_STATIC_ASSERT(LK_IS_STATIC(buffer), "LK_CLEAR takes a static buffer"); \
        LKI_SET_BYTES((buffer).lki_data, 0, sizeof(buffer).lki_data);             \
    } while (0)

/* Sets the elements from a list that has one value for each. */
#define LK_ASSIGN(buffer, ...)                                                 \
    do {                                                                       \
        LK_ELEMENT(buffer) lki_list[] = {__VA_ARGS__};                         \
        LK_STATIC_ASSERT(sizeof lki_list == sizeof(buffer).lki_data,           \
                         "the list's length is not the static buffer's size"); \
        LKI_COPY((buffer).lki_data, lki_list, sizeof lki_list);                \
    } while (0)

/* These copy run r of a buffer to or from a vector, which is a small static buffer. With a vector
 * of W elements, run r is elements r * W to r * W + W - 1, so a run is always aligned. */
#define LK_GET_RUN(vector, buffer, r)                                                     \
    do {                                                                                  \
        LKI_CHECK_RUN(vector, buffer);                                                    \
        LKI_COPY((vector).lki_data, LKI_RUN(buffer, vector, r), sizeof(vector).lki_data); \
    } while (0)
#define LK_SET_RUN(buffer, r, vector)                                                     \
    do {                                                                                  \
        LKI_CHECK_RUN(vector, buffer);                                                    \
        LKI_COPY(LKI_RUN(buffer, vector, r), (vector).lki_data, sizeof(vector).lki_data); \
    } while (0)

#define LKI_RUN(buffer, vector, r) \
    ((buffer).lki_data +           \
     LKI_TAG_OF(vector, size) *    \
         LKI_STATIC_INDEX(r, LKI_TAG_OF(buffer, size) / LKI_TAG_OF(vector, size)))
#define LKI_CHECK_RUN(vector, buffer)                                       \
    LK_STATIC_ASSERT(LKI_SAME_TYPE(LK_ELEMENT(vector), LK_ELEMENT(buffer)), \
                     "the vector and the buffer have different element types")

#endif
