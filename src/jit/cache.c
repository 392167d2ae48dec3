/* An entry holds a checksum of the rest; a line for each input, with the hash of its contents, or
 * zero for a file that must not exist; the texts; and the image. */
#include "jit/cache.h"

#include "compile/steps.h"
#include "emu/map.h"
#include "runtime/error.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Goes up with any change to an entry's form, or to how its image is linked. */
enum { CACHE_VERSION = 1 };

static const char *setting(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

lk_status lki_cache_folder(compile_job *job, const char **folder)
{
    const char *own = setting("LANEKIT_CACHE"), *shared = setting("XDG_CACHE_HOME");
    const char *home = setting("HOME");
    if (!own && !shared && !home)
        return INVALID("there is no HOME to keep compiled kernels in: set LANEKIT_CACHE");
    const char *path = own      ? lki_add_word(&job->kept, "%s/kernels/", own)
                       : shared ? lki_add_word(&job->kept, "%s/lanekit/kernels/", shared)
                                : lki_add_word(&job->kept, "%s/.cache/lanekit/kernels/", home);
    char real[PATH_MAX];
    if (lki_make_parents(path) != LK_OK || !realpath(path, real))
        return FAIL(LK_ERROR_DRIVER, "cannot make the cache %.800s; LANEKIT_CACHE can name another",
                    path);
    *folder = lki_add_word(&job->kept, "%s", real);
    return LK_OK;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return lki_mix(hash, text ? lki_hash_text(text) : 0);
}

static uint64_t mix_program(uint64_t hash, const char *path)
{
    struct stat facts = {0};
    if (path)
        stat(path, &facts);
    const int64_t marks[] = {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
    return lki_mix(mix_text(hash, path), lki_hash_bytes(marks, sizeof marks));
}

/* The commands hold the source's path, the macros, the target and every flag. */
static uint64_t mix_commands(uint64_t hash, compile_job *job, step_kind kind)
{
    compile_step step = lki_step_of(job, kind, job->first);
    lki_write_commands(job, &step);
    for (words *command = step.commands; command < step.commands + 2; command++) {
        for (size_t i = 0; i < command->count; i++)
            hash = mix_text(hash, command->at[i]);
        job->kept.has_failed |= command->has_failed;
        lki_free_words(command);
    }
    return hash;
}

uint64_t lki_cache_key(compile_job *job, const char *library)
{
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS",
                                            "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
    uint64_t hash = mix_text(lki_mix(CACHE_VERSION, lki_hash_of_headers()), library);
    hash = mix_program(mix_program(mix_program(hash, job->clang), job->linker), job->nvcc);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        hash = mix_text(hash, getenv(variables[i]));
    job->stem = job->code_folder = ""; /* The intermediate files affect nothing. */
    if (job->images & HOST_IMAGES)
        return mix_commands(mix_commands(hash, job, FAST_STEP), job, CHECKED_STEP);
    return mix_commands(hash, job, CODE_STEP);
}

static uint64_t hash_of_file(const char *path)
{
    char *text;
    size_t bytes;
    if (access(path, F_OK) != 0)
        return 0;
    if (lki_read_file(path, &text, &bytes) != LK_OK)
        return 2; /* which no contents give */
    uint64_t hash = lki_hash_bytes(text, bytes) | 1;
    free(text);
    return hash;
}

static bool are_unchanged(char *lines)
{
    char *rest;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *path;
        uint64_t hash = strtoull(line, &path, 16);
        if (*path != ' ' || hash == 2 || hash_of_file(path + 1) != hash)
            return false;
    }
    return true;
}

/* Gives the lines of the inputs, or NULL if the entry is damaged. */
static char *open_entry(char *file, size_t bytes, cache_entry *found)
{
    *found = (cache_entry){.file = file};
    if (bytes < sizeof found->checksum)
        return NULL;
    char *inputs = file + sizeof found->checksum;
    const char *at = inputs, *end = file + bytes;
    memcpy(&found->checksum, file, sizeof found->checksum);
    if (found->checksum != lki_hash_bytes(at, (size_t)(end - at)))
        return NULL;
    for (int i = 0; i < TEXTS && at < end; i++)
        found->texts[i] = at += strlen(at) + 1;
    if (at < end)
        found->image = at += strlen(at) + 1;
    found->image_bytes = at < end ? (size_t)(end - at) : 0;
    return found->image_bytes ? inputs : NULL;
}

bool lki_recall_entry(const char *path, cache_entry *found)
{
    char *file;
    size_t bytes;
    if (access(path, F_OK) != 0 || lki_read_file(path, &file, &bytes) != LK_OK)
        return false;
    char *inputs = open_entry(file, bytes, found);
    if (inputs && are_unchanged(inputs))
        return true;
    free(file);
    *found = (cache_entry){0};
    return false;
}

static bool is_under(const char *path, const char *folder)
{
    return strncmp(path, folder, strlen(folder)) == 0 && path[strlen(folder)] == '/';
}

/* A header of the same name that appears in another folder of the search might be taken instead. */
static void put_rivals(FILE *to, const words *folders, const char *input)
{
    char path[PATH_MAX];
    for (size_t found = 0; found < folders->count; found++)
        for (size_t i = 0; is_under(input, folders->at[found]) && i < folders->count; i++) {
            snprintf(path, sizeof path, "%s%s", folders->at[i], input + strlen(folders->at[found]));
            if (access(path, F_OK) != 0)
                fprintf(to, "0 %s\n", path);
        }
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* False if an input may have changed under the compiler. */
static bool put_inputs(FILE *to, compile_job *job, const words *inputs)
{
    words folders = {0};
    struct stat start, facts;
    bool is_settled = stat(lki_add_word(&job->kept, "%s.start", job->stem), &start) == 0;
    lki_add_word(&folders, "%.*s", (int)(strrchr(job->source, '/') - job->source), job->source);
    for (size_t i = 0; i < job->flags.count; i++)
        if (job->flags.at[i][1] == 'I')
            lki_add_word(&folders, "%s", job->flags.at[i] + 2);
    for (size_t i = 0; i < inputs->count; i++) {
        const char *input = inputs->at[i];
        if (is_under(input, job->headers))
            continue;
        fprintf(to, "%" PRIx64 " %s\n", hash_of_file(input), input);
        is_settled =
            is_settled && stat(input, &facts) == 0 && !is_later(facts.st_ctim, start.st_ctim);
        put_rivals(to, &folders, input);
    }
    is_settled &= !folders.has_failed;
    lki_free_words(&folders);
    return is_settled;
}

lk_status lki_store_entry(compile_job *job, const words *inputs, const char *const texts[TEXTS],
                          const char *image, const char *path, cache_entry *made)
{
    draft out;
    char *bytes;
    size_t count;
    uint64_t checksum = 0;
    TRY(lki_open_draft(&out));
    fwrite(&checksum, sizeof checksum, 1, out.file);
    bool is_settled = put_inputs(out.file, job, inputs);
    fputc('\0', out.file);
    for (int i = 0; i < TEXTS; i++)
        fwrite(texts[i], 1, strlen(texts[i]) + 1, out.file);
    lk_status status = lki_read_file(image, &bytes, &count);
    if (status == LK_OK)
        fwrite(bytes, 1, count, out.file);
    free(bytes);
    if (fflush(out.file) == 0 && out.bytes > sizeof checksum) {
        checksum = lki_hash_bytes(out.text + sizeof checksum, out.bytes - sizeof checksum);
        memcpy(out.text, &checksum, sizeof checksum);
    }
    const char *own = lki_add_word(&job->kept, "%s.entry", job->stem);
    TRY(lki_put_draft(&out, own, status));
    TRY(lki_read_file(own, &bytes, &count));
    if (!open_entry(bytes, count, made))
        return FAIL(LK_ERROR_DRIVER, "%.800s was not written whole", own);
    if (is_settled)
        rename(own, path);
    return LK_OK;
}
