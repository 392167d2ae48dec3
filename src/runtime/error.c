#include "runtime/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[LKI_MESSAGE_BYTES];

void lki_set_error(const char *format, ...)
{
    char text[sizeof message]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

const char *lk_last_error(void)
{
    return message;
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
