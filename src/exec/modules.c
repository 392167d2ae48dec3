#include "exec/modules.h"

#include "exec/bundle.h"
#include "exec/memory.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The program may free its image, so the module keeps a copy. */
static hip_error load_code(found_code found, hip_module *module)
{
    if (lki_load_sim_module(found.start, found.limit, the.arch, &module->code) != LK_OK)
        return explain(hipErrorInvalidImage, "%s", lk_last_error());
    code_object *object = &module->code->object;
    unsigned char *copy = malloc(object->file_bytes);
    module->variables = (lki_allocation){.address = object->image, .bytes = object->image_bytes};
    hip_error error =
        copy ? adopt_memory(&module->variables, VARIABLES, 0) : fail(hipErrorOutOfMemory);
    if (error || !copy) {
        free(copy);
        lki_free_sim_module(module->code);
        return error;
    }
    object->file = memcpy(copy, object->file, object->file_bytes);
    return hipSuccess;
}

hip_error load_module(const void *image, size_t limit, hip_module **module)
{
    VALID(image && module);
    hip_module *loaded = new_handle(MODULE, sizeof *loaded);
    DEMAND(loaded, hipErrorOutOfMemory);
    found_code found;
    hip_error error = find_code(image, limit, &found);
    error = error ? error : load_code(found, loaded);
    free(found.unpacked);
    if (error)
        free_handle(loaded);
    else
        *module = loaded;
    return error;
}

HIP_API hipModuleLoadData(hip_module **module, const void *image)
{
    ENTER();
    return load_module(image, NO_LIMIT, module);
}

HIP_API hipModuleLoadFatBinary(hip_module **module, const void *image)
    __attribute__((alias("hipModuleLoadData")));

/* ROCm ignores the options too. */
HIP_API hipModuleLoadDataEx(hip_module **module, const void *image, unsigned count,
                            const int *options, void **values)
{
    (void)count, (void)options, (void)values;
    return hipModuleLoadData(module, image);
}

HIP_API hipModuleLoad(hip_module **module, const char *path)
{
    ENTER();
    VALID(path);
    struct stat facts = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    DEMAND(file >= 0, hipErrorFileNotFound);
    void *image = fstat(file, &facts)
                      ? MAP_FAILED
                      : mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    DEMAND(image != MAP_FAILED, hipErrorInvalidImage);
    hip_error error = load_module(image, (size_t)facts.st_size, module);
    munmap(image, (size_t)facts.st_size);
    return error;
}

static void free_function(hip_function *function)
{
    free(function->symbol);
    free(function->metadata.arguments);
    free_handle(function);
}

HIP_API hipModuleUnload(hip_module *module)
{
    ENTER();
    DEMAND(is_handle(MODULE, module), hipErrorNotFound);
    disown_memory(&module->variables);
    void *copy = (void *)module->code->object.file;
    lki_retire_sim_module(the.device, module->code);
    for (hip_function *function; (function = module->functions); free_function(function))
        module->functions = function->next;
    free(copy);
    free_handle(module);
    return hipSuccess;
}

/* Leaves the qualified name alone: a template's arguments can run to thousands of characters. */
static void drop_types(char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    char *kept = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (strncmp(at, anonymous, strlen(anonymous)) == 0)
            at += strlen(anonymous) - 1;
        else if (strchr("<(", *at))
            depth++;
        else if (strchr(">)", *at))
            depth--;
        else if (depth == 0 && *at == ' ' && kept - name == 4 && strncmp(name, "void", 4) == 0)
            kept = name;
        else if (depth == 0)
            *kept++ = *at;
    }
    *kept = '\0';
}

/* Names are kept for good, once each. A program that has mangled ones has C++'s library too. */
static const char *name_for_reports(const char *symbol)
{
    static lki_map names;
    void **slot = lki_map_slot(&names, lki_hash_text(symbol) | 1);
    if (!slot || *slot)
        return slot ? *slot : NULL;
    char *(*demangle)(const char *, char *, size_t *, int *) =
        dlsym(RTLD_DEFAULT, "__cxa_demangle");
    char *name =
        demangle && strncmp(symbol, "_Z", 2) == 0 ? demangle(symbol, NULL, NULL, NULL) : NULL;
    if (name)
        drop_types(name);
    return *slot = name ? name : strdup(symbol);
}

static hip_error describe_function(hip_function *function, const char *name)
{
    DEMAND((function->symbol = strdup(name)) && (function->shown.name = name_for_reports(name)),
           hipErrorOutOfMemory);
    return error_of(lki_read_metadata(&function->module->code->object, name, &function->metadata));
}

HIP_API hipModuleGetFunction(hip_function **function, hip_module *module, const char *name)
{
    ENTER();
    VALID(function && name && *name);
    DEMAND(is_handle(MODULE, module), hipErrorInvalidHandle);
    for (*function = module->functions; *function; *function = (*function)->next)
        if (strcmp((*function)->symbol, name) == 0)
            return hipSuccess;
    DEMAND(lki_find_symbol(&module->code->object, name, ".kd", &(Elf64_Sym){0}), hipErrorNotFound);
    hip_function *found = new_handle(FUNCTION, sizeof *found);
    DEMAND(found, hipErrorOutOfMemory);
    *found = (hip_function){.next = module->functions, .module = module};
    hip_error error = describe_function(found, name);
    if (error)
        free_function(found);
    else
        *function = module->functions = found;
    return error;
}

HIP_API hipModuleGetGlobal(char **address, size_t *bytes, hip_module *module, const char *name)
{
    ENTER();
    VALID(name && *name);
    DEMAND(is_handle(MODULE, module), hipErrorInvalidHandle);
    Elf64_Sym symbol;
    DEMAND(lki_find_symbol(&module->code->object, name, "", &symbol) &&
               ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT,
           hipErrorNotFound);
    if (address)
        *address = module->code->object.image + symbol.st_value;
    if (bytes)
        *bytes = symbol.st_size;
    return hipSuccess;
}

EXPORTED const char *hipKernelNameRef(const hip_function *function)
{
    LOCK();
    return is_handle(FUNCTION, function) ? function->symbol : NULL;
}
