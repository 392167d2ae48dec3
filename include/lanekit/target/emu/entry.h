/* LK_KERNEL on the host. lanekit_add_kernels compiles a file twice per architecture, fast and
 * checked, and once more with LKI_HANDLE for the handle that ties those to the code objects. */
#ifndef LANEKIT_TARGET_EMU_ENTRY_H
#define LANEKIT_TARGET_EMU_ENTRY_H

#include <lanekit/target/emu/machine.h>
#include <lanekit/target/variant.h>

#ifndef LKI_SYMBOL_PREFIX
#define LKI_SYMBOL_PREFIX lk_kernel_
#endif
#define LKI_SYMBOL(name, suffix) LKI_JOIN(LKI_JOIN(LKI_SYMBOL_PREFIX, name), suffix)
#define LKI_VARIANT(name, kind, arch) LKI_SYMBOL(name, LKI_JOIN(kind, arch))
#define LKI_BODY(name, type, args) \
    LK_DEVICE void lki_body_##name(const type args __attribute__((unused)))

#ifdef LKI_HANDLE

/* A user's kernel may be launched from outside its shared library; a shipped one may not. */
#define LKI_VISIBILITY_OF_lk_kernel_ LK_API
#define LKI_VISIBILITY_OF_lki_kernel_
#define LKI_HANDLE_VISIBILITY LKI_JOIN(LKI_VISIBILITY_OF_, LKI_SYMBOL_PREFIX)

/* The generated file defines LKI_BUILDS(X, name), with a row per architecture. */
#define LKI_DECLARE_VARIANTS(name, arch, code) \
    extern const lki_variant LKI_VARIANT(name, _fast_, arch), LKI_VARIANT(name, _checked_, arch);
#define LKI_BUILD(name, arch, code)                                       \
    [LKI_TRAIT(LKI_ID_COLUMN, arch)] = {&LKI_VARIANT(name, _fast_, arch), \
                                        &LKI_VARIANT(name, _checked_, arch), code},
#define LKI_ENTRY(name, type, args, threads, a, b, c)                   \
    LKI_BUILDS(LKI_DECLARE_VARIANTS, name)                              \
    LKI_HANDLE_VISIBILITY const struct lk_kernel LKI_SYMBOL(name, ) = { \
        #name, LKI_KERNEL_FORMAT, {LKI_BUILDS(LKI_BUILD, name)}};       \
    LKI_BODY(name, type, args)

#else

#ifdef LKI_CHECKED
#define LKI_KIND _checked_
#else
#define LKI_KIND _fast_
#endif

LKI_UNWATCHED const void *lki_enter(lki_lane *lane)
{
    lk_emu_running.lane = lane;
    return lk_emu_running.block->arguments;
}

/* Until a lane of the block waits, its threads run one after another as plain calls. After that,
 * a lane that ends parks here, and is resumed as a thread of some later block. */
LKI_UNWATCHED void lki_next_thread(int threads)
{
    lki_lane *lane = lk_emu_running.lane;
    if (LKI_LIKELY(!lk_emu_running.block->on_fibers && lane->thread + 1 < threads))
        lane->thread++;
    else
        lki_suspend(LKI_WAIT_EXIT, NULL);
}

#define LKI_ENTRY(name, type, args, block_threads, a, b, c)                                     \
    LKI_BODY(name, type, args);                                                                 \
    static void lki_lanes_of_##name(lki_lane *lane)                                             \
    {                                                                                           \
        for (const type copy = *(const type *)lki_enter(lane);; lki_next_thread(block_threads)) \
            lki_body_##name(copy);                                                              \
    }                                                                                           \
    const lki_variant LKI_VARIANT(name, LKI_KIND, LKI_ARCH) = {                                 \
        .run_lanes = lki_lanes_of_##name,                                                       \
        .threads = (block_threads),                                                             \
        .argument_bytes = sizeof(type),                                                         \
        .site = LKI_SITE,                                                                       \
        .headers = lki_headers,                                                                 \
        LKI_MEMBER_FORM a LKI_MEMBER_FORM b LKI_MEMBER_FORM c};                                 \
    LKI_BODY(name, type, args)

static const char lki_headers[] __attribute__((unused)) = __FILE__;

#endif

#endif
