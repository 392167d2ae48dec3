/* A module's parts, for lk_module_compile to fill in. */
#ifndef RUNTIME_MODULE_H
#define RUNTIME_MODULE_H

#include "compile/words.h"
#include "runtime/backend.h"
#include "sim/load/code_object.h"

#include <lanekit/module.h>

typedef struct compiled_kernel {
    lk_compiled_kernel shown;
    lk_argument *arguments;
    size_t argument_count, argument_capacity;
    /* On the emulator these stay empty, since its library has the handles. */
    lk_kernel handle;
    lki_build builds[2];
    lki_description description;
    lki_fact facts[2 * LKI_FACT_COUNT];
} compiled_kernel;

struct lk_module {
    lk_device *device;
    code_object object; /* if the device runs AMD's code */
    compiled_kernel *compiled;
    size_t compiled_count, compiled_capacity;
    words names;                   /* holds their strings */
    pthread_mutex_t lock;          /* guards the next */
    struct module_kernel *kernels; /* of a loaded code object, as they are asked for */
    size_t bytes;
    _Alignas(16) unsigned char code[];
};

static inline bool lki_runs_amd_code(const lk_device *device)
{
    return device->backend->image == LKI_CODE_OBJECT && lki_is_amd(device->listing->arch);
}

lk_status lki_new_module(lk_device *device, const void *code, size_t bytes, lk_module **module);

#endif
