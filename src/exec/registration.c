/* The calls that compilers put in a program's constructors. A fat binary is loaded when something
 * in it is first used. */
#include "exec/bundle.h"
#include "exec/memory.h"
#include "exec/modules.h"

#include <stdlib.h>

typedef struct wrapper {
    uint32_t magic, version;
    const void *image;
} wrapper;

typedef struct registered {
    struct registered *next;
    struct fat_binary *binary;
    const void *key;
    const char *name;
    hip_function *function;
    char *managed; /* the memory of a managed variable */
    size_t bytes;
    bool is_function;
} registered;

typedef struct fat_binary {
    const void *image;
    hip_module *module;
    hip_error refusal; /* so that its cause is printed once */
    registered *entries;
} fat_binary;

static lki_map by_host_address;

/* A managed variable's symbol is a pointer to it. */
static hip_error point_at_managed_variables(const fat_binary *binary)
{
    for (const registered *entry = binary->entries; entry; entry = entry->next) {
        char *pointer;
        size_t bytes;
        if (!entry->managed)
            continue;
        PASS(hipModuleGetGlobal(&pointer, &bytes, binary->module, entry->name));
        DEMAND(bytes == sizeof entry->managed, hipErrorInvalidSymbol);
        memcpy(pointer, (const void *)&entry->managed, bytes);
    }
    return hipSuccess;
}

static hip_error load(fat_binary *binary)
{
    if (!binary->module && !binary->refusal) {
        binary->refusal = load_module(binary->image, NO_LIMIT, &binary->module);
        if (!binary->refusal)
            binary->refusal = point_at_managed_variables(binary);
    }
    DEMAND(!binary->refusal, binary->refusal);
    return hipSuccess;
}

hip_error find_registered_function(const void *stub, hip_function **function)
{
    registered *entry = stub ? lki_map_get(&by_host_address, (uintptr_t)stub) : NULL;
    DEMAND(entry && entry->is_function, hipErrorInvalidDeviceFunction);
    PASS(load(entry->binary));
    if (!entry->function)
        DEMAND(!hipModuleGetFunction(&entry->function, entry->binary->module, entry->name),
               hipErrorInvalidDeviceFunction);
    *function = entry->function;
    return hipSuccess;
}

hip_error find_registered_variable(const void *shadow, char **address, size_t *bytes)
{
    const registered *entry = shadow ? lki_map_get(&by_host_address, (uintptr_t)shadow) : NULL;
    DEMAND(entry && !entry->is_function, hipErrorInvalidSymbol);
    *address = entry->managed;
    *bytes = entry->bytes;
    if (entry->managed)
        return hipSuccess;
    PASS(load(entry->binary));
    DEMAND(!hipModuleGetGlobal(address, bytes, entry->binary->module, entry->name),
           hipErrorInvalidSymbol);
    return hipSuccess;
}

/* These calls cannot fail. What there is no memory for is refused when it is used. */
static void add_entry(registered fields)
{
    LOCK();
    registered *entry = fields.binary ? malloc(sizeof *entry) : NULL;
    void **slot = entry ? lki_map_slot(&by_host_address, (uintptr_t)fields.key) : NULL;
    if (!slot) {
        free(entry);
        return;
    }
    *entry = fields;
    entry->next = fields.binary->entries;
    fields.binary->entries = entry;
    /* Each file that uses an inline or template kernel registers it, and the first counts. */
    *slot = *slot ? *slot : entry;
}

static hip_error add_managed_variable(fat_binary *binary, void **pointer, const void *initial,
                                      const char *name, size_t bytes, size_t alignment)
{
    ENTER();
    PASS(allocate(pointer, bytes, alignment > 256 ? alignment : 256, MANAGED, IS_MANAGED_VARIABLE));
    if (*pointer)
        add_entry((registered){.binary = binary,
                               .key = *pointer,
                               .name = name,
                               .managed = memcpy(*pointer, initial, bytes),
                               .bytes = bytes});
    return hipSuccess;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
EXPORTED fat_binary *__hipRegisterFatBinary(const wrapper *wrapped)
{
    fat_binary *binary = calloc(1, sizeof *binary);
    if (binary)
        binary->image = wrapped->image;
    return binary;
}

EXPORTED void __hipUnregisterFatBinary(fat_binary *binary)
{
    LOCK();
    if (!binary)
        return;
    for (registered *entry; (entry = binary->entries); free(entry)) {
        binary->entries = entry->next;
        void **slot = lki_map_slot(&by_host_address, (uintptr_t)entry->key);
        if (slot && *slot == entry)
            *slot = NULL;
    }
    if (binary->module)
        hipModuleUnload(binary->module);
    free(binary);
}

/* The compiler passes more arguments to these, which ROCm does not use either. */
EXPORTED void __hipRegisterFunction(fat_binary *binary, const void *stub, const char *symbol)
{
    add_entry((registered){.binary = binary, .key = stub, .name = symbol, .is_function = true});
}

EXPORTED void __hipRegisterVar(fat_binary *binary, const void *shadow, const char *symbol)
{
    add_entry((registered){.binary = binary, .key = shadow, .name = symbol});
}

EXPORTED void __hipRegisterManagedVar(fat_binary *binary, void **pointer, const void *initial,
                                      const char *symbol, size_t bytes, unsigned alignment)
{
    add_managed_variable(binary, pointer, initial, symbol, bytes, alignment);
}

/* A program that has textures can start. The calls that would bind them are missing. */
EXPORTED void __hipRegisterTexture(fat_binary *binary, const void *shadow, const char *symbol)
    __attribute__((alias("__hipRegisterVar")));
EXPORTED void __hipRegisterSurface(fat_binary *binary, const void *shadow, const char *symbol)
    __attribute__((alias("__hipRegisterVar")));
/* NOLINTEND(bugprone-reserved-identifier) */

HIP_API hipGetSymbolAddress(char **address, const void *shadow)
{
    ENTER();
    VALID(address);
    return find_registered_variable(shadow, address, &(size_t){0});
}

HIP_API hipGetSymbolSize(size_t *bytes, const void *shadow)
{
    ENTER();
    VALID(bytes);
    return find_registered_variable(shadow, &(char *){NULL}, bytes);
}

HIP_API hipGetFuncBySymbol(hip_function **function, const void *stub)
{
    ENTER();
    VALID(function);
    return find_registered_function(stub, function);
}

EXPORTED const char *hipKernelNameRefByPtr(const void *stub)
{
    LOCK();
    const registered *entry = stub ? lki_map_get(&by_host_address, (uintptr_t)stub) : NULL;
    return entry && entry->is_function ? entry->name : NULL;
}
