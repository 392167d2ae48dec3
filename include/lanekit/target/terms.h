/* The terms in which the portable layers, the targets and the emulator talk of memory. */
#ifndef LANEKIT_TARGET_TERMS_H
#define LANEKIT_TARGET_TERMS_H

#include <lanekit/space.h>
#include <lanekit/types.h>

/* What an access to global memory is for. Each target picks its own cache bits. */
typedef enum lk_cache {
    LK_CACHE_DEFAULT = 0,
    LK_CACHE_STREAMING = 1, /* touched once: do not keep it */
    LK_CACHE_DEVICE = 2,    /* shared with other blocks while the kernel runs */
    LK_CACHE_SYSTEM = 3,    /* shared with the host or other devices while the kernel runs */
} lk_cache;

/* Which threads an atomic is atomic to, and a fence orders memory for. */
typedef enum lk_scope { LK_SCOPE_BLOCK = 0, LK_SCOPE_DEVICE = 1, LK_SCOPE_SYSTEM = 2 } lk_scope;

typedef enum lki_atomic_op {
    LKI_ATOMIC_LOAD = 0,
    LKI_ATOMIC_STORE = 1,
    LKI_ATOMIC_EXCHANGE = 2,
    LKI_ATOMIC_CAS = 3,
    LKI_ATOMIC_ADD = 4,
    LKI_ATOMIC_MIN = 5,
    LKI_ATOMIC_MAX = 6,
    LKI_ATOMIC_ADD_UNSAFE = 7,
    LKI_ATOMIC_SUBTRACT = 8,
    LKI_ATOMIC_AND = 9,
    LKI_ATOMIC_OR = 10,
    LKI_ATOMIC_XOR = 11,
    LKI_ATOMIC_INCREMENT = 12,
    LKI_ATOMIC_DECREMENT = 13,
    LKI_ATOMIC_NAND = 14,
} lki_atomic_op;

#define LKI_IS_BITWISE(op) ((op) >= LKI_ATOMIC_AND && (op) <= LKI_ATOMIC_XOR)

/* One relaxed atomic. Values travel as bits, in the low bytes. */
typedef struct lki_atomic {
    void *address;
    uint64_t operand, expected;
    lki_atomic_op op;
    lk_type type;
    int bytes;
    lk_space space;
    lk_scope scope;
} lki_atomic;

/* What a buffer descriptor spans. */
typedef struct lki_range {
    char *base;
    uint32_t bytes;
} lki_range;

/* The most that one binding or window of a global buffer reaches. The margin below 2^32 leaves
 * room for an offset that stays out of range, unwrapped, across the widest access. */
#define LK_MAX_WINDOW_BYTES UINT32_C(0xFFFFFF00)
#define LKI_OUT_OF_RANGE UINT32_C(0xFFFFFF80)

/* Up to four registers: what one memory instruction moves. */
typedef struct lki_words {
    uint32_t word[4];
} lki_words;

#endif
