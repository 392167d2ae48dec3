/* The .npy files that prepare.py writes. Any failure ends the program with a message. */
#ifndef ARRAY_H
#define ARRAY_H

#include <lanekit/lanekit.h>

enum { ANY = -1 };

/* A vector is one row. */
typedef struct array {
    int64_t rows, columns;
    size_t bytes;
    void *data;
} array;

/* Reads FOLDER/NAME.npy, of f32, f16, i64 or u8. `rows` and `columns` are its shape, or ANY. */
array read_array(const char *folder, const char *name, lk_type type, int64_t rows, int64_t columns);

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
void check(lk_status status);

#endif
