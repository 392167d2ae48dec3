/* What the harnesses share. NAME_fuzz.c starts from NAME.seed, with the words of NAME.dict. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, in every kind of build. */
#define HOLDS(condition) ((condition) ? (void)0 : __builtin_trap())

/* Up to the first NUL, in memory of just its size. The caller frees it. */
static inline char *as_text(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    HOLDS(text);
    return text;
}

/* The path of a file that holds the bytes, until the next call. */
static inline const char *as_file(const uint8_t *data, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    HOLDS(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    return path;
}

#endif
