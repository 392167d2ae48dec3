/* A kernel's handle: what the build records of it, for the host library to launch it. */
#ifndef LANEKIT_TARGET_VARIANT_H
#define LANEKIT_TARGET_VARIANT_H

#include <lanekit/target/compiler.h>

/* Goes up with any change to these structs or to emu/abi.h. A new fact or target is no change. */
#define LKI_KERNEL_FORMAT 2

/* A library ignores a fact that it does not know, and takes one that is absent for zero. */
typedef enum lki_fact_key {
    LKI_FACT_END = 0,
    LKI_FACT_THREADS = 1,
    LKI_FACT_ARGUMENT_BYTES = 2,
    LKI_FACT_LAUNCH_SHARED_BYTES = 3,
    LKI_FACT_CLUSTER_BLOCKS = 4,
    /* An instance of kernels/gemm.h tells lk_gemm these. */
    LKI_FACT_GEMM_M = 5,
    LKI_FACT_GEMM_N = 6,
    LKI_FACT_GEMM_A_TYPE = 7,
    LKI_FACT_GEMM_B_TYPE = 8,
    LKI_FACT_GEMM_B_PACKING = 9,
    LKI_FACT_GEMM_TRANSPOSE_A = 10,
    LKI_FACT_GEMM_TRANSPOSE_B = 11,
    LKI_FACT_GEMM_OWN_EPILOGUE = 12,
    LKI_FACT_GEMM_SUMS_INTEGERS = 13,
    LKI_FACT_GEMM_UNFUSED = 14,
    LKI_FACT_LOADED_BYTES = 15,       /* of a code object that lk_module_load has loaded */
    LKI_FACT_BYTES_WITHOUT_GRID = 16, /* of its arguments, if they may end with the grid's */
    LKI_FACT_GEMM_SCALE_BLOCK = 17,   /* how many k's share a block scale: 128, 32, or 0 for none */
    LKI_FACT_GEMM_SUMS_F64 = 18,
    LKI_FACT_GEMM_GATHERS = 19,
    /* An instance of kernels/attention.h tells lk_attention these. */
    LKI_FACT_ATTENTION_TYPE = 20,
    LKI_FACT_ATTENTION_DIM = 21,
    LKI_FACT_ATTENTION_BLOCK_ROWS = 22,
    LKI_FACT_ATTENTION_STEP_KEYS = 23,
    LKI_FACT_ATTENTION_HOOKED = 24,
    LKI_FACT_COUNT,
} lki_fact_key;

typedef struct lki_fact {
    uint64_t key, value;
} lki_fact;

typedef struct lki_description {
    const lki_fact *facts; /* up to LKI_FACT_END */
    const char *site;
    const char *headers; /* the path of this file, to tell the library's frames from the user's */
} lki_description;

struct lki_lane;
typedef void lki_lane_runner(struct lki_lane *lane);

/* A kernel compiled for the emulator. */
typedef struct lki_host_image {
    lki_description description;
    lki_lane_runner *run_lanes;
} lki_host_image;

/* Any of the three images may be NULL. */
typedef struct lki_build {
    const char *target; /* a chip, or the generic processor of several */
    const lki_description *description;
    const unsigned char *code;
    const lki_host_image *fast, *checked;
} lki_build;

struct lk_kernel {
    const char *name;
    uint64_t format;
    const lki_build *builds; /* up to one with no target */
};

#ifndef LKI_SYMBOL_PREFIX
#define LKI_SYMBOL_PREFIX lk_kernel_
#endif
#define LKI_SYMBOL(name, suffix) LKI_JOIN(LKI_JOIN(LKI_SYMBOL_PREFIX, name), suffix)
/* A user's kernel may be launched from outside its shared library; a shipped one may not. */
#define LKI_VISIBILITY_OF_lk_kernel_ LK_API
#define LKI_VISIBILITY_OF_lki_kernel_

/* lanekit-compile defines LKI_IMAGES and LKI_BUILDS, which have a row for each of a file's. */
#define LKI_DEFINE_HANDLE(name)                                            \
    LKI_IMAGES(name)                                                       \
    static const lki_build lki_builds_of_##name[] = {LKI_BUILDS(name){0}}; \
    LKI_JOIN(LKI_VISIBILITY_OF_, LKI_SYMBOL_PREFIX)                        \
    const struct lk_kernel LKI_SYMBOL(name, ) = {#name, LKI_KERNEL_FORMAT, lki_builds_of_##name};

/* Declares `label`, local to the file, as the bytes of a code object. */
#define LKI_EMBED(label, path)                                                \
    extern const unsigned char label[] __attribute__((visibility("hidden"))); \
    __asm__(".pushsection .rodata\n.balign 256\n" #label ":\n.incbin \"" path "\"\n.popsection")

#ifndef LKI_FACTS_ONLY
#define LKI_FACT(key, value) {LKI_FACT_##key, (uint64_t)(value)},
#endif

static const char lki_headers[] __attribute__((unused)) = __FILE__;

#endif
