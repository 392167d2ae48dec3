/* lanekit-compile, which `lanekit compile` and lanekit_add_kernels both run. It links no kernels,
 * so a cross build can compile it for the machine that does the building. */
#include "compile/dependencies.h"
#include "compile/handle.h"
#include "driver/request.h"
#include "runtime/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { SUCCEEDED, DOES_NOT_COMPILE, REFUSED };

static step_list steps;

static const char *without_suffix(compile_job *job, const char *path)
{
    const char *dot = strrchr(path, '.');
    bool has_suffix = dot && !strchr(dot, '/');
    return lki_add_word(&job->kept, "%.*s", (int)(has_suffix ? dot - path : (int)strlen(path)),
                        path);
}

static lk_status write_dependencies(request *asked, const compile_step *from, int count)
{
    words read = {0}, paths = {0};
    lk_status status = lki_read_dependencies(from, count, &read);
    lki_add_word(&paths, "%s", asked->job.source);
    for (size_t i = 0; i < read.count; i++)
        if (!lki_has_word(&paths, read.at[i]) &&
            strncmp(read.at[i], asked->job.stem, strlen(asked->job.stem)) != 0)
            lki_add_word(&paths, "%s", read.at[i]);
    if (status == LK_OK)
        status = lki_write_dependencies(asked->dependency_file, asked->output, &paths);
    lki_free_words(&read);
    lki_free_words(&paths);
    return status;
}

/* A new time tells the build system that the object is up to date, even if no byte has changed. */
static lk_status deliver(const char *from, const char *to)
{
    char *object;
    size_t bytes;
    TRY(lki_read_file(from, &object, &bytes));
    lk_status status = lki_put_file(to, object, bytes);
    free(object);
    TRY(status);
    return utimensat(AT_FDCWD, to, NULL, 0) == 0 ? LK_OK
                                                 : INVALID("%.800s: %s", to, strerror(errno));
}

/* Joins the handles and the host images. The handle's step is left at the end of the list. */
static lk_status link_object(request *asked)
{
    compile_job *job = &asked->job;
    compile_step *handle = &steps.at[steps.count];
    const char *joined = lki_add_word(&job->kept, "%s.joined.o", job->stem);
    words command = {0};
    TRY(lki_make_handle(job, &steps, stderr, handle));
    lki_add_list(&command, &job->host_compiler);
    ADD_WORDS(&command, "-r", "-nostdlib", "-Wl,--build-id=none", "-o", joined, handle->made);
    lki_add_objects(&steps, &command);
    TRY(lki_run_command(job, &command, stderr));
    TRY(asked->step ? write_dependencies(asked, handle, 1)
                    : write_dependencies(asked, steps.at, steps.count + 1));
    TRY(deliver(joined, asked->output));
    remove(joined);
    return LK_OK;
}

static lk_status run_one_step(request *asked)
{
    static const char *const names[] = {[CODE_STEP] = "code",
                                        [FACTS_STEP] = "facts",
                                        [FAST_STEP] = "fast",
                                        [CHECKED_STEP] = "checked"};
    for (step_kind kind = CODE_STEP; kind <= CHECKED_STEP; kind++)
        if (strcmp(asked->step, names[kind]) == 0) {
            compile_step step = lki_step_of(&asked->job, kind, asked->job.first);
            TRY(lki_run_steps(&asked->job, &step, 1, stderr));
            asked->dependency_file = step.dependencies;
            asked->output = step.made;
            return write_dependencies(asked, &step, 1);
        }
    lki_plan_images(&asked->job, &steps);
    return link_object(asked);
}

static lk_status compile(request *asked)
{
    if (asked->step)
        return run_one_step(asked);
    lki_plan_images(&asked->job, &steps);
    TRY(lki_run_steps(&asked->job, steps.at, steps.count, stderr));
    return link_object(asked);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static lk_status check_output(const char *source, const char *path)
{
    struct stat facts;
    if (is_same_file(source, path))
        return INVALID("%.800s is the kernel file itself", path);
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)
               ? INVALID("%.800s is not a plain file", path)
               : LK_OK;
}

/* Sets `scratch` to a new folder, unless CMake has named the place of the intermediate files. */
static lk_status name_files(request *asked, char scratch[PATH_MAX])
{
    compile_job *job = &asked->job;
    const char *slash = strrchr(job->source, '/'), *parent = getenv("TMPDIR");
    job->name = without_suffix(job, slash ? slash + 1 : job->source);
    if (asked->step)
        return LK_OK;
    if (!asked->dependency_file)
        asked->dependency_file =
            lki_add_word(&job->kept, "%s.d", without_suffix(job, asked->output));
    TRY(check_output(job->source, asked->output));
    TRY(check_output(job->source, asked->dependency_file));
    snprintf(scratch, PATH_MAX, "%s/lanekit-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(scratch))
        return INVALID("%.800s: %s", scratch, strerror(errno));
    setenv("TMPDIR", scratch, true); /* hipcc leaves folders behind. */
    job->stem = lki_add_word(&job->kept, "%s/%s", scratch, job->name);
    job->code_folder = job->code_folder ? job->code_folder : scratch;
    return LK_OK;
}

int main(int argc, char **argv)
{
    static request asked;
    static char scratch[PATH_MAX];
    int outcome = REFUSED;
    lk_status status = read_request(argc - 1, argv + 1, &asked);
    if (status == LK_OK && asked.wants_help)
        return fputs(driver_usage, stdout) < 0 ? REFUSED : SUCCEEDED;
    if (status == LK_OK && name_files(&asked, scratch) == LK_OK &&
        settle_request(&asked) == LK_OK) {
        status = compile(&asked);
        outcome = status == LK_OK             ? SUCCEEDED
                  : status == LK_ERROR_DRIVER ? REFUSED
                                              : DOES_NOT_COMPILE;
    }
    if (outcome != SUCCEEDED)
        fprintf(stderr, "lanekit compile: %s\n", lk_last_error());
    if (*scratch)
        lki_remove_folder(scratch);
    lki_free_job(&asked.job);
    return outcome;
}
