/* Kernels that are compiled or loaded while the program runs. */
#ifndef LANEKIT_MODULE_H
#define LANEKIT_MODULE_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

typedef struct lk_module lk_module;

/* Loads a bare ELF code object, from any compiler, on a hip: or sim: device. It copies the bytes,
 * so `code` need not outlive the call. */
LK_API lk_status lk_module_load(lk_device *device, const void *code, size_t bytes,
                                lk_module **module);

/* Describes a source file with LK_KERNELs in it. Initialise it with LK_SOURCE, so that later
 * releases can add members. */
typedef struct lk_source {
    size_t struct_size;
    const char *path;            /* the file's path, or NULL if `text` is given */
    const char *text;            /* the source itself */
    const char *const *defines;  /* a NULL-terminated list of "NAME" or "NAME=VALUE", or NULL */
    const char *const *includes; /* a NULL-terminated list of header folders, or NULL */
} lk_source;

#define LK_SOURCE {sizeof(lk_source), NULL, NULL, NULL, NULL}

/* Compiles the source for this device with clang 22, or takes the result from the cache on disk.
 * For an emu: device, the program must link the shared library. If `messages` is given, it receives
 * the compiler's errors and warnings, which the caller frees, or NULL if there were none. */
LK_API lk_status lk_module_compile(lk_device *device, const lk_source *source, lk_module **module,
                                   char **messages);

/* Describes a compiled kernel. The module owns this struct and lk_argument, and the library may add
 * members at their ends. */
typedef struct lk_compiled_kernel {
    const char *name;
    const lk_kernel *kernel;
    size_t argument_bytes;
    int spilled_registers; /* vector registers, in an AMD code object */
    size_t scratch_bytes;  /* per lane, in an AMD code object */
} lk_compiled_kernel;

/* Describes one member of a kernel's argument struct. A nested struct appears as its own
 * members. */
typedef struct lk_argument {
    const char *name; /* as in "rows", or "shape.rows" */
    size_t offset;
    size_t count; /* an array's length, or else 1 */
    /* This is the size of all `count` elements or, if the type is LK_TYPE_OTHER, the distance to
     * the next member. */
    size_t bytes;
    /* This is the member's type, or the type that it points to. A bool is LK_U8, and an enum is
     * LK_I32. */
    lk_type type;
    bool is_pointer;
    bool is_read_only; /* it points to const */
} lk_argument;

/* Returns one kernel of a compiled module, in the order of the source, or NULL past the last. */
LK_API const lk_compiled_kernel *lk_compiled_kernel_at(const lk_module *module, int index);
/* Returns one argument of the kernel with that index, or NULL past the last. */
LK_API const lk_argument *lk_argument_at(const lk_module *module, int kernel, int index);

/* Finds a kernel by name, for lk_launch on the module's device. The kernel lives as long as the
 * module. `threads` is the block size, and zero means the largest that it was compiled for. A
 * kernel from lk_module_compile takes only its own size. */
LK_API lk_status lk_module_kernel(lk_module *module, const char *name, int threads,
                                  const lk_kernel **kernel);
/* Waits for the device, and frees the module. Call it before the device is closed. */
LK_API void lk_module_free(lk_module *module);

LKI_END_C

#endif
