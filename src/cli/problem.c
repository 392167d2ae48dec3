#include "cli/problem.h"

#include <stdarg.h>
#include <stdio.h>

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("lanekit: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

outcome outcome_of(lk_status status)
{
    if (status == LK_OK)
        return DONE;
    complain("%s", lk_last_error());
    return status == LK_ERROR_KERNEL || status == LK_ERROR_DRIVER ? WRONG : REFUSED;
}
