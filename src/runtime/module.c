/* A loaded kernel gets a handle like that of one which was built in, so every back end launches it
 * in the same way. */
#include "runtime/module.h"

#include "runtime/error.h"
#include "sim/load/metadata.h"

#include <lanekit/limits.h>

#include <stdlib.h>
#include <string.h>

typedef struct module_kernel {
    struct module_kernel *next;
    lk_kernel handle;
    lki_build builds[2];
    lki_description description;
    lki_fact facts[5];
    int threads;
    char name[];
} module_kernel;

lk_status lki_new_module(lk_device *device, const void *code, size_t bytes, lk_module **module)
{
    const lki_arch *arch = device->listing->arch;
    lk_module *made = malloc(sizeof *made + bytes);
    if (!made)
        return NO_HOST_MEMORY("a code object");
    *made = (lk_module){.device = device, .lock = PTHREAD_MUTEX_INITIALIZER, .bytes = bytes};
    memcpy(made->code, code, bytes);
    lk_status status = lki_runs_amd_code(device)
                           ? lki_load_code_object(made->code, bytes, arch, &made->object)
                           : LK_OK;
    if (status != LK_OK) {
        free(made);
        return status;
    }
    *module = made;
    return LK_OK;
}

lk_status lk_module_load(lk_device *device, const void *code, size_t bytes, lk_module **module)
{
    enum { MOST_BYTES = 1 << 30 };
    REQUIRE(device);
    REQUIRE(code);
    REQUIRE(module);
    if (!lki_runs_amd_code(device))
        return FAIL(LK_ERROR_UNSUPPORTED, "%s cannot run a code object: use a hip: or sim: device",
                    device->listing->name);
    if (bytes > MOST_BYTES)
        return INVALID("a code object of %zu bytes is over the limit of 1 GiB", bytes);
    return lki_new_module(device, code, bytes, module);
}

const lk_compiled_kernel *lk_compiled_kernel_at(const lk_module *module, int index)
{
    return module && (size_t)index < module->compiled_count ? &module->compiled[index].shown : NULL;
}

const lk_argument *lk_argument_at(const lk_module *module, int kernel, int index)
{
    if (!lk_compiled_kernel_at(module, kernel))
        return NULL;
    const compiled_kernel *owner = &module->compiled[kernel];
    return (size_t)index < owner->argument_count ? &owner->arguments[index] : NULL;
}

static lk_status find_compiled(const lk_module *module, const char *name, int threads,
                               const lk_kernel **kernel)
{
    const lk_compiled_kernel *each;
    for (int i = 0, own; (each = lk_compiled_kernel_at(module, i)); i++)
        if (strcmp(each->name, name) == 0) {
            TRY(lk_kernel_sizes(each->kernel, module->device, &own, NULL));
            if (threads && threads != own)
                return INVALID("kernel %s takes blocks of %d threads, not %d", name, own, threads);
            *kernel = each->kernel;
            return LK_OK;
        }
    return INVALID("the module has no kernel %.200s", name);
}

/* In code object version 4, an LK_KERNEL takes the grid after its struct, and lk_launch adds that.
 * Metadata cannot tell it from another kernel with the same two arguments, so either size will do.
 */
static uint64_t bytes_without_grid(const lk_module *module, const kernel_metadata *found)
{
    enum { VERSION_4 = 2, GRID_BYTES = 16 };
    const kernel_argument *all = found->arguments;
    size_t count = found->argument_count;
    return module->code[EI_ABIVERSION] == VERSION_4 && count >= 2 && !*all[1].hidden &&
                   all[1].bytes == GRID_BYTES && (count == 2 || *all[2].hidden)
               ? all[0].bytes
               : 0;
}

/* The runtime fills in the hidden arguments, which follow the kernel's own. */
static lk_status read_sizes(const lk_module *module, const char *name, int *threads,
                            uint64_t *argument_bytes, uint64_t *without_grid)
{
    kernel_metadata found = {0};
    lk_status status = lki_read_metadata(&module->object, name, &found);
    *argument_bytes = 0;
    for (size_t i = 0; status == LK_OK && i < found.argument_count; i++) {
        uint64_t end = (uint64_t)found.arguments[i].offset + found.arguments[i].bytes;
        if (!*found.arguments[i].hidden && end > *argument_bytes)
            *argument_bytes = end;
    }
    *without_grid = bytes_without_grid(module, &found);
    free(found.arguments);
    TRY(status);
    int most =
        found.most_threads < LK_MAX_BLOCK_THREADS ? (int)found.most_threads : LK_MAX_BLOCK_THREADS;
    *threads = *threads ? *threads : most;
    return *threads < 1 || *threads > most
               ? INVALID("kernel %s takes blocks of 1 to %d threads, not %d", name, most, *threads)
               : LK_OK;
}

static lk_status find_or_add(lk_module *module, const char *name, int threads,
                             const lk_kernel **kernel)
{
    uint64_t argument_bytes, without_grid;
    TRY(read_sizes(module, name, &threads, &argument_bytes, &without_grid));
    module_kernel *made = module->kernels;
    while (made && (made->threads != threads || strcmp(made->name, name) != 0))
        made = made->next;
    if (!made) {
        if (!(made = malloc(sizeof *made + strlen(name) + 1)))
            return NO_HOST_MEMORY("a kernel");
        *made = (module_kernel){.next = module->kernels,
                                .handle = {made->name, LKI_KERNEL_FORMAT, made->builds},
                                .builds = {{module->device->listing->arch->name, &made->description,
                                            .code = module->code}},
                                .description = {.facts = made->facts, .site = made->name},
                                .facts = {{LKI_FACT_THREADS, (uint64_t)threads},
                                          {LKI_FACT_ARGUMENT_BYTES, argument_bytes},
                                          {LKI_FACT_BYTES_WITHOUT_GRID, without_grid},
                                          {LKI_FACT_LOADED_BYTES, module->bytes}},
                                .threads = threads};
        memcpy(made->name, name, strlen(name) + 1);
        module->kernels = made;
    }
    *kernel = &made->handle;
    return LK_OK;
}

lk_status lk_module_kernel(lk_module *module, const char *name, int threads,
                           const lk_kernel **kernel)
{
    REQUIRE(module);
    REQUIRE(name);
    REQUIRE(kernel);
    if (module->compiled_count)
        return find_compiled(module, name, threads, kernel);
    pthread_mutex_lock(&module->lock);
    lk_status status = find_or_add(module, name, threads, kernel);
    pthread_mutex_unlock(&module->lock);
    return status;
}

void lk_module_free(lk_module *module)
{
    if (!module)
        return;
    if (module->device->backend->image == LKI_CODE_OBJECT)
        module->device->backend->unload(module->device, module->code);
    for (module_kernel *each; (each = module->kernels); free(each))
        module->kernels = each->next;
    for (size_t i = 0; i < module->compiled_count; i++)
        free(module->compiled[i].arguments);
    free(module->compiled);
    lki_free_words(&module->names);
    if (lki_runs_amd_code(module->device))
        lki_free_code_object(&module->object);
    pthread_mutex_destroy(&module->lock);
    free(module);
}
