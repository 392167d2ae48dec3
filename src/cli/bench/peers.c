#include "cli/bench/peers.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static void locate_modules(char folder[PATH_MAX])
{
    const char *chosen = getenv("LANEKIT_PEERS");
    char command[PATH_MAX - 16] = "";
    if (chosen && *chosen)
        snprintf(folder, PATH_MAX, "%s", chosen);
    else if (readlink("/proc/self/exe", command, sizeof command - 1) > 0)
        snprintf(folder, PATH_MAX, "%.*s/peers", (int)(strrchr(command, '/') - command), command);
}

/* A module is never unloaded, since vendors' runtimes leave handlers for the exit. */
static const peer_module *load_module(const char *folder, const char *file)
{
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    void *library = dlopen(path, RTLD_NOW);
    const peer_module *module = library ? dlsym(library, "lanekit_peer") : NULL;
    if (module && module->interface == PEER_INTERFACE)
        return module;
    complain("going on without %s: %s", file, module ? "it is from another version" : dlerror());
    return NULL;
}

int find_peers(const lk_device_info *info, const peer_problem *problem, peer found[MAX_PEERS])
{
    char folder[PATH_MAX] = "";
    locate_modules(folder);
    struct dirent **files = NULL;
    int file_count = problem->operation ? scandir(folder, &files, NULL, alphasort) : 0, count = 0;
    size_t family = strcspn(info->name, ":");
    for (int i = 0; i < file_count; i++) {
        const char *file = files[i]->d_name, *suffix = strrchr(file, '.');
        if (count < MAX_PEERS && strncmp(file, info->name, family) == 0 && file[family] == '-' &&
            suffix && strcmp(suffix, ".so") == 0) {
            const char *name = file + family + 1;
            snprintf(found[count].name, NAME_BYTES, "peer:%.*s", (int)(suffix - name), name);
            found[count].module = load_module(folder, file);
            count += found[count].module && found[count].module->supports(problem);
        }
        free(files[i]);
    }
    free((void *)files);
    return count;
}
