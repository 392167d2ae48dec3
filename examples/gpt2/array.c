#include "array.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs("gpt2: ", stderr);
    vfprintf(stderr, format, values);
    fputs("\n", stderr);
    va_end(values);
    exit(2);
}

void check(lk_status status)
{
    if (status != LK_OK)
        fail("%s", lk_last_error());
}

/* Only the one line that NumPy writes for such an array. */
static array read_header(FILE *file, const char *path, lk_type type)
{
    const char *code = type == LK_F32   ? "<f4"
                       : type == LK_F16 ? "<f2"
                       : type == LK_I64 ? "<i8"
                                        : "|u1";
    char magic[10], line[256], start[64], *end;
    int length =
        snprintf(start, sizeof start, "{'descr': '%s', 'fortran_order': False, 'shape': (", code);
    if (fread(magic, sizeof magic, 1, file) != 1 || memcmp(magic, "\x93NUMPY\x01", 7) != 0 ||
        !fgets(line, sizeof line, file) || strncmp(line, start, (size_t)length) != 0)
        fail("%s is not an array of %s from prepare.py", path, lk_type_name(type));
    array found = {1, strtoll(line + length, &end, 10), 0, NULL};
    if (strncmp(end, ", ", 2) == 0) {
        found.rows = found.columns;
        found.columns = strtoll(end + 2, &end, 10);
    }
    if (end[*end == ','] != ')' || found.rows < 1 || found.columns < 1 || found.rows > 1 << 24 ||
        found.columns > 1 << 24)
        fail("%s is not a vector or a matrix with sides of 1 to 2^24", path);
    found.bytes = (size_t)(found.rows * found.columns) * lk_type_bytes(type);
    return found;
}

array read_array(const char *folder, const char *name, lk_type type, int64_t rows, int64_t columns)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.npy", folder, name);
    FILE *file = fopen(path, "rb");
    if (!file)
        fail("%s: %s", path, strerror(errno));
    array found = read_header(file, path, type);
    if ((rows != ANY && found.rows != rows) || (columns != ANY && found.columns != columns))
        fail("%s is %" PRId64 " x %" PRId64 ", which does not fit the model", path, found.rows,
             found.columns);
    found.data = malloc(found.bytes);
    if (!found.data || fread(found.data, found.bytes, 1, file) != 1)
        fail("%s: %s", path, found.data ? "the file is cut short" : "out of memory");
    fclose(file);
    return found;
}
