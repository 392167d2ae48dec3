#include "jit/load.h"

#include "compile/handle.h"
#include "jit/layouts.h"
#include "runtime/error.h"
#include "sim/load/metadata.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The library stays loaded, since the device remembers its addresses for reports. */
static lk_status find_host_handles(lk_module *module, const char *folder, const cache_entry *entry)
{
    const char *path =
        lki_add_word(&module->names, "%s/%016" PRIx64 ".so", folder, entry->checksum);
    TRY(lki_put_file(path, entry->image, entry->image_bytes));
    void *library = dlopen(path, RTLD_NOW | RTLD_NODELETE);
    for (size_t i = 0; library && i < module->compiled_count; i++) {
        lk_compiled_kernel *each = &module->compiled[i].shown;
        each->kernel = dlsym(library, lki_add_word(&module->names, "lk_kernel_%s", each->name));
    }
    if (!library)
        return FAIL(LK_ERROR_DRIVER, "%s", dlerror());
    dlclose(library);
    return LK_OK;
}

static void describe(lk_module *module, const compile_job *job, const char *listing,
                     compiled_kernel *kernel)
{
    size_t count = 0;
    listed_fact each;
    bool is_own = false;
    kernel->facts[count++] = (lki_fact){LKI_FACT_LOADED_BYTES, module->bytes};
    kernel->description.facts = kernel->facts;
    kernel->description.headers =
        lki_add_word(&module->names, "%s/lanekit/target/variant.h", job->headers);
    while (lki_next_fact(&listing, &each) &&
           count + 1 < sizeof kernel->facts / sizeof *kernel->facts)
        if (*each.kernel && (is_own = strcmp(each.kernel, kernel->shown.name) == 0))
            kernel->description.site =
                lki_add_word(&module->names, "%s:%d", job->source, each.value);
        else if (is_own)
            kernel->facts[count++] = (lki_fact){(uint64_t)each.key, (uint64_t)each.value};
    kernel->builds[0] = (lki_build){module->device->listing->arch->name, &kernel->description,
                                    .code = module->code};
    kernel->handle = (lk_kernel){kernel->shown.name, LKI_KERNEL_FORMAT, kernel->builds};
    kernel->shown.kernel = kernel->description.site ? &kernel->handle : NULL;
}

static lk_status count_spills(const lk_module *module, lk_compiled_kernel *kernel)
{
    kernel_metadata found = {0};
    lk_status status = lki_read_metadata(&module->object, kernel->name, &found);
    free(found.arguments);
    kernel->spilled_registers = (int)found.spilled_registers;
    kernel->scratch_bytes = found.private_bytes;
    return status;
}

static lk_status fill(lk_module *module, const compile_job *job, const char *folder,
                      const cache_entry *entry)
{
    TRY(lki_read_layouts(entry->texts[LAYOUTS_TEXT], module));
    if (job->images & HOST_IMAGES)
        TRY(find_host_handles(module, folder, entry));
    for (compiled_kernel *each = module->compiled; each < module->compiled + module->compiled_count;
         each++) {
        if (!(job->images & HOST_IMAGES))
            describe(module, job, entry->texts[FACTS_TEXT], each);
        if (module->names.has_failed)
            return NO_HOST_MEMORY("a kernel");
        if (!each->shown.kernel)
            return FAIL(LK_ERROR_UNSUPPORTED, "kernel %s is not compiled for %s", each->shown.name,
                        module->device->listing->name);
        if (lki_runs_amd_code(module->device))
            TRY(count_spills(module, &each->shown));
    }
    return LK_OK;
}

lk_status lki_load_entry(lk_device *device, const compile_job *job, const char *folder,
                         const cache_entry *entry, lk_module **module)
{
    lk_module *made;
    if (!strstr(entry->texts[LAYOUTS_TEXT], LAYOUT_HEADING))
        return INVALID("%.800s has no LK_KERNEL", job->source);
    TRY(lki_new_module(device, entry->image, job->images & HOST_IMAGES ? 0 : entry->image_bytes,
                       &made));
    lk_status status = fill(made, job, folder, entry);
    if (status == LK_OK)
        *module = made;
    else
        lk_module_free(made);
    return status;
}
