#include "cli/surroundings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

outcome find_self(char own[PATH_MAX], int *folder_length)
{
    if (!realpath("/proc/self/exe", own))
        return REFUSE("cannot find the lanekit command itself: %s", strerror(errno));
    *folder_length = (int)(strrchr(own, '/') - own);
    return DONE;
}

outcome put_first(const char *variable, const char *entry)
{
    const char *rest = getenv(variable);
    char *joined;
    if (asprintf(&joined, "%s%s%s", entry, rest && *rest ? ":" : "", rest ? rest : "") < 0)
        return REFUSE("no memory for %s", variable);
    setenv(variable, joined, true);
    free(joined);
    return DONE;
}
