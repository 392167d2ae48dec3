#include "compile/dependencies.h"

#include "runtime/error.h"

#include <stdlib.h>
#include <string.h>

static bool is_between_paths(const char *at)
{
    return strchr(" \t\r\n", *at) || (at[0] == '\\' && at[1] == '\n');
}

/* Takes the escapes out of each path in place. */
static void add_paths(char *at, words *paths)
{
    while (*at) {
        char *path = at, *end = at;
        for (; !is_between_paths(at); *end++ = *at++)
            at += (at[0] == '\\' && at[1] && strchr(" #", at[1])) || (at[0] == '$' && at[1] == '$');
        at += *at != '\0';
        *end = '\0';
        if (*path && !lki_has_word(paths, path))
            lki_add_word(paths, "%s", path);
    }
}

lk_status lki_read_dependencies(const compile_step *steps, int count, words *paths)
{
    for (const compile_step *step = steps; step < steps + count; step++) {
        char *text;
        TRY(lki_read_file(step->dependencies, &text, NULL));
        char *colon = strchr(text, ':');
        if (colon)
            add_paths(colon + 1, paths);
        free(text);
    }
    return paths->has_failed ? NO_HOST_MEMORY("a list of headers") : LK_OK;
}

static void put_path(FILE *to, const char *before, const char *path, const char *after)
{
    fputs(before, to);
    for (; *path; fputc(*path++, to))
        if (strchr(" #:$", *path))
            fputc(*path == '$' ? '$' : '\\', to);
    fputs(after, to);
}

lk_status lki_write_dependencies(const char *file, const char *target, const words *paths)
{
    draft out;
    TRY(lki_open_draft(&out));
    put_path(out.file, "", target, ":");
    for (size_t i = 0; i < paths->count; i++)
        put_path(out.file, " \\\n  ", paths->at[i], "");
    for (size_t i = 1; i < paths->count; i++)
        put_path(out.file, "\n", paths->at[i], ":");
    fputc('\n', out.file);
    return lki_put_draft(&out, file, LK_OK);
}
