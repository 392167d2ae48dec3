/* Loaded code objects, and their kernels and variables. */
#ifndef EXEC_MODULES_H
#define EXEC_MODULES_H

#include "exec/call.h"
#include "sim/kernels.h"
#include "sim/load/metadata.h"

struct hip_function {
    hip_function *next;
    hip_module *module;
    char *symbol;
    kernel_metadata metadata;
    lk_kernel shown;     /* has only the name for reports */
    sim_kernel *decoded; /* at its first launch */
};

struct hip_module {
    sim_module *code;
    lki_allocation variables;
    hip_function *functions;
};

/* modules.c */
hip_error load_module(const void *image, size_t limit, hip_module **module);
HIP_API hipModuleUnload(hip_module *module);
HIP_API hipModuleGetFunction(hip_function **function, hip_module *module, const char *name);
HIP_API hipModuleGetGlobal(char **address, size_t *bytes, hip_module *module, const char *name);

/* registration.c. These take the address that stands for it in the host's code. */
hip_error find_registered_function(const void *stub, hip_function **function);
hip_error find_registered_variable(const void *shadow, char **address, size_t *bytes);

#endif
