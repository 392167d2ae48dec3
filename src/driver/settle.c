#include "compile/steps.h"
#include "driver/request.h"
#include "runtime/error.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef INSTALLED_HEADERS
#define INSTALLED_HEADERS "include"
#endif

static lk_status find_headers(compile_job *job)
{
    static const char *const folders[] = {"include", INSTALLED_HEADERS};
    char own[PATH_MAX], real[PATH_MAX];
    if (!realpath("/proc/self/exe", own))
        return INVALID("cannot find the command itself");
    *strrchr(own, '/') = '\0';
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (realpath(lki_add_word(&job->kept, "%s/%s", own, folders[i]), real) &&
            access(lki_add_word(&job->kept, "%s/lanekit/device.h", real), R_OK) == 0) {
            job->headers = lki_add_word(&job->kept, "%s", real);
            return LK_OK;
        }
    return INVALID("lanekit's headers are missing from %.800s/" INSTALLED_HEADERS, own);
}

static const char *setting(const char *variable, const char *usual)
{
    const char *value = getenv(variable);
    return value && value[strspn(value, " \t")] ? value : usual;
}

static lk_status find_tools(compile_job *job)
{
    lki_split_words(&job->host_compiler, setting("CC", "cc"), " \t");
    job->objcopy = setting("OBJCOPY", "objcopy");
    job->nvcc = lki_find_tool(job, "LANEKIT_NVCC", "nvcc");
    if (!lki_find_clang(job))
        job->hipcc = lki_find_tool(job, "LANEKIT_HIPCC", "hipcc");
    const char *const variables[] = {"LANEKIT_CLANG", "LANEKIT_HIPCC", "LANEKIT_NVCC"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *named = setting(variables[i], "OFF");
        if (strcasecmp(named, "OFF") != 0 && !lki_find_program(&job->kept, named))
            return INVALID("%s: there is no program '%s'", variables[i], named);
    }
    return find_headers(job);
}

static int macro_in(const char *text, const char *definition)
{
    const char *found = strstr(text, definition);
    return found ? (int)strtol(found + strlen(definition), NULL, 10) : 0;
}

static lk_status identify_host_compiler(compile_job *job)
{
    words command = {0};
    char *macros;
    lki_add_list(&command, &job->host_compiler);
    ADD_WORDS(&command, "-dM", "-E", "-x", "c", "/dev/null");
    /* The steps of one file run side by side, so each needs files of its own. */
    const char *stem = job->stem;
    job->stem = lki_add_word(&job->kept, "%s.%d", stem, (int)getpid());
    const char *output = lki_add_word(&job->kept, "%s.out", job->stem);
    lk_status status = lki_run_command(job, &command, stderr);
    if (status == LK_OK && (status = lki_read_file(output, &macros, NULL)) == LK_OK) {
        job->clang_major = macro_in(macros, "#define __clang_major__ ");
        job->gcc_major = macro_in(macros, "#define __GNUC__ ");
        free(macros);
    }
    unlink(output);
    unlink(lki_add_word(&job->kept, "%s.err", job->stem));
    job->stem = stem;
    return status;
}

static gpu_compiler compiler_for(const compile_job *job, kernel_build build)
{
    if (build.family == LK_FAMILY_HOPPER)
        return job->nvcc ? BY_NVCC : NO_GPU_COMPILER;
    return job->clang ? BY_CLANG : job->hipcc ? BY_HIPCC : NO_GPU_COMPILER;
}

/* Each release of hipcc knows only some of the architectures. */
static kernel_build with_compiler(compile_job *job, kernel_build build)
{
    if ((build.compiler = compiler_for(job, build)) != BY_HIPCC)
        return build;
    words command = {0};
    lki_add_hipcc_target(job, build, &command);
    ADD_WORDS(&command, "-fsyntax-only", "-c", "-I", job->headers);
    lki_add_word(&command, "%s/lanekit/device.h", job->headers);
    if (lki_run_program(&command, "/dev/null", "/dev/null") != LK_OK)
        build.compiler = NO_GPU_COMPILER;
    lki_free_words(&command);
    return build;
}

/* A chip gets a build of its own where ROCm is too old for a generic one. */
static kernel_build choose_build(compile_job *job, kernel_build named)
{
    kernel_build shared = with_compiler(job, lki_shared_build(named));
    bool is_too_new = (job->code_object_version && job->code_object_version < shared.version) ||
                      (job->hipcc && !shared.compiler);
    return is_too_new && shared.name != named.name ? with_compiler(job, named) : shared;
}

static kernel_build as_settled(const request *asked, kernel_build build)
{
    words compiled = {0};
    lki_split_words(&compiled, asked->compiled, ",");
    if (lki_has_word(&compiled, build.name))
        build.compiler = compiler_for(&asked->job, build);
    lki_free_words(&compiled);
    return build;
}

static bool has_build(const compile_job *job, kernel_build build)
{
    for (int i = 0; i < job->build_count; i++)
        if (strcmp(job->builds[i].name, build.name) == 0)
            return true;
    return false;
}

static lk_status add_builds(request *asked, const words *names)
{
    compile_job *job = &asked->job;
    for (size_t i = 0; i < names->count; i++) {
        kernel_build build;
        TRY(lki_build_named(names->at[i], &build));
        if (!has_build(job, build))
            build = asked->step ? as_settled(asked, build) : choose_build(job, build);
        if (!has_build(job, build))
            job->builds[job->build_count++] = build;
    }
    return LK_OK;
}

static lk_status check_compilers(compile_job *job)
{
    bool has_any = false;
    for (int i = 0; i < job->build_count; i++) {
        kernel_build build = job->builds[i];
        has_any |= has_code(job, build);
        /* Few machines have nvcc, and a build for every target is not meant to need it. */
        if (job->images & CODE_IMAGE && !build.compiler &&
            LKI_IS_CDNA(build.family) + LKI_IS_RDNA(build.family))
            fprintf(stderr, "lanekit compile: no machine code for %s: " HOW_TO_GET_CLANG "\n",
                    build.name);
    }
    if (has_any || job->images & HOST_IMAGES)
        return LK_OK;
    job->first = with_compiler(job, job->first);
    return job->first.compiler
               ? LK_OK
               : INVALID("%.300s: the emulator is left out, and there is no compiler for %s",
                         job->source, job->first.name);
}

lk_status settle_request(request *asked)
{
    compile_job *job = &asked->job;
    words names = {0};
    if (!asked->step)
        TRY(find_tools(job));
    lki_list_targets(asked->targets ? asked->targets : setting("LANEKIT_TARGETS", "all"), &names);
    lk_status status = add_builds(asked, &names);
    lki_free_words(&names);
    TRY(status);
    if (asked->step) {
        TRY(lki_build_named(asked->first, &job->first));
        job->first = as_settled(asked, job->first);
    } else if (!job->build_count) {
        return INVALID("--targets: the list is empty");
    } else {
        TRY(lki_apply_declarations(job));
        TRY(check_compilers(job));
    }
    return job->host_compiler.count ? identify_host_compiler(job) : LK_OK;
}
