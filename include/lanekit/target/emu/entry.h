/* LK_KERNEL on the host. lanekit_add_kernels compiles a file twice per family, fast and
 * checked, and once more with LKI_HANDLE for the handle that ties those to the code objects. */
#ifndef LANEKIT_TARGET_EMU_ENTRY_H
#define LANEKIT_TARGET_EMU_ENTRY_H

#include <lanekit/target/emu/machine.h>
#include <lanekit/target/variant.h>

#define LKI_BODY(name, type, args) \
    LK_DEVICE void lki_body_##name(const type args __attribute__((unused)))

#ifdef LKI_HANDLE

#define LKI_ENTRY(name, type, args, threads, attributes) \
    LKI_DEFINE_HANDLE(name) LKI_BODY(name, type, args)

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

#define LKI_ENTRY(name, type, args, block_threads, attributes)                                     \
    LKI_BODY(name, type, args);                                                                    \
    static void lki_lanes_of_##name(lki_lane *lane)                                                \
    {                                                                                              \
        for (const type copy = *(const type *)lki_enter(lane);; lki_next_thread(block_threads))    \
            lki_body_##name(copy);                                                                 \
    }                                                                                              \
    static const lki_fact lki_facts_of_##name[] = {LKI_FACTS(type, block_threads, attributes){0}}; \
    const lki_host_image LKI_SYMBOL(name, LKI_JOIN(LKI_KIND, LKI_EMULATE)) = {                     \
        {lki_facts_of_##name, LKI_SITE, lki_headers}, lki_lanes_of_##name};                        \
    LKI_BODY(name, type, args)

#endif

#endif
