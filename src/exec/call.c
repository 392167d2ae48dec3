#include "exec/call.h"

#include "exec/model.h"
#include "exec/settings.h"

#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

exec_state the;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static int depth;
static _Thread_local hip_error last_error;
static lki_map handles;
static char findings_path[64];

static int find_needed_version(struct dl_phdr_info *image, size_t size, void *context)
{
    static const char stem[] = "libamdhip64.so.";
    (void)size, (void)context;
    const ElfW(Dyn) *first = NULL;
    for (int i = 0; i < image->dlpi_phnum; i++)
        if (image->dlpi_phdr[i].p_type == PT_DYNAMIC)
            first = (const ElfW(Dyn) *)(image->dlpi_addr + image->dlpi_phdr[i].p_vaddr);
    uintptr_t names = 0;
    for (const ElfW(Dyn) *entry = first; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB) /* The loader relocates it only in a writable table. */
            names =
                entry->d_un.d_ptr + (entry->d_un.d_ptr < image->dlpi_addr ? image->dlpi_addr : 0);
    for (const ElfW(Dyn) *entry = first; names && entry->d_tag != DT_NULL; entry++) {
        const char *name = (const char *)names + entry->d_un.d_val;
        if (entry->d_tag == DT_NEEDED && strncmp(name, stem, strlen(stem)) == 0)
            return name[strlen(stem)] - '0';
    }
    return 0;
}

static void count_finding(void)
{
    int file = open(findings_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    /* A finding that cannot be counted must not end in success. */
    if (file < 0 || write(file, "!", 1) != 1)
        _exit(1);
    close(file);
}

static hip_error open_device(void)
{
    enum { NEWEST_VERSION = 7 };
    const char *name = getenv(EXEC_DEVICE_VARIABLE), *findings = getenv(EXEC_FINDINGS_VARIABLE);
    if (lk_device_open(name ? name : EXEC_DEFAULT_DEVICE, &the.device) != LK_OK)
        return explain(hipErrorNoDevice, "%s", lk_last_error());
    the.arch = the.device->listing->arch;
    the.checks = findings != NULL;
    lk_emulator_check(the.device, the.checks);
    if (findings) {
        snprintf(findings_path, sizeof findings_path, "%s", findings);
        lki_emu_device(the.device)->on_finding = count_finding;
    }
    int needed = dl_iterate_phdr(find_needed_version, NULL);
    the.major_version = needed ? needed : NEWEST_VERSION;
    return error_of(start_model(the.device));
}

hip_error enter_quietly(void)
{
    pthread_mutex_lock(&lock);
    depth++;
    return hipSuccess;
}

hip_error enter(const char *call)
{
    enter_quietly();
    if (depth == 1)
        the.call = call;
    if (!the.device)
        PASS(open_device());
    /* Before HIP 7, a call that succeeds also replaces the last error. */
    if (the.major_version < 7)
        last_error = hipSuccess;
    return hipSuccess;
}

void leave(const hip_error *entered)
{
    (void)entered;
    depth--;
    pthread_mutex_unlock(&lock);
}

hip_error fail(hip_error error)
{
    return last_error = error;
}

hip_error explain(hip_error error, const char *format, ...)
{
    char cause[LKI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fprintf(stderr, "lanekit exec: %s: %s\n", the.call, cause);
    return fail(error);
}

hip_error error_of(lk_status status)
{
    return status == LK_OK || status == LK_ERROR_KERNEL ? hipSuccess
           : status == LK_ERROR_OUT_OF_MEMORY           ? fail(hipErrorOutOfMemory)
           : status == LK_ERROR_UNSUPPORTED ? explain(hipErrorNotSupported, "%s", lk_last_error())
                                            : explain(hipErrorInvalidValue, "%s", lk_last_error());
}

void *new_handle(handle_kind kind, size_t bytes)
{
    void *handle = calloc(1, bytes),
         **slot = handle ? lki_map_slot(&handles, (uintptr_t)handle) : NULL;
    if (!slot) {
        free(handle);
        return NULL;
    }
    *slot = (void *)(uintptr_t)kind;
    return handle;
}

bool is_handle(handle_kind kind, const void *handle)
{
    return handle && (uintptr_t)lki_map_get(&handles, (uintptr_t)handle) == kind;
}

void free_handle(void *handle)
{
    void **slot = lki_map_slot(&handles, (uintptr_t)handle);
    if (slot)
        *slot = NULL;
    free(handle);
}

HIP_API hipPeekAtLastError(void)
{
    return last_error;
}

HIP_API hipGetLastError(void)
{
    hip_error error = last_error;
    last_error = hipSuccess;
    return error;
}

HIP_API hipExtGetLastError(void)
{
    return hipGetLastError();
}

#define ERROR_NAME(name, number) \
    case number: return "hipError" #name;

EXPORTED const char *hipGetErrorName(hip_error error)
{
    switch ((int)error) {
        HIP_ERRORS(ERROR_NAME)
    case hipSuccess: return "hipSuccess";
    default: return "hipErrorUnknown";
    }
}

EXPORTED const char *hipGetErrorString(hip_error error)
{
    return error == hipSuccess ? "no error" : hipGetErrorName(error);
}

HIP_API hipDrvGetErrorName(hip_error error, const char **name)
{
    VALID(name);
    *name = hipGetErrorName(error);
    return hipSuccess;
}

HIP_API hipDrvGetErrorString(hip_error error, const char **text)
{
    VALID(text);
    *text = hipGetErrorString(error);
    return hipSuccess;
}
