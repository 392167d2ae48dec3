/* AMD hardware: ids, barriers and lane exchange. */
#ifndef LANEKIT_TARGET_AMD_BUILTINS_H
#define LANEKIT_TARGET_AMD_BUILTINS_H

#include <lanekit/target/terms.h>

#define LKI_VECTOR(T, n) T __attribute__((ext_vector_type(n)))

LK_DEVICE int lki_thread_id(void)
{
    return (int)__builtin_amdgcn_workitem_id_x();
}

LK_DEVICE int lki_block_id(int axis)
{
    int id = (int)(axis == 0   ? __builtin_amdgcn_workgroup_id_x()
                   : axis == 1 ? __builtin_amdgcn_workgroup_id_y()
                               : __builtin_amdgcn_workgroup_id_z());
    __builtin_assume(id >= 0);
    return id;
}

/* In an LK_KERNEL that clang builds as C, this folds to a constant. */
LK_DEVICE int lki_block_threads(void)
{
    return (int)__builtin_amdgcn_workgroup_size_x();
}

/* From code object version 5 on, the hidden arguments start with the counts of blocks. Before it
 * they are an argument, as entry.h has it. A kernel that lk_launch does not start has only the
 * dispatch packet, which is uncached and so slow to read. */
LK_DEVICE int lki_grid_blocks(int axis)
{
    typedef const __attribute__((address_space(4))) uint32_t *words;
#if defined(LKI_CODE_OBJECT_VERSION) && LKI_CODE_OBJECT_VERSION >= 5
    return (int)((words)__builtin_amdgcn_implicitarg_ptr())[axis];
#elif defined(LKI_CODE_OBJECT_VERSION) && defined(LKI_MODULE)
    return (int)((words)__builtin_amdgcn_implicitarg_ptr())[axis - 4];
#else
    uint32_t threads = ((words)__builtin_amdgcn_dispatch_ptr())[3 + axis];
    return (int)(threads / (axis == 0 ? (uint32_t)lki_block_threads() : 1));
#endif
}

/* The bare barrier orders no memory. */
LK_DEVICE void lki_barrier(const char *site)
{
    (void)site;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

LK_DEVICE void lki_shared_barrier(const char *site)
{
    (void)site;
#if LK_IS_CDNA
    /* Any fence, even one limited to LDS, would wait for the loads into LDS that are in flight. */
    __asm__ volatile("" ::: "memory");
    __builtin_amdgcn_s_waitcnt(0xC07F /* lgkmcnt(0) */);
    __builtin_amdgcn_s_barrier();
    __asm__ volatile("" ::: "memory");
#elif __clang_major__ >= 19
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
#else
    lki_barrier(site);
#endif
}

/* The hardware counts the waves that arrive, wherever they are, even with no active lane. The
 * assembly statement makes every version of LLVM keep the branch that skips the barrier. */
LK_DEVICE void lki_counted_barrier(const char *site)
{
    __asm__ volatile("");
    lki_shared_barrier(site);
}

LK_DEVICE void lki_wave_barrier(const char *site)
{
    (void)site;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/* The execution mask says who takes part, so only the emulator needs `members` and `site`. */
LK_DEVICE uint64_t lki_ballot_instruction(bool vote, uint64_t members, const char *site)
{
    (void)members, (void)site;
#if LK_WAVE_SIZE == 32 && __has_builtin(__builtin_amdgcn_ballot_w32)
    return __builtin_amdgcn_ballot_w32(vote);
#elif __has_builtin(__builtin_amdgcn_ballot_w64)
    return __builtin_amdgcn_ballot_w64(vote);
#else
    return __builtin_amdgcn_uicmp(vote, 0, 33 /* not equal */);
#endif
}

LK_DEVICE uint32_t lki_ds_bpermute(int address, uint32_t value, uint64_t members, const char *site)
{
    (void)members, (void)site;
    return (uint32_t)__builtin_amdgcn_ds_bpermute(address, (int)value);
}

LK_DEVICE uint32_t lki_readlane(uint32_t value, int lane, uint64_t members, const char *site)
{
    (void)members, (void)site;
    return (uint32_t)__builtin_amdgcn_readlane((int)value, lane);
}

LK_DEVICE uint32_t lki_readfirstlane(uint32_t value, uint64_t members, const char *site)
{
    (void)members, (void)site;
    return (uint32_t)__builtin_amdgcn_readfirstlane((int)value);
}

/* For a value that is the same across the wave by construction: tells the compiler so. */
LK_DEVICE int lki_known_uniform(int value)
{
    return __builtin_amdgcn_readfirstlane(value);
}

/* LLVM 22 folds DPP into the next instruction even where gfx1100 has no encoding for the two. */
LK_DEVICE uint32_t lki_kept_apart(int moved)
{
#if LK_FAMILY == LK_FAMILY_RDNA3
    __asm__("" : "+v"(moved));
#endif
    return (uint32_t)moved;
}

/* All rows and banks, and zero for a lane without a source. The control is an immediate. */
#define LKI_DPP(control, value, members, site) \
    ((void)(members), (void)(site),            \
     lki_kept_apart(__builtin_amdgcn_update_dpp(0, (int)(value), control, 0xF, 0xF, true)))

#if LK_IS_RDNA
LK_DEVICE uint32_t lki_permlanex16(uint32_t value, int lane, uint64_t members, const char *site)
{
    (void)members, (void)site;
    uint32_t selects = 0x11111111U * (uint32_t)lane;
    return __builtin_amdgcn_permlanex16(value, value, selects, selects, false, true);
}
#endif

#endif
