#include "compile/steps.h"

#include "runtime/error.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

compile_step lki_step_of(compile_job *job, step_kind kind, kernel_build build)
{
    static const char *const suffixes[] = {[CODE_STEP] = "code",     [FACTS_STEP] = "facts",
                                           [FAST_STEP] = "fast",     [CHECKED_STEP] = "checked",
                                           [HANDLE_STEP] = "handle", [LAYOUTS_STEP] = "layouts"};
    words *kept = &job->kept;
    bool is_host = kind == FAST_STEP || kind == CHECKED_STEP;
    const char *stem = kind == HANDLE_STEP
                           ? lki_add_word(kept, "%s.handle", job->stem)
                           : lki_add_word(kept, "%s.%s.%s", job->stem,
                                          is_host ? build.emulated : build.name, suffixes[kind]);
    const char *made = lki_add_word(kept, "%s.%s", stem, kind == FACTS_STEP ? "s" : "o");
    if (kind == CODE_STEP)
        made = lki_add_word(kept, "%s/%s/%s.%s", job->code_folder, build.name, job->name,
                            build.compiler == BY_NVCC ? "cubin" : "hsaco");
    return (compile_step){.kind = kind,
                          .build = build,
                          .made = made,
                          .dependencies = lki_add_word(kept, "%s.d", stem),
                          .output = lki_add_word(kept, "%s.out", stem),
                          .errors = lki_add_word(kept, "%s.err", stem)};
}

static void plan(compile_job *job, step_list *steps, step_kind kind, kernel_build build)
{
    compile_step step = lki_step_of(job, kind, build);
    for (int i = 0; i < steps->count; i++)
        if (strcmp(steps->at[i].made, step.made) == 0)
            return;
    steps->at[steps->count++] = step;
}

void lki_plan_images(compile_job *job, step_list *steps)
{
    for (const kernel_build *build = job->builds; build < job->builds + job->build_count; build++) {
        if (has_code(job, *build))
            plan(job, steps, CODE_STEP, *build);
        if (has_code(job, *build) && !(job->images & HOST_IMAGES))
            plan(job, steps, FACTS_STEP, *build);
        if (job->images & FAST_IMAGE)
            plan(job, steps, FAST_STEP, *build);
        if (job->images & CHECKED_IMAGE)
            plan(job, steps, CHECKED_STEP, *build);
    }
    /* The handles must exist even so, and only a compiler can tell their names. */
    if (!steps->count && !(job->images & HOST_IMAGES))
        plan(job, steps, FACTS_STEP, job->first);
}

typedef struct queue {
    compile_step *steps;
    int count;
    _Atomic int next;
    _Atomic lk_status status;
    char cause[LKI_MESSAGE_BYTES]; /* of the first failure, since each thread has its own error */
} queue;

static void *work_through(void *shared)
{
    queue *all = shared;
    for (int i; all->status == LK_OK && (i = all->next++) < all->count;) {
        compile_step *step = &all->steps[i];
        for (int c = 0; c < 2 && step->status == LK_OK && step->commands[c].count; c++)
            step->status = lki_run_program(&step->commands[c], step->output, step->errors);
        lk_status none = LK_OK;
        if (step->status != LK_OK &&
            atomic_compare_exchange_strong(&all->status, &none, step->status))
            snprintf(all->cause, sizeof all->cause, "%s", lk_last_error());
    }
    return NULL;
}

static lk_status run_on_all_cores(compile_step *steps, int count)
{
    queue all = {.steps = steps, .count = count};
    pthread_t helpers[MOST_BUILDS];
    cpu_set_t cores;
    int wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1,
        started = 0;
    while (started + 1 < wanted && started + 1 < count && started < MOST_BUILDS &&
           pthread_create(&helpers[started], NULL, work_through, &all) == 0)
        started++;
    work_through(&all);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    return all.status == LK_OK ? LK_OK : FAIL(all.status, "%s", all.cause);
}

static bool pass_on(const char *path, FILE *messages)
{
    char *text;
    size_t bytes = 0;
    if (access(path, F_OK) == 0 && lki_read_file(path, &text, &bytes) == LK_OK) {
        fwrite(text, 1, bytes, messages);
        free(text);
    }
    return bytes > 0;
}

static lk_status prepare(compile_job *job, compile_step *step)
{
    if (!step->commands[0].count)
        lki_write_commands(job, step);
    if (job->kept.has_failed || step->commands[0].has_failed || step->commands[1].has_failed)
        return NO_HOST_MEMORY("a command");
    unlink(step->output);
    unlink(step->errors);
    return lki_make_parents(step->made);
}

lk_status lki_run_steps(compile_job *job, compile_step *steps, int count, FILE *messages)
{
    lk_status status = LK_OK;
    for (int i = 0; i < count && status == LK_OK; i++)
        status = prepare(job, &steps[i]);
    if (status == LK_OK)
        status = run_on_all_cores(steps, count);
    bool has_spoken = false;
    for (compile_step *step = steps; step < steps + count; step++) {
        if (!has_spoken && (status == LK_OK || step->status != LK_OK))
            has_spoken = pass_on(step->errors, messages);
        /* A file that a second command has not finished must not pass for built. */
        if (step->status != LK_OK)
            unlink(step->made);
        lki_free_words(&step->commands[0]);
        lki_free_words(&step->commands[1]);
    }
    return status;
}

lk_status lki_run_command(compile_job *job, words *command, FILE *messages)
{
    compile_step step = {.made = lki_add_word(&job->kept, "%s.none", job->stem),
                         .output = lki_add_word(&job->kept, "%s.out", job->stem),
                         .errors = lki_add_word(&job->kept, "%s.err", job->stem),
                         .commands = {*command}};
    if (!command->count)
        return NO_HOST_MEMORY("a command");
    *command = (words){0};
    return lki_run_steps(job, &step, 1, messages);
}
