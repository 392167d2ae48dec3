/* Starts a HIP program with the stand-in for its runtime. */
#include "cli/commands.h"

#include "cli/model.h"
#include "cli/output.h"
#include "cli/rooms.h"
#include "cli/surroundings.h"
#include "exec/settings.h"

#include <lanekit/runtime.h>

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY "liblanekit-hip.so"

/* Preloading wins even over a runtime that the program names by its RPATH. It goes by the bare
 * name, since LD_PRELOAD cannot hold a path that has a space. */
static outcome offer_stand_in(void)
{
    static const char *const folders[] = {"exec", INSTALLED_FOLDER};
    char own[PATH_MAX], path[2 * PATH_MAX];
    int length;
    STEP(find_self(own, &length));
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        snprintf(path, sizeof path, "%.*s/%s/" LIBRARY, length, own, folders[i]);
        if (access(path, R_OK) != 0)
            continue;
        *strrchr(path, '/') = '\0';
        if (strpbrk(path, ":;"))
            return REFUSE("%s has a colon or a semicolon, so the loader cannot be told of it",
                          path);
        STEP(put_first("LD_LIBRARY_PATH", path));
        STEP(put_first("ASAN_OPTIONS", "verify_asan_link_order=0"));
        return put_first("LD_PRELOAD", LIBRARY);
    }
    return REFUSE("%s is missing from this install", path);
}

/* The program may use lanekit too, and must then take the stand-in's GPU and not its settings. */
static outcome choose_device(const options *given, bool *checks)
{
    const char *name = value_of(given, &device_option), *preset = getenv("LANEKIT_DEVICE");
    bool is_preset = preset && strncasecmp(preset, "sim:", 4) == 0;
    name = name ? name : is_preset ? preset : EXEC_DEFAULT_DEVICE;
    if (strncasecmp(name, "sim:", 4) != 0)
        return REFUSE("exec runs machine code, so it takes a device such as sim:gfx90a, not %s",
                      name);
    lk_device *device;
    CALL(lk_device_open(name, &device));
    setenv(EXEC_DEVICE_VARIABLE, lk_device_describe(device)->name, true);
    outcome started = start_model(given, device);
    lk_device_close(device);
    STEP(started);
    const char *check = getenv("LANEKIT_CHECK");
    *checks = value_of(given, &check_option) || (check && strtol(check, NULL, 10) != 0);
    unsetenv("LANEKIT_CHECK");
    unsetenv("LANEKIT_MODEL");
    if (is_preset)
        unsetenv("LANEKIT_DEVICE");
    return DONE;
}

static outcome pass_on_model(const options *given)
{
    modelled_part part;
    char text[64];
    STEP(read_modelled_part(given, &part));
    snprintf(text, sizeof text, "%d %d %d %d",
             value_of(given, &no_run_option) ? LK_MODEL_ONLY : LK_MODEL_AND_RUN, part.compute_units,
             part.chiplets, part.megahertz);
    setenv(EXEC_MODEL_VARIABLE, text, true);
    return DONE;
}

static outcome become(char **program)
{
    execvp(program[0], program);
    return REFUSE("cannot run %s: %s", program[0], strerror(errno));
}

static pid_t child;

/* A terminal signals the whole group, so only what a process has sent is passed on. */
static void pass_on(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code <= 0)
        kill(child, number);
}

static int wait_for_child(void)
{
    static const int passed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    const struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < sizeof passed / sizeof *passed; i++)
        sigaction(passed[i], &action, NULL);
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

/* The program's processes write to a file in memory, which the variable names to them. */
static outcome run_with_file(char **program, const char *variable, int *file, int *status)
{
    char path[64];
    *file = memfd_create(variable, MFD_CLOEXEC);
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), *file);
    setenv(variable, path, true);
    signal(SIGCHLD, SIG_DFL);
    if (*file < 0 || (child = fork()) < 0)
        return REFUSE("cannot start %s: %s", program[0], strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit((int)become(program));
    }
    *status = wait_for_child();
    return DONE;
}

static _Noreturn void end_as(int status)
{
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

/* Each process under the stand-in adds a byte to the file for each of its findings. */
static outcome run_checked(char **program)
{
    int findings, status;
    STEP(run_with_file(program, EXEC_FINDINGS_VARIABLE, &findings, &status));
    off_t count = lseek(findings, 0, SEEK_END);
    if (count <= 0)
        end_as(status);
    complain("%jd finding%s in %s on %s", (intmax_t)count, count == 1 ? "" : "s", program[0],
             getenv(EXEC_DEVICE_VARIABLE));
    return WRONG;
}

static outcome run_traced(char **program, const char *path)
{
    int trace, status;
    STEP(run_with_file(program, EXEC_TRACE_VARIABLE, &trace, &status));
    off_t bytes = lseek(trace, 0, SEEK_END);
    if (WIFSIGNALED(status) || (bytes <= 0 && status))
        end_as(status);
    void *text =
        bytes > 0 ? mmap(NULL, (size_t)bytes, PROT_READ, MAP_PRIVATE, trace, 0) : MAP_FAILED;
    if (text == MAP_FAILED)
        return REFUSE("%s left no timeline, since it launched no kernel", program[0]);
    output out;
    STEP(open_output(path, &out));
    fwrite(text, 1, (size_t)bytes, out.file);
    STEP(close_output(&out));
    end_as(status);
}

outcome exec_command(int count, char **arguments)
{
    const option *const *allowed =
        OPTIONS(&device_option, &check_option, &no_run_option, MODEL_OPTIONS);
    int own = 0;
    while (own < count && arguments[own][0] == '-' && strcmp(arguments[own], "--") != 0) {
        const option *which = find_option_in(allowed, arguments[own], strlen(arguments[own]));
        own += which && which->takes_value && own + 1 < count ? 2 : 1;
    }
    options given;
    STEP(parse_options(own, arguments, &given));
    STEP(allow_only(&given, allowed, NULL, "exec"));
    STEP(check_model_options(&given, OPTIONS(&check_option)));
    char **program = arguments + own + (own < count && strcmp(arguments[own], "--") == 0);
    if (!*program)
        return REFUSE("usage: lanekit exec [--device sim:ARCH] [--check | --model] -- PROGRAM "
                      "[ARGUMENT...]");
    bool checks;
    STEP(choose_device(&given, &checks));
    STEP(offer_stand_in());
    if (value_of(&given, &model_option))
        STEP(pass_on_model(&given));
    const char *trace = value_of(&given, &trace_option);
    return checks ? run_checked(program) : trace ? run_traced(program, trace) : become(program);
}
