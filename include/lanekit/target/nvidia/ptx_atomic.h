/* NVIDIA hardware: atomics and fences. */
#ifndef LANEKIT_TARGET_NVIDIA_PTX_ATOMIC_H
#define LANEKIT_TARGET_NVIDIA_PTX_ATOMIC_H

#include <lanekit/target/nvidia/ptx_memory.h>

LK_DEVICE void lki_fence(lk_scope scope)
{
    if (scope == LK_SCOPE_BLOCK)
        __threadfence_block();
    else if (scope == LK_SCOPE_DEVICE)
        __threadfence();
    else
        __threadfence_system();
}

#define LKI_PTX_FENCE(order, scope)                       \
    if ((scope) == LK_SCOPE_BLOCK)                        \
        asm volatile("fence" order ".cta;" ::: "memory"); \
    else if ((scope) == LK_SCOPE_DEVICE)                  \
        asm volatile("fence" order ".gpu;" ::: "memory"); \
    else                                                  \
        asm volatile("fence" order ".sys;" ::: "memory")

/* Before CUDA 12.8, a fence in PTX always works in both directions. */
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208 && defined(__CUDA_ARCH__) && \
    __CUDA_ARCH__ >= 900
#define LKI_PTX_ONE_WAY(order) order
#else
#define LKI_PTX_ONE_WAY(order) ".acq_rel"
#endif

LK_DEVICE void lki_fence_acquire(lk_scope scope)
{
    LKI_PTX_FENCE(LKI_PTX_ONE_WAY(".acquire"), scope);
}

LK_DEVICE void lki_fence_release(lk_scope scope)
{
    LKI_PTX_FENCE(LKI_PTX_ONE_WAY(".release"), scope);
}

LK_DEVICE void lki_sleep(void)
{
    asm volatile("nanosleep.u32 64;");
}

/* %0 is the old value, %1 the address, %2 the operand and %3 the expected value. */
#define LKI_PTX_ATOM(text, R) \
    asm volatile(text : "=" R(old) : "l"(address), R(operand), R(expected) : "memory")
#define LKI_PTX_SCOPED(op, rest, R)                     \
    if (atomic.space == LK_SPACE_SHARED)                \
        LKI_PTX_ATOM(op ".relaxed.cta.shared" rest, R); \
    else if (atomic.space == LK_SPACE_SHARED_CLUSTER)   \
        LKI_PTX_ATOM(op ".relaxed.cluster" rest, R);    \
    else if (atomic.scope == LK_SCOPE_BLOCK)            \
        LKI_PTX_ATOM(op ".relaxed.cta.global" rest, R); \
    else if (atomic.scope == LK_SCOPE_DEVICE)           \
        LKI_PTX_ATOM(op ".relaxed.gpu.global" rest, R); \
    else                                                \
        LKI_PTX_ATOM(op ".relaxed.sys.global" rest, R)
#define LKI_PTX_UPDATE(op, R) LKI_PTX_SCOPED("atom", op " %0, [%1], %2;", R)

#define LKI_PTX_ATOMIC(bits, R)                                                                 \
    uint##bits##_t old, operand = atomic.operand, expected = atomic.expected;                   \
    switch (atomic.op) {                                                                        \
    case LKI_ATOMIC_LOAD: LKI_PTX_SCOPED("ld", ".b" #bits " %0, [%1];", R); break;              \
    case LKI_ATOMIC_STORE:                                                                      \
        LKI_PTX_SCOPED("st", ".b" #bits " [%1], %2; mov.b" #bits " %0, 0;", R);                 \
        break;                                                                                  \
    case LKI_ATOMIC_EXCHANGE: LKI_PTX_UPDATE(".exch.b" #bits, R); break;                        \
    case LKI_ATOMIC_CAS: LKI_PTX_SCOPED("atom", ".cas.b" #bits " %0, [%1], %3, %2;", R); break; \
    case LKI_ATOMIC_AND: LKI_PTX_UPDATE(".and.b" #bits, R); break;                              \
    case LKI_ATOMIC_OR: LKI_PTX_UPDATE(".or.b" #bits, R); break;                                \
    case LKI_ATOMIC_XOR: LKI_PTX_UPDATE(".xor.b" #bits, R); break;                              \
    case LKI_ATOMIC_MIN:                                                                        \
        if (atomic.type == LK_I##bits) {                                                        \
            LKI_PTX_UPDATE(".min.s" #bits, R);                                                  \
        } else {                                                                                \
            LKI_PTX_UPDATE(".min.u" #bits, R);                                                  \
        }                                                                                       \
        break;                                                                                  \
    case LKI_ATOMIC_MAX:                                                                        \
        if (atomic.type == LK_I##bits) {                                                        \
            LKI_PTX_UPDATE(".max.s" #bits, R);                                                  \
        } else {                                                                                \
            LKI_PTX_UPDATE(".max.u" #bits, R);                                                  \
        }                                                                                       \
        break;                                                                                  \
    default:                                                                                    \
        if (atomic.type == LK_F##bits) {                                                        \
            LKI_PTX_UPDATE(".add.f" #bits, R);                                                  \
        } else {                                                                                \
            LKI_PTX_UPDATE(".add.u" #bits, R);                                                  \
        }                                                                                       \
    }                                                                                           \
    return old

LK_DEVICE uint64_t lki_atomic_instruction(lki_atomic atomic)
{
    uint64_t address = atomic.space == LK_SPACE_SHARED ? lki_shared_address(atomic.address)
                                                       : (uint64_t)atomic.address;
    if (atomic.op == LKI_ATOMIC_ADD_UNSAFE &&
        (atomic.type == LK_F16X2 || atomic.type == LK_BF16X2)) {
        uint32_t old, operand = atomic.operand, expected = 0;
        if (atomic.type == LK_F16X2) {
            LKI_PTX_UPDATE(".add.noftz.f16x2", "r");
        } else {
            LKI_PTX_UPDATE(".add.noftz.bf16x2", "r");
        }
        return old;
    }
    if (atomic.bytes == 4) {
        LKI_PTX_ATOMIC(32, "r");
    }
    LKI_PTX_ATOMIC(64, "l");
}

#endif
