/* AMD hardware: buffer instructions, LDS and constant memory. */
#ifndef LANEKIT_TARGET_AMD_BUILTINS_MEMORY_H
#define LANEKIT_TARGET_AMD_BUILTINS_MEMORY_H

#include <lanekit/target/amd/builtins.h>
#include <lanekit/target/immediate.h>

#define LKI_NAME_CACHE_BITS(kind, streaming, device, system) \
    kind##_STREAMING = (streaming), kind##_DEVICE = (device), kind##_SYSTEM = (system)
enum {
    LKI_WORD3 = LKI_TRAIT(WORD3),
    LKI_APPLY(LKI_NAME_CACHE_BITS, LKI_LOAD, LKI_TRAIT(LOAD_BITS)),
    LKI_APPLY(LKI_NAME_CACHE_BITS, LKI_STORE, LKI_TRAIT(STORE_BITS)),
};

typedef uint8_t lki_b8;
typedef uint16_t lki_b16;
typedef uint32_t lki_b32;
typedef LKI_VECTOR(uint32_t, 2) lki_b64;
typedef LKI_VECTOR(uint32_t, 4) lki_b128;

#if __has_builtin(__builtin_amdgcn_raw_buffer_load_b128)

LK_DEVICE __amdgpu_buffer_rsrc_t lki_descriptor(lki_range range)
{
    return __builtin_amdgcn_make_buffer_rsrc(range.base, 0, range.bytes, LKI_WORD3);
}

#define LKI_RAW_LOAD(bits) __builtin_amdgcn_raw_buffer_load_b##bits
#define LKI_RAW_STORE(bits) __builtin_amdgcn_raw_buffer_store_b##bits

#else

/* Before clang 19 there are no such builtins, but LLVM's intrinsics can be declared by name. */
LK_DEVICE lki_b128 lki_descriptor(lki_range range)
{
    uint64_t base = (uint64_t)range.base;
    lki_b128 words = {(uint32_t)base, (uint32_t)(base >> 32) & 0xFFFF, range.bytes, LKI_WORD3};
    return words;
}

#define LKI_DECLARE_RAW(bits, suffix)                                               \
    LKI_DEVICE_SIDE lki_b##bits lki_raw_load_##bits(lki_b128, int, int, int) __asm( \
        "llvm.amdgcn.raw.buffer.load." suffix);                                     \
    LKI_DEVICE_SIDE void lki_raw_store_##bits(lki_b##bits, lki_b128, int, int,      \
                                              int) __asm("llvm.amdgcn.raw.buffer.store." suffix)
LKI_DECLARE_RAW(8, "i8");
LKI_DECLARE_RAW(16, "i16");
LKI_DECLARE_RAW(32, "i32");
LKI_DECLARE_RAW(64, "v2i32");
LKI_DECLARE_RAW(128, "v4i32");

#define LKI_RAW_LOAD(bits) lki_raw_load_##bits
#define LKI_RAW_STORE(bits) lki_raw_store_##bits

#endif

#define LKI_BY_WIDTH(bytes, ACCESS) \
    switch (bytes) {                \
    case 1: ACCESS(8); break;       \
    case 2: ACCESS(16); break;      \
    case 4: ACCESS(32); break;      \
    case 8: ACCESS(64); break;      \
    default: ACCESS(128); break;    \
    }

/* The cache bits are an immediate, so each policy is a call of its own until inlining picks one. */
#define LKI_BY_CACHE(KIND, instruction, ...)                                          \
    (cache == LK_CACHE_DEFAULT     ? instruction(__VA_ARGS__, 0)                      \
     : cache == LK_CACHE_STREAMING ? instruction(__VA_ARGS__, LKI_##KIND##_STREAMING) \
     : cache == LK_CACHE_DEVICE    ? instruction(__VA_ARGS__, LKI_##KIND##_DEVICE)    \
                                   : instruction(__VA_ARGS__, LKI_##KIND##_SYSTEM))

LK_DEVICE void lki_buffer_load(void *to, int bytes, lki_range range, uint32_t voffset,
                               uint32_t soffset, int cache)
{
    /* To the compiler this is a plain load, which it would lift out of a loop or make only once. */
    if (cache == LK_CACHE_DEVICE || cache == LK_CACHE_SYSTEM)
        __asm__ volatile("" ::: "memory");
#define LKI_ACCESS(bits)                                                                  \
    {                                                                                     \
        lki_b##bits value = LKI_BY_CACHE(LOAD, LKI_RAW_LOAD(bits), lki_descriptor(range), \
                                         (int)voffset, lki_known_uniform((int)soffset));  \
        LKI_COPY(to, &value, sizeof value);                                               \
    }
    LKI_BY_WIDTH(bytes, LKI_ACCESS)
#undef LKI_ACCESS
}

LK_DEVICE void lki_buffer_store(const void *from, int bytes, lki_range range, uint32_t voffset,
                                uint32_t soffset, int cache){
#define LKI_ACCESS(bits)                                                                     \
    {                                                                                        \
        lki_b##bits value;                                                                   \
        LKI_COPY(&value, from, sizeof value);                                                \
        LKI_BY_CACHE(STORE, LKI_RAW_STORE(bits), value, lki_descriptor(range), (int)voffset, \
                     lki_known_uniform((int)soffset));                                       \
    }
    LKI_BY_WIDTH(bytes, LKI_ACCESS)
#undef LKI_ACCESS
}

#define LKI_IN_SPACE(number, T, pointer) ((__attribute__((address_space(number))) T *)(pointer))

/* `access` sees a type `cell` of the given width, with the alignment that the caller knows. */
#define LKI_CELL(bits, n, access)                                        \
    if (alignment == (n)) {                                              \
        typedef lki_b##bits __attribute__((may_alias, aligned(n))) cell; \
        lki_b##bits value;                                               \
        access;                                                          \
    }
#define LKI_BY_ALIGNMENT(bits, access) \
    LKI_CELL(bits, 1, access)          \
    LKI_CELL(bits, 2, access)          \
    LKI_CELL(bits, 4, access) LKI_CELL(bits, 8, access) LKI_CELL(bits, 16, access)

/* One load or store of 1, 2, 4, 8 or 16 bytes. The compiler splits it if the hardware needs more
 * alignment than it can prove. Constant memory is read with scalar loads where it can be. */
LK_DEVICE void lki_read(void *to, lk_space space, const void *from, int bytes, int alignment)
{
#define LKI_ACCESS(bits)                                                                         \
    LKI_BY_ALIGNMENT(bits, value = space == LK_SPACE_SHARED ? *LKI_IN_SPACE(3, const cell, from) \
                                   : space == LK_SPACE_GLOBAL                                    \
                                       ? *LKI_IN_SPACE(1, const cell, from)                      \
                                       : *LKI_IN_SPACE(4, const cell, from);                     \
                     LKI_COPY(to, &value, sizeof value))
    LKI_BY_WIDTH(bytes, LKI_ACCESS)
#undef LKI_ACCESS
}

LK_DEVICE void lki_write(lk_space space, void *to, const void *from, int bytes, int alignment)
{
#define LKI_ACCESS(bits)                                                                \
    LKI_BY_ALIGNMENT(bits, LKI_COPY(&value, from, sizeof value);                        \
                     if (space == LK_SPACE_GLOBAL) * LKI_IN_SPACE(1, cell, to) = value; \
                     else * LKI_IN_SPACE(3, cell, to) = value)
    LKI_BY_WIDTH(bytes, LKI_ACCESS)
#undef LKI_ACCESS
}

#if LKI_HAS_TRANSPOSING_READS
/* Every lane of the wave reads four 16-bit elements of LDS, aligned to 8 bytes. Among each 16
 * lanes, lanes 4r to 4r + 3 supply row r of a 4 x 16 matrix, and lane c receives its column c.
 *
 * Without the alias information from `restrict`, LLVM first waits for every load into LDS. */
LK_DEVICE void lki_read_transposed(void *__restrict to, const void *__restrict from,
                                   const char *site)
{
    (void)site;
    typedef LKI_VECTOR(short, 4) column;
    column value = __builtin_amdgcn_ds_read_tr16_b64_v4i16(LKI_IN_SPACE(3, column, from));
    LKI_COPY(to, &value, sizeof value);
}
#endif

/* For a copy that goes through registers, and so is done at once. */
LK_DEVICE void lki_write_async(void *to, const void *from, int bytes, const void *barrier)
{
    (void)barrier;
    lki_write(LK_SPACE_SHARED, to, from, bytes, bytes);
}

#if LK_DIRECT_COPY_BYTES && __has_builtin(__builtin_amdgcn_raw_ptr_buffer_load_lds)
#define LKI_LOADS_INTO_LDS 1

LK_DEVICE void lki_buffer_load_lds(char *wave_start, int bytes, lki_range range, uint32_t voffset)
{
    (void)bytes;
    __builtin_amdgcn_raw_ptr_buffer_load_lds(lki_descriptor(range),
                                             LKI_IN_SPACE(3, void, wave_start),
                                             LK_DIRECT_COPY_BYTES, (int)voffset, 0, 0, 0);
}

LK_DEVICE void lki_wait_async(void)
{
    __asm__ volatile("s_waitcnt vmcnt(0)" ::: "memory");
}

/* The count's low four bits start the operand, and its high two end it. Other loads and stores
 * count too, which only makes the wait cover more copies. */
#define LKI_WAIT_VMCNT(n) __builtin_amdgcn_s_waitcnt((n) % 16 | 0x0F70 | (n) / 16 << 14)

LK_DEVICE void lki_wait_async_until(int pending)
{
    __asm__ volatile("" ::: "memory");
    LKI_WITH_IMMEDIATE(pending, LKI_WAIT_VMCNT)
    __asm__ volatile("" ::: "memory");
}
#else
#define LKI_LOADS_INTO_LDS 0

LK_DEVICE void lki_wait_async(void)
{
}

LK_DEVICE void lki_wait_async_until(int pending)
{
    (void)pending;
}
#endif

#ifdef __HIP__
#define LKI_LDS __attribute__((shared))
#define LKI_UNSET_LDS LKI_LDS
#else
#define LKI_LDS __attribute__((address_space(3)))
#define LKI_UNSET_LDS LKI_LDS __attribute__((loader_uninitialized))
#endif

/* A const pointer could end up in a static initialiser, where an LDS address cannot stand. */
#define LKI_SHARED_STORAGE(T, name, label, count, alignment)                                      \
    static LKI_UNSET_LDS __attribute__((aligned(alignment))) __typeof__(T) lki_lds_##name[count]; \
    __typeof__(T) *name = (__typeof__(T) *)lki_lds_##name

extern LKI_LDS __attribute__((aligned(128))) char lki_launch_lds[];

LK_DEVICE char *lki_launch_shared(void)
{
    return (char *)lki_launch_lds;
}

#endif
