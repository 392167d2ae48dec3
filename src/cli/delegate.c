/* The commands that another program carries out: the driver, and the tools in Python. */
#include "cli/commands.h"
#include "cli/surroundings.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

outcome compile_command(char **arguments)
{
    char own[PATH_MAX], driver[2 * PATH_MAX];
    int length;
    STEP(find_self(own, &length));
    snprintf(driver, sizeof driver, "%.*s/lanekit-compile", length, own);
    execv(driver, arguments);
    return REFUSE("cannot run %s: %s", driver, strerror(errno));
}

static outcome run_python(const char *folder, int count, char **arguments)
{
    /* -P keeps the user's own files from standing in for modules. */
    static const char *const start[] = {"-P", "-X", "utf8", "-m", "lanekit_perf"};
    enum { START = 1 + sizeof start / sizeof *start };
    STEP(put_first("PYTHONPATH", folder));
    const char *python = getenv("LANEKIT_PYTHON");
    python = python && *python ? python : "python3";
    char **words = (char **)calloc((size_t)count + START + 1, sizeof *words);
    if (!words)
        return REFUSE("no memory for a command");
    words[0] = (char *)python;
    memcpy((void *)(words + 1), (const void *)start, sizeof start);
    memcpy((void *)(words + START), (void *)arguments, (size_t)count * sizeof *words);
    execvp(python, words);
    int error = errno;
    free((void *)words);
    return REFUSE("%s needs Python 3.11 or later, as python3 or in LANEKIT_PYTHON; %s: %s",
                  arguments[0], python, strerror(error));
}

outcome tool_command(int count, char **arguments)
{
    static const char *const folders[] = {"python", INSTALLED_FOLDER};
    char own[PATH_MAX], path[2 * PATH_MAX];
    int length;
    STEP(find_self(own, &length));
    setenv("LKI_COMMAND", own, true);
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        snprintf(path, sizeof path, "%.*s/%s/lanekit_perf", length, own, folders[i]);
        if (access(path, R_OK) != 0)
            continue;
        *strrchr(path, '/') = '\0';
        return strchr(path, ':') ? REFUSE("%s has a colon, so Python cannot be told of it", path)
                                 : run_python(path, count, arguments);
    }
    return REFUSE("%s is missing from this install", path);
}
