#include "compile/job.h"

#include "runtime/error.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct chip {
    const char *name, *symbol, *processor;
    int family, version;
} chip;

#define BUILD(F, name, machine, number) \
    .family = LK_FAMILY_##F, .processor = (name), .version = (number)
#define CHIP(own, build, ...) {.name = #own, .symbol = #build, LKI_APPLY(BUILD, LKI_BUILD_##build)},
#define CHIP_NAME(own, ...) " " #own
static const chip chips[] = {LKI_TARGETS(CHIP){0}};

void lki_free_job(compile_job *job)
{
    lki_free_words(&job->host_compiler);
    lki_free_words(&job->flags);
    lki_free_words(&job->options);
    lki_free_words(&job->kept);
}

const char *lki_find_tool(compile_job *job, const char *variable, const char *usual)
{
    const char *named = getenv(variable);
    return lki_find_program(&job->kept, named && *named ? named : usual);
}

bool lki_find_clang(compile_job *job)
{
    char real[PATH_MAX], linker[PATH_MAX + 8];
    const char *clang = lki_find_tool(job, "LANEKIT_CLANG", "clang-22");
    clang = clang ? clang : lki_find_tool(job, "LANEKIT_CLANG", "clang-23");
    if (!clang || !realpath(clang, real))
        return false;
    snprintf(linker, sizeof linker, "%.*s/ld.lld", (int)(strrchr(real, '/') - real), real);
    job->linker = lki_find_program(&job->kept, linker);
    job->linker = job->linker ? job->linker : lki_find_program(&job->kept, "ld.lld");
    job->clang = job->linker ? clang : NULL;
    return job->clang != NULL;
}

static bool is_named(const char *typed, const char *name)
{
    return strcspn(typed, ":") == strlen(name) && strncasecmp(typed, name, strlen(name)) == 0;
}

lk_status lki_build_named(const char *name, kernel_build *found)
{
    for (const chip *each = chips; each->name; each++) {
        bool is_chip = is_named(name, each->name);
        if (!is_chip && !is_named(name, each->processor))
            continue;
        const chip *first = chips;
        while (first->family != each->family)
            first++;
        *found = (kernel_build){.name = is_chip ? each->name : each->processor,
                                .emulated = first->symbol,
                                .family = each->family,
                                .version = each->version};
        return LK_OK;
    }
    return INVALID("unknown architecture '%.100s': lanekit has" LKI_TARGETS(CHIP_NAME), name);
}

kernel_build lki_shared_build(kernel_build build)
{
    for (const chip *each = chips; each->name; each++)
        if (strcmp(build.name, each->name) == 0)
            build.name = each->processor;
    return build;
}

void lki_list_targets(const char *text, words *names)
{
    words typed = {0};
    lki_split_words(&typed, text, " \t\r\n,;\"");
    for (size_t i = 0; i < typed.count; i++)
        if (strcasecmp(typed.at[i], "all") != 0)
            lki_add_word(names, "%s", typed.at[i]);
        else
            for (const chip *each = chips; each->name; each++)
                lki_add_word(names, "%s", each->processor);
    names->has_failed |= typed.has_failed;
    lki_free_words(&typed);
}

static lk_status keep_only(compile_job *job, const words *names)
{
    bool is_kept[MOST_BUILDS] = {0};
    if (names->has_failed)
        return NO_HOST_MEMORY("a list of targets");
    for (size_t i = names->count; i-- > 0;) {
        if (lki_build_named(names->at[i], &job->first) != LK_OK)
            return INVALID("%.300s: LK_ONLY_FOR: %s", job->source, lk_last_error());
        for (int b = 0; b < job->build_count; b++)
            is_kept[b] |= strcmp(job->builds[b].name, job->first.name) == 0 ||
                          strcmp(job->builds[b].name, lki_shared_build(job->first).name) == 0 ||
                          strcmp(lki_shared_build(job->builds[b]).name, job->first.name) == 0;
    }
    int count = 0;
    for (int b = 0; b < job->build_count; b++)
        if (is_kept[b] || !names->count)
            job->builds[count++] = job->builds[b];
    job->build_count = count;
    return LK_OK;
}

/* What follows the bracket of a line that starts with the macro, or NULL. */
static char *arguments_of(char *text, const char *macro)
{
    for (char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\r\n");
        if (strncmp(line, macro, strlen(macro)) != 0)
            continue;
        line += strlen(macro);
        line += strspn(line, " ");
        if (*line == '(')
            return line + 1;
    }
    return NULL;
}

lk_status lki_apply_declarations(compile_job *job)
{
    char *text;
    words names = {0};
    TRY(lki_read_file(job->source, &text, NULL));
    if (arguments_of(text, "LK_WITHOUT_EMULATOR"))
        job->images &= CODE_IMAGE;
    char *listed = arguments_of(text, "LK_ONLY_FOR");
    if (listed) {
        listed[strcspn(listed, ")")] = '\0';
        lki_list_targets(listed, &names);
    }
    job->first = job->builds[0];
    lk_status status = keep_only(job, &names);
    lki_free_words(&names);
    free(text);
    return status;
}
