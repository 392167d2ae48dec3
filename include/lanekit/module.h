/* Kernels that are compiled or loaded while the program runs. */
#ifndef LANEKIT_MODULE_H
#define LANEKIT_MODULE_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

typedef struct lk_module lk_module;

/* Loads a bare ELF code object, from any compiler, on a hip: or sim: device. It copies the bytes.
 */
LK_API lk_status lk_module_load(lk_device *device, const void *code, size_t bytes,
                                lk_module **module);

/* A file of LK_KERNELs. Start from LK_SOURCE, which lets the struct grow. */
typedef struct lk_source {
    size_t struct_size;
    const char *path;            /* of the file; or NULL, and */
    const char *text;            /* the source itself */
    const char *const *defines;  /* "NAME" or "NAME=VALUE", up to a NULL; or NULL */
    const char *const *includes; /* folders of headers, likewise */
} lk_source;

#define LK_SOURCE {sizeof(lk_source), NULL, NULL, NULL, NULL}

/* Compiles for this device with clang 22, or takes the result from the cache on disk. For an emu:
 * device, the program must link the shared library. Unless `messages` is NULL, it gets all that
 * the compiler said, errors or warnings, for the caller to free; or NULL if there was nothing. */
LK_API lk_status lk_module_compile(lk_device *device, const lk_source *source, lk_module **module,
                                   char **messages);

/* The module owns each of these two, and the library may add members at their ends. */
typedef struct lk_compiled_kernel {
    const char *name;
    const lk_kernel *kernel;
    size_t argument_bytes;
    int spilled_registers; /* vector registers, in an AMD code object */
    size_t scratch_bytes;  /* of a lane, likewise */
} lk_compiled_kernel;

/* A member of a kernel's struct of arguments. One that is a struct gives its own members instead.
 */
typedef struct lk_argument {
    const char *name; /* as in "rows", or "shape.rows" */
    size_t offset;
    size_t count; /* of an array; else 1 */
    size_t bytes; /* of all those, or up to the next member if the type is LK_TYPE_OTHER */
    lk_type type; /* its own, or that which it points to. A bool is LK_U8, and an enum LK_I32 */
    bool is_pointer;
    bool is_read_only; /* it points to const */
} lk_argument;

/* A compiled module's kernels in the order of the source, and each one's arguments. Then NULL. */
LK_API const lk_compiled_kernel *lk_compiled_kernel_at(const lk_module *module, int index);
LK_API const lk_argument *lk_argument_at(const lk_module *module, int kernel, int index);

/* Gives a kernel for lk_launch on the module's device, which lives as long as the module. Zero
 * threads mean the most that it was compiled for.
 */
LK_API lk_status lk_module_kernel(lk_module *module, const char *name, int threads,
                                  const lk_kernel **kernel);
/* Waits for the device. Free a module before its device is closed. */
LK_API void lk_module_free(lk_module *module);

LKI_END_C

#endif
