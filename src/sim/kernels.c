#include "sim/kernels.h"

#include "emu/backend.h"
#include "sim/model/model.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct extent {
    uintptr_t start;
    size_t bytes;
} extent;

/* An embedded code object has no size, but it cannot go past the segment that holds it. */
static int find_extent(struct dl_phdr_info *image, size_t size, void *context)
{
    (void)size;
    extent *found = context;
    for (int i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &image->dlpi_phdr[i];
        size_t offset = found->start - image->dlpi_addr - part->p_vaddr;
        if (part->p_type == PT_LOAD && offset < part->p_memsz)
            found->bytes = part->p_memsz - offset;
    }
    return found->bytes != 0;
}

lk_status lki_load_sim_module(const unsigned char *file, size_t limit, const lki_arch *arch,
                              sim_module **module)
{
    code_object object;
    TRY(lki_load_code_object(file, limit, arch, &object));
    if (!(*module = malloc(sizeof **module))) {
        lki_free_code_object(&object);
        return NO_HOST_MEMORY("a code object");
    }
    **module = (sim_module){.object = object, .log_lock = PTHREAD_MUTEX_INITIALIZER, .file = -1};
    return LK_OK;
}

static lk_status find_module(sim_device *device, const lki_arch *arch, const lki_found_build *build,
                             sim_module **found)
{
    const unsigned char *code = build->code;
    for (*found = device->modules; *found; *found = (*found)->next)
        if ((*found)->object.file == code)
            return LK_OK;
    extent file = {(uintptr_t)code, build->facts[LKI_FACT_LOADED_BYTES]};
    if (!file.bytes)
        dl_iterate_phdr(find_extent, &file);
    sim_module *module;
    TRY(lki_load_sim_module(code, file.bytes, arch, &module));
    module->next = device->modules;
    Elf64_Sym log;
    if (lki_find_symbol(&module->object, LKI_LOG_SYMBOL, "", &log) &&
        log.st_size == sizeof(lki_log) && log.st_value % _Alignof(lki_log) == 0)
        module->log = (lki_log *)(module->object.image + log.st_value);
    *found = device->modules = module;
    return LK_OK;
}

lk_status lki_find_sim_kernel(sim_module *module, const lki_arch *arch, const char *name,
                              sim_kernel **found)
{
    for (*found = module->kernels; *found; *found = (*found)->next)
        if (strcmp((*found)->name, name) == 0)
            return LK_OK;
    sim_kernel *kernel = calloc(1, sizeof *kernel);
    char *copy = strdup(name);
    lk_status status = kernel && copy
                           ? lki_decode_program(&module->object, arch, name, &kernel->program)
                           : NO_HOST_MEMORY("a kernel");
    if (status != LK_OK) {
        free(kernel);
        free(copy);
        return status;
    }
    kernel->next = module->kernels;
    kernel->module = module;
    kernel->name = copy;
    *found = module->kernels = kernel;
    return LK_OK;
}

lk_status lki_find_embedded_kernel(lk_device *device, const lki_launch *request,
                                   sim_kernel **kernel)
{
    sim_device *state = device->state;
    const lki_arch *arch = device->listing->arch;
    const char *name = request->kernel->name;
    sim_module *module;
    pthread_mutex_lock(&state->lock);
    lk_status status = find_module(state, arch, &request->build, &module);
    if (status == LK_OK)
        status = lki_find_sim_kernel(module, arch, name, kernel);
    pthread_mutex_unlock(&state->lock);
    return status == LK_OK ? LK_OK : FAIL(status, "kernel %s: %s", name, lk_last_error());
}

lk_status lki_prepare_to_check(lk_device *device, sim_kernel *kernel)
{
    sim_device *state = device->state;
    pthread_mutex_lock(&state->lock);
    lk_status status = kernel->notes ? LK_OK : lki_make_notes(kernel);
    pthread_mutex_unlock(&state->lock);
    return status == LK_OK ? LK_OK : FAIL(status, "kernel %s: %s", kernel->name, lk_last_error());
}

/* For lanekit's own tests: a line for each kernel, with the addresses that checked launches
 * reached. */
static void append_coverage(const char *path, const sim_kernel *kernel)
{
    char *line = NULL;
    size_t bytes;
    FILE *text = open_memstream(&line, &bytes);
    if (!text)
        return;
    fprintf(text, "%s %s", kernel->program.arch->name, kernel->name);
    for (size_t i = 0; i < kernel->program.count; i++)
        if (kernel->notes[i].was_reached)
            fprintf(text, " %x", kernel->program.instructions[i].address);
    fputc('\n', text);
    FILE *file = fclose(text) == 0 ? fopen(path, "ae") : NULL;
    if (file) {
        /* One write keeps the line whole beside those of other processes. */
        setvbuf(file, NULL, _IONBF, 0);
        fwrite(line, 1, bytes, file);
        fclose(file);
    }
    free(line);
}

void lki_free_sim_module(sim_module *module)
{
    const char *coverage = getenv("LKI_SIM_COVERAGE");
    for (sim_kernel *kernel; (kernel = module->kernels); free(kernel)) {
        module->kernels = kernel->next;
        if (coverage && kernel->notes)
            append_coverage(coverage, kernel);
        lki_free_notes(kernel);
        lki_free_program(&kernel->program);
        free(kernel->name);
    }
    lki_free_code_object(&module->object);
    if (module->file >= 0)
        close(module->file);
    free(module);
}

void lki_retire_sim_module(lk_device *device, sim_module *module)
{
    emu_device *state = lki_emu_device(device);
    lki_forget_origins(device, module);
    lki_outlive_module(device, module);
    /* Another module may come to lie at the same addresses. */
    pthread_mutex_lock(&state->report_lock);
    lki_map_clear(&state->locations, true);
    pthread_mutex_unlock(&state->report_lock);
    lki_free_sim_module(module);
}

void lki_unload_sim_code(lk_device *device, const unsigned char *code)
{
    sim_device *state = device->state;
    lki_cpu_synchronize(device);
    pthread_mutex_lock(&state->lock);
    sim_module **link = &state->modules;
    while (*link && (*link)->object.file != code)
        link = &(*link)->next;
    sim_module *module = *link;
    if (module)
        *link = module->next;
    pthread_mutex_unlock(&state->lock);
    if (module)
        lki_retire_sim_module(device, module);
}

void lki_unload_sim_kernels(lk_device *device)
{
    sim_device *state = device->state;
    for (sim_module *module; (module = state->modules); lki_free_sim_module(module))
        state->modules = module->next;
}
