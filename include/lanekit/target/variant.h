/* What the build records of a kernel, for the host library to launch it. */
#ifndef LANEKIT_TARGET_VARIANT_H
#define LANEKIT_TARGET_VARIANT_H

#include <lanekit/target/compiler.h>

struct lki_lane;

/* The emulator's build of a kernel for one architecture. It also gives the GPU build's sizes. */
typedef struct lki_variant {
    void (*run_lanes)(struct lki_lane *lane);
    int threads;
    uint32_t argument_bytes;
    uint32_t launch_shared_bytes;
    int cluster_blocks; /* or zero */
    uint64_t note;      /* what a generic kernel tells its host code */
    const char *site;
    const char
        *headers; /* the path of target/emu/entry.h, to tell library frames from the user's */
} lki_variant;

typedef struct lki_build {
    const lki_variant *fast, *checked;
    const unsigned char *code; /* the code object, if its compiler was there */
} lki_build;

/* Goes up with any change to these structs, to emu/abi.h or to the list of architectures. */
#define LKI_KERNEL_FORMAT 1

struct lk_kernel {
    const char *name;
    uint64_t format;
    lki_build builds[LKI_ARCH_COUNT];
};

/* Declares `label`, local to the file, as the bytes of a code object. */
#define LKI_EMBED(label, path)                                                \
    extern const unsigned char label[] __attribute__((visibility("hidden"))); \
    __asm__(".pushsection .rodata\n.balign 256\n" #label ":\n.incbin \"" path "\"\n.popsection")

#endif
