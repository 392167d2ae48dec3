#include "runtime/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The text is on the heap, since the emulator puts this library's thread-local variables in a
 * reserve that all the libraries that a process opens must share, of under 2 KiB. */
static pthread_key_t buffer_key;
static bool has_key;
static _Thread_local bool has_failed;

static void create_key(void)
{
    has_key = pthread_key_create(&buffer_key, free) == 0;
}

static char *own_buffer(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    return has_key ? pthread_getspecific(buffer_key) : NULL;
}

void lki_set_error(const char *format, ...)
{
    char text[LKI_MESSAGE_BYTES]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    has_failed = true;
    if (!own_buffer() && has_key) {
        char *created = malloc(sizeof text);
        if (pthread_setspecific(buffer_key, created) != 0)
            free(created);
    }
    if (own_buffer())
        memcpy(own_buffer(), text, strlen(text) + 1);
}

const char *lk_last_error(void)
{
    return !has_failed ? "" : own_buffer() ? own_buffer() : "out of host memory";
}

const char *lk_status_name(lk_status status)
{
    switch (status) {
    case LK_OK: return "ok";
    case LK_ERROR_INVALID_ARGUMENT: return "invalid argument";
    case LK_ERROR_NO_DEVICE: return "no such device";
    case LK_ERROR_OUT_OF_MEMORY: return "out of memory";
    case LK_ERROR_UNSUPPORTED: return "unsupported";
    case LK_ERROR_DRIVER: return "driver error";
    case LK_ERROR_KERNEL: return "kernel error";
    }
    return "unknown";
}
