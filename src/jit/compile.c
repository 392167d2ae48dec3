/* lk_module_compile: the driver's steps for one device, behind a cache. */
#include "compile/dependencies.h"
#include "compile/handle.h"
#include "emu/map.h"
#include "jit/load.h"
#include "runtime/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

typedef struct compilation {
    compile_job job;
    step_list steps;
    const char *folder;
    const char *library; /* lanekit's own, which the emulator's images call */
    draft messages;
    cache_entry entry;
} compilation;

static lk_status absolute(compile_job *job, const char *prefix, const char *path, words *list,
                          const char **made)
{
    char real[PATH_MAX];
    if (!realpath(path, real))
        return errno == ENOMEM ? NO_HOST_MEMORY("a path")
                               : INVALID("%.800s: %s", path, strerror(errno));
    *made = lki_add_word(list, "%s%s", prefix, real);
    job->kept.has_failed |= list->has_failed;
    return LK_OK;
}

static bool is_definition(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return length && !strchr("0123456789", *text) && strchr("=(", text[length]) &&
           !strpbrk(text, "\r\n");
}

static lk_status take_source(compilation *self, const lk_source *source)
{
    compile_job *job = &self->job;
    const char *path = source->path, *flag;
    if (!path == !source->text)
        return INVALID("lk_module_compile: give the source's path or its text, and not both");
    if (!path) {
        path = lki_add_word(&job->kept, "%s/%016" PRIx64 ".c", self->folder,
                            lki_hash_text(source->text));
        TRY(lki_put_file(path, source->text, strlen(source->text)));
    }
    TRY(absolute(job, "", path, &job->kept, &job->source));
    for (const char *const *each = source->defines; each && *each; each++)
        if (is_definition(*each))
            lki_add_word(&job->flags, "-D%s", *each);
        else
            return INVALID("the macro '%.200s' is not NAME or NAME=VALUE, on one line", *each);
    for (const char *const *each = source->includes; each && *each; each++)
        TRY(absolute(job, "-I", *each, &job->flags, &flag));
    return LK_OK;
}

/* A static library's functions are not there for the loader to find. */
static lk_status find_own_library(compilation *self)
{
    static const char within;
    Dl_info found;
    void *opened =
        dladdr(&within, &found) ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    bool is_shared = opened && dlsym(opened, "lk_emu_read4");
    if (opened)
        dlclose(opened);
    return is_shared ? absolute(&self->job, "", found.dli_fname, &self->job.kept, &self->library)
                     : FAIL(LK_ERROR_UNSUPPORTED, "to compile for an emu: device at run time, link "
                                                  "lanekit's shared library; or use a sim: device");
}

static lk_status take_device(compilation *self, const lk_device *device)
{
    compile_job *job = &self->job;
    const lki_arch *arch = device->listing->arch;
    if (!lki_find_clang(job))
        return FAIL(LK_ERROR_UNSUPPORTED, "there is no compiler for kernels: " HOW_TO_GET_CLANG);
    /* Any ROCm that knows a chip loads its own code object, which a generic one's need not. */
    TRY(lki_build_named(arch->name, job->builds));
    job->code_object_version = job->builds->version > 5 ? 5 : 0;
    job->builds->compiler = lki_is_amd(arch) ? BY_CLANG : BY_NVCC;
    job->build_count = 1;
    job->first = job->builds[0];
    job->images = device->backend->image == LKI_HOST_IMAGE ? HOST_IMAGES : CODE_IMAGE;
    job->shows_layouts = true;
    job->name = "kernel";
    job->headers =
        lki_add_word(&job->kept, "%s/%016" PRIx64 "/include", self->folder, lki_hash_of_headers());
    if (job->images == CODE_IMAGE)
        return lki_is_amd(arch) || (job->nvcc = lki_find_tool(job, "LANEKIT_NVCC", "nvcc"))
                   ? LK_OK
                   : FAIL(LK_ERROR_UNSUPPORTED, "there is no nvcc on the PATH, or in LANEKIT_NVCC");
    lki_add_word(&job->host_compiler, "%s", job->clang);
    job->clang_major = 22;
    job->objcopy = "objcopy";
    return find_own_library(self);
}

static lk_status check_declarations(compile_job *job, const lk_device *device)
{
    kernel_build own = job->first;
    TRY(lki_apply_declarations(job));
    job->first = own;
    if (!job->build_count)
        return FAIL(LK_ERROR_UNSUPPORTED, "%.800s is LK_ONLY_FOR others than %s", job->source,
                    own.name);
    return job->images ? LK_OK
                       : FAIL(LK_ERROR_UNSUPPORTED, "%.800s is LK_WITHOUT_EMULATOR: use sim:%s",
                              job->source, device->listing->arch->name);
}

static lk_status link_for_host(compilation *self, const char **image)
{
    compile_job *job = &self->job;
    compile_step handle;
    words command = {0};
    TRY(lki_make_handle(job, &self->steps, self->messages.file, &handle));
    *image = lki_add_word(&job->kept, "%s.so", job->stem);
    ADD_WORDS(&command, job->clang, "-shared", "-Wl,-Bsymbolic", "-o", *image, handle.made);
    lki_add_word(&command, "--ld-path=%s", job->linker);
    lki_add_objects(&self->steps, &command);
    ADD_WORDS(&command, self->library, "-lm");
    return lki_run_command(job, &command, self->messages.file);
}

static lk_status store(compilation *self, const char *image, const char *path)
{
    const compile_step *steps = self->steps.at, *last = steps + self->steps.count - 1;
    char *facts = NULL, *layouts = NULL;
    words inputs = {0};
    lk_status status = lki_read_dependencies(steps, self->steps.count, &inputs);
    if (status == LK_OK)
        status = lki_read_file(last->output, &layouts, NULL);
    if (status == LK_OK && steps[1].kind == FACTS_STEP)
        status = lki_read_file(steps[1].made, &facts, NULL);
    if (status == LK_OK && fflush(self->messages.file) != 0)
        status = NO_HOST_MEMORY("the compiler's messages");
    if (status == LK_OK) {
        const char *const texts[TEXTS] = {facts ? facts : "", layouts, self->messages.text};
        status = lki_store_entry(&self->job, &inputs, texts, image, path, &self->entry);
    }
    free(facts);
    free(layouts);
    lki_free_words(&inputs);
    return status;
}

/* The first error is the one to read, and all the rest would not fit in a message. */
static lk_status blame_source(compilation *self, lk_status status)
{
    const char *text = fflush(self->messages.file) == 0 ? self->messages.text : "";
    const char *error = strstr(text, "error");
    if (status != LK_ERROR_INVALID_ARGUMENT || !error)
        return status;
    while (error > text && error[-1] != '\n')
        error--;
    return INVALID("%.300s does not compile: %.*s", self->job.source, (int)strcspn(error, "\n"),
                   error);
}

static lk_status run_compilers(compilation *self, const char *path)
{
    compile_job *job = &self->job;
    step_list *steps = &self->steps;
    TRY(lki_unpack_headers(job->headers));
    TRY(lki_put_file(lki_add_word(&job->kept, "%s.start", job->stem), "", 0));
    lki_plan_images(job, steps);
    if (job->images != CODE_IMAGE || job->first.compiler != BY_CLANG)
        steps->at[steps->count++] = lki_step_of(job, LAYOUTS_STEP, job->first);
    TRY(blame_source(self, lki_run_steps(job, steps->at, steps->count, self->messages.file)));
    const char *image = steps->at[0].made;
    if (job->images != CODE_IMAGE)
        TRY(blame_source(self, link_for_host(self, &image)));
    return store(self, image, path);
}

static lk_status compile(compilation *self, lk_device *device, const lk_source *source,
                         lk_module **module)
{
    compile_job *job = &self->job;
    TRY(lki_cache_folder(job, &self->folder));
    TRY(take_source(self, source));
    TRY(take_device(self, device));
    uint64_t key = lki_cache_key(job, self->library);
    const char *path = lki_add_word(&job->kept, "%s/%016" PRIx64 ".entry", self->folder, key);
    if (job->kept.has_failed || job->flags.has_failed)
        return NO_HOST_MEMORY("a command");
    if (lki_recall_entry(path, &self->entry)) {
        fputs(self->entry.texts[MESSAGES_TEXT], self->messages.file);
        return lki_load_entry(device, job, self->folder, &self->entry, module);
    }
    TRY(check_declarations(job, device));
    char scratch[PATH_MAX];
    snprintf(scratch, sizeof scratch, "%s/work-XXXXXX", self->folder);
    if (!mkdtemp(scratch))
        return FAIL(LK_ERROR_DRIVER, "the cache %.800s: %s; LANEKIT_CACHE can name another",
                    self->folder, strerror(errno));
    job->code_folder = lki_add_word(&job->kept, "%s", scratch);
    job->stem = lki_add_word(&job->kept, "%s/kernel", scratch);
    lk_status status =
        job->kept.has_failed ? NO_HOST_MEMORY("a command") : run_compilers(self, path);
    lki_remove_folder(scratch);
    TRY(status);
    return lki_load_entry(device, job, self->folder, &self->entry, module);
}

lk_status lk_module_compile(lk_device *device, const lk_source *source, lk_module **module,
                            char **messages)
{
    if (messages)
        *messages = NULL;
    REQUIRE(device);
    REQUIRE(source);
    REQUIRE(module);
    if (source->struct_size < sizeof *source)
        return INVALID("lk_module_compile: the source does not start from LK_SOURCE");
    for (size_t i = sizeof *source; i < source->struct_size; i++)
        if (((const char *)source)[i])
            return FAIL(LK_ERROR_UNSUPPORTED,
                        "lk_module_compile: the source needs a later lanekit");
    compilation *self = calloc(1, sizeof *self);
    if (!self)
        return NO_HOST_MEMORY("a compilation");
    lk_status status = lki_open_draft(&self->messages);
    if (status == LK_OK) {
        status = compile(self, device, source, module);
        if (fclose(self->messages.file) == 0 && messages && self->messages.bytes)
            *messages = self->messages.text;
        else
            free(self->messages.text);
    }
    free(self->entry.file);
    lki_free_job(&self->job);
    free(self);
    return status;
}
