/* AMD hardware: atomics and fences. The compiler picks the instruction and its scope bits. */
#ifndef LANEKIT_TARGET_AMD_BUILTINS_ATOMIC_H
#define LANEKIT_TARGET_AMD_BUILTINS_ATOMIC_H

#include <lanekit/target/amd/builtins_memory.h>

/* Without the assembly statement, LLVM would take memory that this thread has not written to be
 * constant, and read it through the scalar cache, which no fence invalidates. */
#define LKI_FENCE(order, scope)                     \
    if ((scope) == LK_SCOPE_BLOCK)                  \
        __builtin_amdgcn_fence(order, "workgroup"); \
    else if ((scope) == LK_SCOPE_DEVICE)            \
        __builtin_amdgcn_fence(order, "agent");     \
    else                                            \
        __builtin_amdgcn_fence(order, "");          \
    __asm__ volatile("" ::: "memory")

LK_DEVICE void lki_fence(lk_scope scope)
{
    LKI_FENCE(__ATOMIC_SEQ_CST, scope);
}

LK_DEVICE void lki_fence_acquire(lk_scope scope)
{
    LKI_FENCE(__ATOMIC_ACQUIRE, scope);
}

LK_DEVICE void lki_fence_release(lk_scope scope)
{
    LKI_FENCE(__ATOMIC_RELEASE, scope);
}

/* The unit is 64 cycles. */
LK_DEVICE void lki_sleep(void)
{
    __builtin_amdgcn_s_sleep(2);
}

/* HIP numbers the scopes of a block, the device and the system 3, 4 and 5. */
#define LKI_HIP_SCOPE(scope) (3 + (int)(scope))
#define LKI_FETCH(op, T)                                                        \
    {                                                                           \
        T value;                                                                \
        LKI_COPY(&value, &atomic.operand, sizeof value);                        \
        value = __hip_atomic_##op((T *)atomic.address, value, __ATOMIC_RELAXED, \
                                  LKI_HIP_SCOPE(atomic.scope));                 \
        LKI_COPY(&old, &value, sizeof value);                                   \
    }

/* Unless told, recent clang assumes that no atomic reaches fine-grained or remote memory, and picks
 * instructions that do nothing there. */
#if __has_attribute(atomic)
#define LKI_ON_ANY_MEMORY __attribute__((atomic(fine_grained_memory, remote_memory)))
#else
#define LKI_ON_ANY_MEMORY
#endif

#define LKI_FETCH_INTEGER(op)                   \
    switch (atomic.type) {                      \
    case LK_I32: LKI_FETCH(op, int32_t) break;  \
    case LK_U32: LKI_FETCH(op, uint32_t) break; \
    case LK_I64: LKI_FETCH(op, int64_t) break;  \
    default: LKI_FETCH(op, uint64_t) break;     \
    }
#define LKI_MOVE_BITS(T)                                                                           \
    {                                                                                              \
        T *cell = (T *)atomic.address, seen = (T)atomic.expected;                                  \
        int scope = LKI_HIP_SCOPE(atomic.scope);                                                   \
        if (atomic.op == LKI_ATOMIC_LOAD)                                                          \
            seen = __hip_atomic_load(cell, __ATOMIC_RELAXED, scope);                               \
        else if (atomic.op == LKI_ATOMIC_STORE)                                                    \
            __hip_atomic_store(cell, (T)atomic.operand, __ATOMIC_RELAXED, scope);                  \
        else if (atomic.op == LKI_ATOMIC_EXCHANGE)                                                 \
            seen = __hip_atomic_exchange(cell, (T)atomic.operand, __ATOMIC_RELAXED, scope);        \
        else                                                                                       \
            __hip_atomic_compare_exchange_strong(cell, &seen, (T)atomic.operand, __ATOMIC_RELAXED, \
                                                 __ATOMIC_RELAXED, scope);                         \
        old = seen;                                                                                \
    }

typedef LKI_VECTOR(_Float16, 2) lki_f16v2;
typedef LKI_VECTOR(short, 2) lki_bf16v2;

#define LKI_ADD_BUILTIN(name, space, T)                                                 \
    {                                                                                   \
        T value;                                                                        \
        LKI_COPY(&value, &atomic.operand, sizeof value);                                \
        value = __builtin_amdgcn_##name(LKI_IN_SPACE(space, T, atomic.address), value); \
        LKI_COPY(&old, &value, sizeof value);                                           \
        return old;                                                                     \
    }

/* The hardware's float adds, at device scope. Where there is none, the compiler's choice. */
LK_DEVICE uint64_t lki_unsafe_add(lki_atomic atomic)
{
    uint64_t old = 0;
    bool global = atomic.space == LK_SPACE_GLOBAL;
    (void)global;
#if LKI_TRAIT(ADDS) & LKI_ADDS_F32
    if (global && atomic.type == LK_F32)
        LKI_ADD_BUILTIN(global_atomic_fadd_f32, 1, float)
#endif
#if LKI_TRAIT(ADDS) & LKI_ADDS_F64
    if (global && atomic.type == LK_F64)
        LKI_ADD_BUILTIN(global_atomic_fadd_f64, 1, double)
#endif
#if LKI_TRAIT(ADDS) & LKI_ADDS_F16X2
    if (global && atomic.type == LK_F16X2)
        LKI_ADD_BUILTIN(global_atomic_fadd_v2f16, 1, lki_f16v2)
#endif
#if LKI_TRAIT(ADDS) & LKI_ADDS_ALL_PAIRS
    if (global && atomic.type == LK_BF16X2)
        LKI_ADD_BUILTIN(global_atomic_fadd_v2bf16, 1, lki_bf16v2)
    if (atomic.type == LK_F16X2)
        LKI_ADD_BUILTIN(ds_atomic_fadd_v2f16, 3, lki_f16v2)
    if (atomic.type == LK_BF16X2)
        LKI_ADD_BUILTIN(ds_atomic_fadd_v2bf16, 3, lki_bf16v2)
#endif
    if (atomic.type == LK_F32)
        LKI_FETCH(fetch_add, float)
    else
        LKI_FETCH(fetch_add, double)
    return old;
}

#define LKI_FETCH_EXTREME_OR_BITS()                          \
    switch (atomic.op) {                                     \
    case LKI_ATOMIC_MIN: LKI_FETCH_INTEGER(fetch_min) break; \
    case LKI_ATOMIC_MAX: LKI_FETCH_INTEGER(fetch_max) break; \
    case LKI_ATOMIC_AND: LKI_FETCH_INTEGER(fetch_and) break; \
    case LKI_ATOMIC_OR: LKI_FETCH_INTEGER(fetch_or) break;   \
    default: LKI_FETCH_INTEGER(fetch_xor) break;             \
    }

LK_DEVICE uint64_t lki_fetch_on_any_memory(lki_atomic atomic)
{
    uint64_t old = 0;
    LKI_ON_ANY_MEMORY
    {
        if (atomic.type == LK_F32)
            LKI_FETCH(fetch_add, float)
        else if (atomic.type == LK_F64)
            LKI_FETCH(fetch_add, double)
        else
            LKI_FETCH_EXTREME_OR_BITS()
    }
    return old;
}

/* PCIe has an integer add, an exchange and a compare-and-swap, and no other atomic. */
LK_DEVICE uint64_t lki_atomic_instruction(lki_atomic atomic)
{
    uint64_t old = 0;
    bool adds_floats =
        atomic.op == LKI_ATOMIC_ADD && (atomic.type == LK_F32 || atomic.type == LK_F64);
    bool pcie_lacks =
        atomic.op == LKI_ATOMIC_MIN || atomic.op == LKI_ATOMIC_MAX || LKI_IS_BITWISE(atomic.op);
    if (atomic.op == LKI_ATOMIC_ADD_UNSAFE)
        old = lki_unsafe_add(atomic);
    else if (adds_floats || (pcie_lacks && atomic.scope == LK_SCOPE_SYSTEM))
        old = lki_fetch_on_any_memory(atomic);
    else if (atomic.op == LKI_ATOMIC_ADD)
        LKI_FETCH_INTEGER(fetch_add)
    else if (pcie_lacks)
        LKI_FETCH_EXTREME_OR_BITS()
    else if (atomic.bytes == 4)
        LKI_MOVE_BITS(uint32_t)
    else
        LKI_MOVE_BITS(uint64_t)
    return old;
}

#endif
