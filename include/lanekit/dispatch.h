/* These macros choose a function at compile time by a buffer's address space.
 *
 *     #define INIT(X) X(LK_SPACE_GLOBAL, init_global) X(LK_SPACE_SHARED, init_shared)
 *     #define init(buffer, value) LK_BY_SPACE(INIT, buffer)(buffer, value)
 *
 * LK_BY_SPACES takes two buffers, and rows of X(space, space, function). A combination without a
 * row is a compile error. */
#ifndef LANEKIT_DISPATCH_H
#define LANEKIT_DISPATCH_H

#include <lanekit/static_buffer.h>

#define LK_BY_SPACE(TABLE, a) LKI_SELECT(TABLE(LKI_ROW_OF_ONE), LK_SPACE_OF(a), 0)
#define LK_BY_SPACES(TABLE, a, b) LKI_SELECT(TABLE(LKI_ROW), LK_SPACE_OF(a), LK_SPACE_OF(b))

#define LKI_KEY(a, b) char (*)[(a) + 1][(b) + 1]
#define LKI_ROW_OF_ONE(a, function) LKI_ROW(a, 0, function)

#ifdef __cplusplus
#define LKI_ROW(a, b, function)                                                          \
    static LKI_BOTH_SIDES __attribute__((always_inline)) auto implementation_for_spaces( \
        LKI_KEY(a, b))                                                                   \
    {                                                                                    \
        return &function;                                                                \
    }
#define LKI_SELECT(rows, a, b)                                  \
    __extension__({                                             \
        struct lki_table {                                      \
            rows                                                \
        };                                                      \
        lki_table::implementation_for_spaces((LKI_KEY(a, b))0); \
    })
#else
#define LKI_ROW(a, b, function) , LKI_KEY(a, b) : function
#define LKI_SELECT(rows, a, b) _Generic((LKI_KEY(a, b))0 rows)
#endif

#endif
