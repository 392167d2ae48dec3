#include "compile/files.h"

#include "runtime/error.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FILE_BYTES = 1 << 30 };

static lk_status refused(const char *path)
{
    return errno == ENOMEM ? NO_HOST_MEMORY("a file")
                           : FAIL(LK_ERROR_DRIVER, "%.800s: %s", path, strerror(errno));
}

static lk_status read_all(FILE *file, const char *path, char **text, size_t *bytes)
{
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return refused(path);
    if (!S_ISREG(facts.st_mode) || facts.st_size > MOST_FILE_BYTES)
        return INVALID("%.800s is not a plain file of at most 1 GiB", path);
    if (!(*text = malloc((size_t)facts.st_size + 1)))
        return NO_HOST_MEMORY("a file");
    *bytes = fread(*text, 1, (size_t)facts.st_size, file);
    (*text)[*bytes] = '\0';
    return LK_OK;
}

lk_status lki_read_file(const char *path, char **text, size_t *bytes)
{
    size_t unwanted;
    *text = NULL;
    FILE *file = fopen(path, "re");
    if (!file)
        return refused(path);
    lk_status status = read_all(file, path, text, bytes ? bytes : &unwanted);
    fclose(file);
    return status;
}

static bool holds(const char *path, const void *data, size_t bytes)
{
    char *old;
    size_t old_bytes = 0;
    if (access(path, F_OK) != 0 || lki_read_file(path, &old, &old_bytes) != LK_OK)
        return false;
    bool is_same = old && old_bytes == bytes && memcmp(old, data, bytes) == 0;
    free(old);
    return is_same;
}

lk_status lki_put_file(const char *path, const void *data, size_t bytes)
{
    if (holds(path, data, bytes))
        return LK_OK;
    /* A process's number would not do, since machines and containers may share the folder. */
    char beside[PATH_MAX + 32];
    unsigned long long own;
    if (getrandom(&own, sizeof own, 0) != sizeof own)
        return refused("getrandom");
    snprintf(beside, sizeof beside, "%s.%llx", path, own);
    FILE *file = fopen(beside, "wxe");
    if (!file)
        return refused(path);
    bool is_whole = fwrite(data, 1, bytes, file) == bytes;
    if (fclose(file) == 0 && is_whole && rename(beside, path) == 0)
        return LK_OK;
    lk_status status = refused(path);
    unlink(beside);
    return status;
}

lk_status lki_make_parents(const char *path)
{
    char folder[PATH_MAX];
    for (const char *end = path; *end && (end = strchr(end + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(end - path), path);
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return refused(folder);
    }
    return LK_OK;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void lki_remove_folder(const char *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

lk_status lki_open_draft(draft *made)
{
    made->file = open_memstream(&made->text, &made->bytes);
    return made->file ? LK_OK : NO_HOST_MEMORY("a file");
}

lk_status lki_put_draft(draft *made, const char *path, lk_status so_far)
{
    bool is_whole = !ferror(made->file);
    is_whole &= fclose(made->file) == 0;
    if (so_far == LK_OK)
        so_far = is_whole && made->text ? lki_put_file(path, made->text, made->bytes)
                                        : NO_HOST_MEMORY("a file");
    free(made->text);
    return so_far;
}

const char *lki_find_program(words *keeper, const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? lki_add_word(keeper, "%s", name) : NULL;
    char path[PATH_MAX];
    const char *folders = getenv("PATH");
    for (size_t length; folders && *(folders += strspn(folders, ":")); folders += length) {
        length = strcspn(folders, ":");
        snprintf(path, sizeof path, "%.*s/%s", (int)length, folders, name);
        if (access(path, X_OK) == 0)
            return lki_add_word(keeper, "%s", path);
    }
    return NULL;
}

lk_status lki_run_program(const words *command, const char *output, const char *errors)
{
    enum { APPEND = O_WRONLY | O_CREAT | O_APPEND };
    if (command->has_failed)
        return NO_HOST_MEMORY("a command");
    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, APPEND, 0666);
    if (!error)
        error = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors, APPEND, 0666);
    if (!error)
        error = posix_spawnp(&child, command->at[0], &actions, NULL, command->at, environ);
    posix_spawn_file_actions_destroy(&actions);
    if ((errno = error))
        return refused(command->at[0]);
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return FAIL(LK_ERROR_DRIVER, "cannot wait for %s while SIGCHLD is ignored or reaped",
                        command->at[0]);
    if (WIFSIGNALED(status))
        return FAIL(LK_ERROR_DRIVER, "%s: %s", command->at[0], strsignal(WTERMSIG(status)));
    return status ? INVALID("%s failed", command->at[0]) : LK_OK;
}
