/* The compilation of one kernel file, as the driver and lk_module_compile both describe it. */
#ifndef COMPILE_JOB_H
#define COMPILE_JOB_H

#include "compile/files.h"

#include <lanekit/target/traits.h>

typedef enum gpu_compiler { NO_GPU_COMPILER, BY_CLANG, BY_HIPCC, BY_NVCC } gpu_compiler;

typedef struct kernel_build {
    const char *name;     /* a chip, or the generic processor of several */
    const char *emulated; /* the build whose host images its family shares, as a C name */
    int family, version;
    gpu_compiler compiler;
} kernel_build;

enum {
    CODE_IMAGE = 1,
    FAST_IMAGE = 2,
    CHECKED_IMAGE = 4,
    HOST_IMAGES = FAST_IMAGE | CHECKED_IMAGE
};
enum { MOST_BUILDS = 64 };

typedef struct compile_job {
    const char *source, *headers;
    const char *stem;        /* how the paths of the intermediate files start */
    const char *code_folder; /* where BUILD/NAME.hsaco goes */
    const char *name;
    const char *clang, *linker, *hipcc, *nvcc, *objcopy;
    words host_compiler;
    int clang_major, gcc_major; /* of the host compiler */
    words flags;                /* -D, -U and -I, for every compiler */
    words options;              /* for the C compilers */
    unsigned images;
    int code_object_version;       /* zero for each build's own */
    bool is_debug, has_lines_only; /* of the fast image */
    bool is_shipped;               /* its symbols are the library's own */
    bool shows_layouts;            /* clang prints those of the arguments' structs */
    kernel_build builds[MOST_BUILDS];
    int build_count;
    kernel_build first; /* one that the file compiles for, even if none of `builds` is */
    words kept;         /* holds the strings above that were made for the job */
} compile_job;

void lki_free_job(compile_job *job);

/* Finds clang and its lld, through LANEKIT_CLANG or the PATH. False if one is missing. */
bool lki_find_clang(compile_job *job);
#define HOW_TO_GET_CLANG                                                                        \
    "install clang 22 and lld (on Debian: apt install clang-22 lld-22), or name that clang in " \
    "LANEKIT_CLANG"
/* The program that the variable names, else the usual one. NULL if it is missing, or OFF. */
const char *lki_find_tool(compile_job *job, const char *variable, const char *usual);

/* A chip's or a generic processor's own build. Features, as in gfx942:xnack+, change nothing. */
lk_status lki_build_named(const char *name, kernel_build *found);
/* The build that a chip shares with others, or its own. */
kernel_build lki_shared_build(kernel_build build);
/* Adds a word for each chip or processor in the text; `all` stands for every usual build. */
void lki_list_targets(const char *text, words *names);
/* Drops the builds and images that the file's LK_ONLY_FOR and LK_WITHOUT_EMULATOR rule out. */
lk_status lki_apply_declarations(compile_job *job);

#endif
