#include "cli/bench/peers.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static peer_type peer_type_of(lk_type type)
{
    return type == LK_F32    ? PEER_F32
           : type == LK_F16  ? PEER_F16
           : type == LK_BF16 ? PEER_BF16
           : type == LK_I8   ? PEER_I8
           : type == LK_I32  ? PEER_I32
                             : PEER_OTHER;
}

static peer_operation peer_operation_of(const job *call)
{
    static const struct {
        const char *name, *reduction;
        peer_operation operation;
    } known[] = {{"gemm", "", PEER_GEMM},         {"transpose", "", PEER_TRANSPOSE},
                 {"reduce", "sum", PEER_ROW_SUM}, {"reduce", "max", PEER_ROW_MAX},
                 {"reduce", "min", PEER_ROW_MIN}, {"scan", "", PEER_ROW_SCAN}};
    /* These leave the result one that peers give. */
    uint64_t understood = BIT(OPTION_OP) | BIT(OPTION_TRANSPOSE_A) | BIT(OPTION_TRANSPOSE_B) |
                          BIT(OPTION_OUT_DTYPE) | BIT(OPTION_INSTANCE) | BIT(OPTION_SPLIT_K);
    const char *const *values = call->options->values;
    for (int i = 0; i < OPTION_COUNT; i++)
        if (values[i] && call->operation->options & ~understood & BIT(i))
            return PEER_NONE;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(call->operation->name, known[i].name) == 0 &&
            strcasecmp(values[OPTION_OP] ? values[OPTION_OP] : "", known[i].reduction) == 0)
            return known[i].operation;
    return PEER_NONE;
}

peer_problem describe_for_peers(const job *call)
{
    peer_problem problem = {.operation = peer_operation_of(call),
                            .type = peer_type_of(call->inputs[0].type),
                            .out_type = peer_type_of(call->output.type),
                            .transpose_a = call->options->values[OPTION_TRANSPOSE_A] != NULL,
                            .transpose_b = call->options->values[OPTION_TRANSPOSE_B] != NULL};
    bool gemm = problem.operation == PEER_GEMM;
    bool matrices = gemm || problem.operation == PEER_TRANSPOSE;
    const shape *in = &call->inputs[0].shape, *of = gemm ? &call->output.shape : in;
    int64_t sizes[] = {matrices ? count_before(of, 2) : 1,
                       matrices ? size_from_end(of, 2) : count_before(of, 1), size_from_end(of, 1),
                       gemm ? size_from_end(in, problem.transpose_a ? 2 : 1) : 1};
    int *fields[] = {&problem.batch, &problem.rows, &problem.columns, &problem.depth};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (sizes[i] == 0 || sizes[i] > INT_MAX)
            return (peer_problem){.operation = PEER_NONE};
        *fields[i] = (int)sizes[i];
    }
    return problem;
}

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
