#include "cli/output.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static output *_Atomic drafts;

/* Blocking signals would not do: any thread of a GPU's runtime may take one. */
static void remove_drafts_and_end(int number)
{
    for (const output *out = drafts; out; out = out->older)
        unlink(out->draft);
    signal(number, SIG_DFL);
    raise(number);
}

static void add_draft(output *out)
{
    static const int endings[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    struct sigaction present, ours = {.sa_handler = remove_drafts_and_end};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (sigaction(endings[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(endings[i], &ours, NULL);
    signal(SIGXFSZ, SIG_IGN);
    out->older = drafts;
    drafts = out;
}

static void forget_draft(const output *out)
{
    if (drafts == out)
        drafts = out->older;
    for (output *newer = drafts; newer; newer = newer->older)
        if (newer->older == out)
            newer->older = out->older;
}

/* Through links, so that they keep pointing at the file, even one that does not exist yet. */
static outcome find_place(const char *path, char place[PATH_MAX])
{
    if (snprintf(place, PATH_MAX, "%s", path) >= PATH_MAX)
        return REFUSE("%.64s...: %s", path, strerror(ENAMETOOLONG));
    char target[PATH_MAX];
    ssize_t length;
    for (int links = 0; (length = readlink(place, target, sizeof target)) > 0; links++) {
        const char *slash = strrchr(place, '/');
        size_t kept = slash && target[0] != '/' ? (size_t)(slash + 1 - place) : 0;
        if (links == 40 || kept + (size_t)length >= PATH_MAX)
            return REFUSE("%s: %s", path, strerror(links == 40 ? ELOOP : ENAMETOOLONG));
        *(char *)mempcpy(place + kept, target, (size_t)length) = '\0';
    }
    return DONE;
}

outcome check_output(const char *path)
{
    struct stat status;
    char place[PATH_MAX];
    STEP(find_place(path, place));
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return REFUSE("%s: %s", path, strerror(errno));
    if (exists ? S_ISDIR(status.st_mode) : *path && path[strlen(path) - 1] == '/')
        return REFUSE("%s: %s", path, strerror(EISDIR));
    if (exists && access(path, W_OK) != 0)
        return REFUSE("%s: %s", path, strerror(errno));
    if ((!exists || S_ISREG(status.st_mode)) && access(dirname(place), W_OK) != 0)
        return REFUSE("%s: %s", path, strerror(errno));
    return DONE;
}

static FILE *open_draft(output *out, mode_t mode)
{
    char folder[PATH_MAX];
    memcpy(folder, out->path, sizeof folder);
    snprintf(out->draft, sizeof out->draft, "%s/.lanekit-XXXXXX", dirname(folder));
    add_draft(out);
    int descriptor = mkstemp(out->draft);
    if (descriptor < 0)
        return NULL;
    fchmod(descriptor, mode);
    FILE *file = fdopen(descriptor, "wb");
    if (!file) {
        close(descriptor);
        unlink(out->draft);
    }
    return file;
}

outcome open_output(const char *path, output *out)
{
    *out = (output){.name = path};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        out->file = fopen(path, "wb");
        return out->file ? DONE : REFUSE("%s: %s", path, strerror(errno));
    }
    STEP(find_place(path, out->path));
    mode_t mask = umask(0);
    umask(mask);
    out->file = open_draft(out, exists ? status.st_mode & 0777 : 0666 & ~mask);
    if (out->file)
        return DONE;
    forget_draft(out);
    return REFUSE("%s: %s", path, strerror(errno));
}

outcome close_output(output *out)
{
    bool whole = fflush(out->file) == 0 && !ferror(out->file) &&
                 (!*out->draft || fsync(fileno(out->file)) == 0);
    whole = fclose(out->file) == 0 && whole && (!*out->draft || rename(out->draft, out->path) == 0);
    if (!whole)
        complain("%s: %s", out->name, strerror(errno));
    if (*out->draft) {
        if (!whole)
            unlink(out->draft);
        forget_draft(out);
    }
    return whole ? DONE : REFUSED;
}

void discard_output(output *out)
{
    fclose(out->file);
    if (*out->draft) {
        unlink(out->draft);
        forget_draft(out);
    }
}
