/* The terms in which the portable layers, the targets and the emulator talk of memory. */
#ifndef LANEKIT_TARGET_TERMS_H
#define LANEKIT_TARGET_TERMS_H

#include <lanekit/space.h>
#include <lanekit/types.h>

/* What an access to global memory is for. Each target picks its own cache bits. */
typedef enum lk_cache {
    LK_CACHE_DEFAULT,
    LK_CACHE_STREAMING, /* touched once: do not keep it */
    LK_CACHE_DEVICE,    /* shared with other blocks while the kernel runs */
    LK_CACHE_SYSTEM,    /* shared with the host or other devices while the kernel runs */
} lk_cache;

/* Which threads an atomic is atomic to, and a fence orders memory for. */
typedef enum lk_scope { LK_SCOPE_BLOCK, LK_SCOPE_DEVICE, LK_SCOPE_SYSTEM } lk_scope;

typedef enum lki_atomic_op {
    LKI_ATOMIC_LOAD,
    LKI_ATOMIC_STORE,
    LKI_ATOMIC_EXCHANGE,
    LKI_ATOMIC_CAS,
    LKI_ATOMIC_ADD,
    LKI_ATOMIC_MIN,
    LKI_ATOMIC_MAX,
    LKI_ATOMIC_ADD_UNSAFE,
    /* Only machine code has these. */
    LKI_ATOMIC_SUBTRACT,
    LKI_ATOMIC_AND,
    LKI_ATOMIC_OR,
    LKI_ATOMIC_XOR,
    LKI_ATOMIC_INCREMENT,
    LKI_ATOMIC_DECREMENT,
} lki_atomic_op;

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

/* Whether a buffer's range check includes the scalar offset. The manuals say so of RDNA, and a test
 * on hardware of gfx950. */
LK_HOST_DEVICE bool lki_scalar_offset_counts(int isa)
{
    return isa != LKI_CDNA2 && isa != LKI_CDNA3;
}

/* The most that one binding or window of a global buffer reaches. The margin below 2^32 leaves
 * room for an offset that stays out of range, unwrapped, across the widest access. */
#define LK_MAX_WINDOW_BYTES UINT32_C(0xFFFFFF00)
#define LKI_OUT_OF_RANGE UINT32_C(0xFFFFFF80)

/* Up to four registers: what one memory instruction moves. */
typedef struct lki_words {
    uint32_t word[4];
} lki_words;

#endif
