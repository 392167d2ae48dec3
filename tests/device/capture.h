/* Catches what goes to standard output or standard error. */
#ifndef TESTS_CAPTURE_H
#define TESTS_CAPTURE_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct capture {
    int descriptor, original, file;
} capture;

static inline capture begin_capturing(int descriptor)
{
    fflush(NULL);
    capture begun = {descriptor, dup(descriptor), memfd_create("captured", 0)};
    if (begun.original < 0 || begun.file < 0 || dup2(begun.file, descriptor) < 0)
        abort();
    return begun;
}

static inline void end_capturing(capture begun, char *text, size_t capacity)
{
    fflush(NULL);
    ssize_t length = pread(begun.file, text, capacity - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    dup2(begun.original, begun.descriptor);
    close(begun.original);
    close(begun.file);
}

#endif
