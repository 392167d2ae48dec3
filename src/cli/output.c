#include "cli/output.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

outcome check_output(const char *path)
{
    struct stat status;
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s", path) >= (int)sizeof folder)
        return REFUSE("%.64s...: %s", path, strerror(ENAMETOOLONG));
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return REFUSE("%s: %s", path, strerror(EISDIR));
    if (access(exists ? path : dirname(folder), W_OK) != 0)
        return REFUSE("%s: %s", path, strerror(errno));
    return DONE;
}

static FILE *open_draft(output *out, mode_t mode)
{
    char folder[PATH_MAX];
    memcpy(folder, out->path, sizeof folder);
    snprintf(out->draft, sizeof out->draft, "%s/.lanekit-XXXXXX", dirname(folder));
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
    if (!realpath(path, out->path)) /* a link keeps pointing at the file */
        snprintf(out->path, sizeof out->path, "%s", path);
    mode_t mask = umask(0);
    umask(mask);
    /* An interrupt waits until the draft is in place or gone. */
    sigset_t all;
    sigfillset(&all);
    signal(SIGXFSZ, SIG_IGN);
    sigprocmask(SIG_BLOCK, &all, &out->signals);
    out->file = open_draft(out, exists ? status.st_mode & 0777 : 0666 & ~mask);
    if (out->file)
        return DONE;
    complain("%s: %s", path, strerror(errno));
    sigprocmask(SIG_SETMASK, &out->signals, NULL);
    return REFUSED;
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
        sigprocmask(SIG_SETMASK, &out->signals, NULL);
    }
    return whole ? DONE : REFUSED;
}
