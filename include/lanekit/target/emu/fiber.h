/* The switch from one lane to another. Inline, so that only live registers are saved. */
#ifndef LANEKIT_TARGET_EMU_FIBER_H
#define LANEKIT_TARGET_EMU_FIBER_H

#include <lanekit/target/emu/abi.h>

#if defined(__x86_64__)

#ifdef __AVX512F__
#define LKI_AVX512_REGISTERS                                                                      \
    "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",     \
        "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k1", "k2", "k3", "k4", "k5", "k6", \
        "k7",
#else
#define LKI_AVX512_REGISTERS
#endif

/* Suspends `from` and resumes `to`. Returns, as `from`, once some lane switches back. */
LK_DEVICE lki_lane *lki_switch(lki_lane *from, lki_lane *to)
{
    __asm__ volatile("leaq 1f(%%rip), %%rax\n\t"
                     "movq %%rsp, 0(%0)\n\t"
                     "movq %%rbp, 8(%0)\n\t"
                     "movq %%rax, 16(%0)\n\t"
                     "movq 0(%1), %%rsp\n\t"
                     "movq 8(%1), %%rbp\n\t"
                     "jmpq *16(%1)\n"
                     "1:"
                     : "+S"(from), "+D"(to)
                     :
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
                       "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
                       LKI_AVX512_REGISTERS "cc", "memory");
    return to;
}

#elif defined(__aarch64__)

LK_DEVICE lki_lane *lki_switch(lki_lane *from, lki_lane *to)
{
    register lki_lane *resumed __asm__("x0") = to;
    register lki_lane *suspended __asm__("x1") = from;
    /* Clearing x30 gives a lane's first frame no return address, which ends a backtrace. */
    __asm__ volatile("adr x16, 1f\n\t"
                     "mov x17, sp\n\t"
                     "stp x17, x29, [%0]\n\t"
                     "str x16, [%0, 16]\n\t"
                     "ldp x17, x29, [%1]\n\t"
                     "ldr x16, [%1, 16]\n\t"
                     "mov sp, x17\n\t"
                     "mov x30, xzr\n\t"
                     "br x16\n"
                     "1: hint 36" /* bti j */
                     : "+r"(suspended), "+r"(resumed)
                     :
                     : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
                       "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24",
                       "x25", "x26", "x27", "x28", "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6",
                       "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17",
                       "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28",
                       "v29", "v30", "v31", "cc", "memory");
    return resumed;
}

#else
#error "lanekit's emulator runs on x86-64 and AArch64"
#endif

/* Stops the running lane until the scheduler has carried out the operation. */
LK_DEVICE lki_lane *lki_suspend(uint32_t operation, const char *site)
{
    lki_lane *lane = lk_emu_running.lane;
    lane->operation = operation;
    lane->site = site;
    __builtin_prefetch(lane[LKI_LANES_AHEAD].stack);
    lane = lki_switch(lane, lane->next);
    lk_emu_running.lane = lane;
    return lane;
}

#endif
