#include "emu/locations.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH = 256, OPTIONS = 5 };
#define NO_LINE " (no source line)"

static bool find_image_of(const void *code, code_image *found)
{
    Dl_info info;
    struct link_map *map;
    if (!dladdr1(code, &info, (void **)&map, RTLD_DL_LINKMAP))
        return false;
    found->bias = map->l_addr;
    return realpath(*map->l_name ? map->l_name : "/proc/self/exe", found->path) != NULL;
}

bool lki_find_host_image(const emu_launch *launch, code_image *found)
{
    return find_image_of((const void *)launch->run_lanes, found);
}

void lki_name_host_code(const emu_launch *launch, const code_image *image, const void *code,
                        char *text, size_t capacity)
{
    (void)launch;
    snprintf(text, capacity, "%s+%#zx" NO_LINE, image->path,
             (size_t)((uintptr_t)code - image->bias));
}

/* In code that lanekit did not build, only the path tells HIP's, clang's and our own headers. */
static bool is_in_foreign_header(const char *line)
{
    return strstr(line, "/include/hip/") || strstr(line, "/__clang_") ||
           (strstr(line, "/include/lanekit/") && !strstr(line, "/lanekit/kernels/"));
}

/* The kernels that ship as headers are the user's code; the other headers are not. */
static bool is_library_frame(const emu_launch *launch, const char *line)
{
    const lki_found_build *build = &launch->request->build;
    size_t length = build->headers_length;
    if (!length)
        return is_in_foreign_header(line);
    return strncmp(line, build->headers, length) == 0 && strncmp(line + length, "kernels/", 8) != 0;
}

static void remember(emu_launch *launch, const void *code, const char *location)
{
    void **slot = lki_map_slot(&lki_emu_device(launch->device)->locations, (uintptr_t)code);
    if (slot && !*slot)
        *slot = strdup(location);
}

static void take_kernel_line(void *launch, const void *code, const char *line)
{
    if (!is_library_frame(launch, line))
        remember(launch, code, line);
}

typedef struct line_taker {
    void (*take)(void *state, const void *code, const char *line);
    void *state;
} line_taker;

/* For each address there is a line with it, then its inlined frames, innermost first. */
static void read_frames(line_taker taker, FILE *output, uintptr_t bias)
{
    char line[PATH_MAX + 64];
    const void *code = NULL;
    while (fgets(line, sizeof line, output)) {
        char *remark = strstr(line, " (discriminator");
        line[remark ? (size_t)(remark - line) : strcspn(line, "\n")] = '\0';
        if (strncmp(line, "0x", 2) == 0)
            code = (const void *)(bias + strtoull(line, NULL, 16));
        else if (code && !strchr(line, '?'))
            taker.take(taker.state, code, line);
    }
}

static void ask_addr2line(line_taker taker, const code_image *file, const void *const *codes,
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
        read_frames(taker, output, file->bias);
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
            ask_addr2line((line_taker){take_kernel_line, launch}, &file, batch, size);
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

const void *lki_earlier_code_with_a_line(emu_launch *launch, const void *code)
{
    enum { STEP = 4, TRIES = 8 };
    const void *tried[TRIES], *found = code;
    for (int i = 0; i < TRIES; i++)
        tried[i] = (const char *)code - STEP * i;
    pthread_mutex_t *lock = &lki_emu_device(launch->device)->report_lock;
    pthread_mutex_lock(lock);
    lki_look_up_locations(launch, tried, TRIES);
    for (int i = TRIES; i-- > 0;)
        found = strstr(lki_location(launch, tried[i]), NO_LINE) ? found : tried[i];
    pthread_mutex_unlock(lock);
    return found;
}

void lki_capture_frames(host_frames *frames, const void *faulted)
{
    enum { DEPTH = sizeof frames->code / sizeof *frames->code };
    void *returns[DEPTH];
    int count = backtrace(returns, DEPTH);
    for (int i = 0; i < DEPTH; i++)
        frames->code[i] = i < count ? (const char *)returns[i] - (returns[i] != faulted) : NULL;
}

static void take_host_line(void *state, const void *code, const char *line)
{
    (void)code;
    char *location = state;
    size_t own_sources = sizeof __FILE__ - sizeof "emu/locations.c";
    if (!location[0] && strncmp(line, __FILE__, own_sources) != 0 && !is_in_foreign_header(line))
        snprintf(location, LOCATION_BYTES, "%s", line);
}

void lki_locate_frames(const host_frames *frames, char location[LOCATION_BYTES])
{
    Dl_info libc = {0}, own;
    dladdr(gnu_get_libc_version(), &libc);
    location[0] = '\0';
    for (size_t i = 0; i < sizeof frames->code / sizeof *frames->code && !location[0]; i++) {
        const void *code = frames->code[i];
        code_image file;
        if (code && dladdr(code, &own) && own.dli_fbase != libc.dli_fbase &&
            find_image_of(code, &file))
            ask_addr2line((line_taker){take_host_line, location}, &file, &code, 1);
    }
    if (!location[0])
        snprintf(location, LOCATION_BYTES, "a line of the host's code (compile it with -g)");
}
