/* NVIDIA hardware: loads, stores and shared memory. */
#ifndef LANEKIT_TARGET_NVIDIA_PTX_MEMORY_H
#define LANEKIT_TARGET_NVIDIA_PTX_MEMORY_H

#include <lanekit/target/immediate.h>
#include <lanekit/target/nvidia/ptx.h>

/* In assembly, so that a buffer access may alias any type, as it does on the other targets. */
#define LKI_PTX_LOAD(op, address)                                                                \
    switch (bytes) {                                                                             \
    case 1: asm volatile(op ".u8 %0, [%1];" : "=r"(w[0]) : address : "memory"); break;           \
    case 2: asm volatile(op ".u16 %0, [%1];" : "=r"(w[0]) : address : "memory"); break;          \
    case 4: asm volatile(op ".u32 %0, [%1];" : "=r"(w[0]) : address : "memory"); break;          \
    case 8:                                                                                      \
        asm volatile(op ".v2.u32 {%0,%1}, [%2];" : "=r"(w[0]), "=r"(w[1]) : address : "memory"); \
        break;                                                                                   \
    default:                                                                                     \
        asm volatile(op ".v4.u32 {%0,%1,%2,%3}, [%4];"                                           \
                     : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])                            \
                     : address                                                                   \
                     : "memory");                                                                \
    }
#define LKI_PTX_STORE(op, address)                                                                 \
    switch (bytes) {                                                                               \
    case 1: asm volatile(op ".u8 [%0], %1;" ::address, "r"(w[0]) : "memory"); break;               \
    case 2: asm volatile(op ".u16 [%0], %1;" ::address, "r"(w[0]) : "memory"); break;              \
    case 4: asm volatile(op ".u32 [%0], %1;" ::address, "r"(w[0]) : "memory"); break;              \
    case 8:                                                                                        \
        asm volatile(op ".v2.u32 [%0], {%1,%2};" ::address, "r"(w[0]), "r"(w[1]) : "memory");      \
        break;                                                                                     \
    default:                                                                                       \
        asm volatile(op ".v4.u32 [%0], {%1,%2,%3,%4};" ::address, "r"(w[0]), "r"(w[1]), "r"(w[2]), \
                     "r"(w[3])                                                                     \
                     : "memory");                                                                  \
    }
#define LKI_PTX_GLOBAL(ACCESS, op, pointer)            \
    if (cache == LK_CACHE_DEFAULT)                     \
        ACCESS(op ".global", "l"(pointer))             \
    else if (cache == LK_CACHE_STREAMING)              \
        ACCESS(op ".global.cs", "l"(pointer))          \
    else if (cache == LK_CACHE_DEVICE)                 \
        ACCESS(op ".relaxed.gpu.global", "l"(pointer)) \
    else                                               \
        ACCESS(op ".relaxed.sys.global", "l"(pointer))

LK_DEVICE void lki_ld_global(void *to, const void *from, int bytes, int cache)
{
    uint32_t w[4];
    LKI_PTX_GLOBAL(LKI_PTX_LOAD, "ld", from)
    memcpy(to, w, bytes);
}

LK_DEVICE void lki_st_global(void *to, const void *from, int bytes, int cache)
{
    uint32_t w[4] = {0, 0, 0, 0};
    memcpy(w, from, bytes);
    LKI_PTX_GLOBAL(LKI_PTX_STORE, "st", to)
}

LK_DEVICE uint32_t lki_shared_address(const void *pointer)
{
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

LK_DEVICE void lki_read_aligned(void *to, lk_space space, const void *from, int bytes)
{
    uint32_t w[4];
    if (space == LK_SPACE_SHARED)
        LKI_PTX_LOAD("ld.shared", "r"(lki_shared_address(from)))
    else if (space == LK_SPACE_SHARED_CLUSTER)
        LKI_PTX_LOAD("ld", "l"(from))
    else
        LKI_PTX_LOAD("ld.global.nc", "l"(from))
    memcpy(to, w, bytes);
}

LK_DEVICE void lki_write_aligned(lk_space space, void *to, const void *from, int bytes)
{
    uint32_t w[4] = {0, 0, 0, 0};
    memcpy(w, from, bytes);
    if (space == LK_SPACE_SHARED_CLUSTER)
        LKI_PTX_STORE("st", "l"(to))
    else
        LKI_PTX_STORE("st.shared", "r"(lki_shared_address(to)))
}

/* The compiler knows the alignment of a shared address, but not of the generic one made from it. */
LK_DEVICE uint32_t lki_low_bits(lk_space space, const void *pointer)
{
    return space == LK_SPACE_SHARED ? lki_shared_address(pointer) : (uint32_t)(uintptr_t)pointer;
}

/* PTX needs an access aligned to its whole size, so any other goes in parts. */
LK_DEVICE void lki_read(void *to, lk_space space, const void *from, int bytes, int alignment)
{
    if (alignment >= bytes || lki_low_bits(space, from) % bytes == 0) {
        lki_read_aligned(to, space, from, bytes);
        return;
    }
    LKI_UNROLL
    for (int at = 0; at < bytes; at += alignment)
        lki_read_aligned((char *)to + at, space, (const char *)from + at, alignment);
}

LK_DEVICE void lki_write(lk_space space, void *to, const void *from, int bytes, int alignment)
{
    if (alignment >= bytes || lki_low_bits(space, to) % bytes == 0) {
        lki_write_aligned(space, to, from, bytes);
        return;
    }
    LKI_UNROLL
    for (int at = 0; at < bytes; at += alignment)
        lki_write_aligned(space, (char *)to + at, (const char *)from + at, alignment);
}

/* For a copy that goes through registers, and so is done at once. */
LK_DEVICE void lki_write_async(void *to, const void *from, int bytes, const void *barrier)
{
    (void)barrier;
    lki_write(LK_SPACE_SHARED, to, from, bytes, bytes);
}

/* Each copy is a group of its own, so that a wait can count copies. */
LK_DEVICE void lki_cp_async(void *to, const void *from, int source_bytes)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(lki_shared_address(to)),
                 "l"(from), "r"(source_bytes)
                 : "memory");
    asm volatile("cp.async.commit_group;" ::: "memory");
}

LK_DEVICE void lki_wait_async(void)
{
    asm volatile("cp.async.wait_all;" ::: "memory");
}

#define LKI_WAIT_GROUP(n) asm volatile("cp.async.wait_group %0;" ::"n"(n) : "memory")

LK_DEVICE void lki_wait_async_until(int pending)
{
    LKI_WITH_IMMEDIATE(pending, LKI_WAIT_GROUP);
}

#define LKI_SHARED_STORAGE(T, name, label, count, alignment)             \
    __shared__ __align__(alignment) __typeof__(T) lki_lds_##name[count]; \
    __typeof__(T) *const name = lki_lds_##name

extern __shared__ __align__(128) char lki_launch_lds[];

LK_DEVICE char *lki_launch_shared(void)
{
    return lki_launch_lds;
}

#endif
