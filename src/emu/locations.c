#include "emu/locations.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH = 256, OPTIONS = 5 };

bool lki_find_host_image(const emu_launch *launch, code_image *found)
{
    Dl_info info;
    struct link_map *map;
    if (!dladdr1((const void *)launch->run_lanes, &info, (void **)&map, RTLD_DL_LINKMAP))
        return false;
    found->bias = map->l_addr;
    return realpath(*map->l_name ? map->l_name : "/proc/self/exe", found->path) != NULL;
}

void lki_name_host_code(const emu_launch *launch, const code_image *image, const void *code,
                        char *text, size_t capacity)
{
    (void)launch;
    snprintf(text, capacity, "%s+%#zx (no source line)", image->path,
             (size_t)((uintptr_t)code - image->bias));
}

/* The kernels that ship as headers are the user's code; the other headers are not. */
static bool is_library_frame(const emu_launch *launch, const char *line)
{
    const lki_found_build *build = &launch->request->build;
    size_t length = build->headers_length;
    return length && strncmp(line, build->headers, length) == 0 &&
           strncmp(line + length, "kernels/", 8) != 0;
}

static void remember(emu_launch *launch, const void *code, const char *location)
{
    void **slot = lki_map_slot(&lki_emu_device(launch->device)->locations, (uintptr_t)code);
    if (slot && !*slot)
        *slot = strdup(location);
}

/* For each address there is a line with it, then its inlined frames, innermost first. */
static void read_frames(emu_launch *launch, FILE *output, uintptr_t bias)
{
    char line[PATH_MAX + 64];
    const void *code = NULL;
    while (fgets(line, sizeof line, output)) {
        char *remark = strstr(line, " (discriminator");
        line[remark ? (size_t)(remark - line) : strcspn(line, "\n")] = '\0';
        if (strncmp(line, "0x", 2) == 0)
            code = (const void *)(bias + strtoull(line, NULL, 16));
        else if (code && !strchr(line, '?') && !is_library_frame(launch, line))
            remember(launch, code, line);
    }
}

static void ask_addr2line(emu_launch *launch, const code_image *file, const void *const *codes,
                          size_t count)
{
    char numbers[BATCH][20];
    char *arguments[OPTIONS + BATCH + 1] = {"addr2line", "-a", "-i", "-e", (char *)file->path};
    for (size_t i = 0; i < count; i++) {
        snprintf(numbers[i], sizeof numbers[i], "%#zx", (size_t)((uintptr_t)codes[i] - file->bias));
        arguments[OPTIONS + i] = numbers[i];
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    bool started = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    if (output) {
        read_frames(launch, output, file->bias);
        fclose(output);
    } else {
        close(ends[0]);
    }
    if (started)
        waitpid(child, NULL, 0);
}

void lki_look_up_locations(emu_launch *launch, const void *const *codes, size_t count)
{
    const lki_map *known = &lki_emu_device(launch->device)->locations;
    code_image file;
    if (!launch->engine->find_image(launch, &file))
        return;
    for (size_t next = 0; next < count;) {
        const void *batch[BATCH];
        size_t size = 0;
        for (; next < count && size < BATCH; next++)
            if (codes[next] && !lki_map_get(known, (uintptr_t)codes[next]))
                batch[size++] = codes[next];
        if (size)
            ask_addr2line(launch, &file, batch, size);
        for (size_t i = 0; i < size; i++) {
            char bare[PATH_MAX + 64];
            launch->engine->name_code(launch, &file, batch[i], bare, sizeof bare);
            remember(launch, batch[i], bare);
        }
    }
}

const char *lki_location(const emu_launch *launch, const void *code)
{
    const char *location = lki_map_get(&lki_emu_device(launch->device)->locations, (uintptr_t)code);
    return location ? location : launch->request->build.site;
}
