/* A step makes one file from the source, in a command or two. All but the last are independent. */
#ifndef COMPILE_STEPS_H
#define COMPILE_STEPS_H

#include "compile/job.h"

typedef enum step_kind {
    CODE_STEP,
    FACTS_STEP, /* assembly with each kernel's facts, for want of a host image that has them */
    FAST_STEP,
    CHECKED_STEP,
    HANDLE_STEP,
    LAYOUTS_STEP, /* for a job in which clang compiles nothing else */
} step_kind;

typedef struct compile_step {
    step_kind kind;
    kernel_build build;
    const char *made, *dependencies, *output, *errors; /* its files */
    words commands[2];
    lk_status status;
} compile_step;

typedef struct step_list {
    compile_step at[4 * MOST_BUILDS + 2];
    int count;
} step_list;

/* Names a step's files. Its path is `stem` and a suffix, which CMake knows too. */
compile_step lki_step_of(compile_job *job, step_kind kind, kernel_build build);
/* The steps before the handle's. */
void lki_plan_images(compile_job *job, step_list *steps);
/* Runs them on all cores. The compilers' messages go to the stream: those of the first step that
 * fails, or else of the first that has any. */
lk_status lki_run_steps(compile_job *job, compile_step *steps, int count, FILE *messages);
/* Runs one command in the same way, and frees it. */
lk_status lki_run_command(compile_job *job, words *command, FILE *messages);

/* In commands.c. */
void lki_write_commands(compile_job *job, compile_step *step);
void lki_add_hipcc_target(const compile_job *job, kernel_build build, words *command);

static inline bool has_code(const compile_job *job, kernel_build build)
{
    return job->images & CODE_IMAGE && build.compiler != NO_GPU_COMPILER;
}

#endif
