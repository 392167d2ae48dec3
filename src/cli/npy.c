#include "cli/npy.h"

#include "cli/npy_header.h"
#include "cli/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, MAX_HEADER_BYTES = 65535 };

static outcome read_exactly(const char *path, FILE *file, void *to, size_t bytes, const char *part)
{
    size_t got = fread(to, 1, bytes, file);
    if (ferror(file))
        return REFUSE("%s: %s", path, strerror(errno));
    return got == bytes
               ? DONE
               : REFUSE("%s: truncated: its %s has %zu of %zu bytes", path, part, got, bytes);
}

static outcome read_header(const char *path, FILE *file, npy_header *header)
{
    unsigned char lead[MAGIC_BYTES + 2] = {0}, length[4] = {0};
    STEP(read_exactly(path, file, lead, sizeof lead, ".npy signature"));
    if (memcmp(lead, magic, MAGIC_BYTES) != 0)
        return REFUSE("%s: not a .npy file%s", path,
                      memcmp(lead, "PK", 2) == 0
                          ? ", but a zip archive such as .npz; save one array with numpy.save"
                          : "");
    int major = lead[MAGIC_BYTES], minor = lead[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return REFUSE("%s: .npy version %d.%d is not one of 1.0, 2.0 and 3.0", path, major, minor);
    STEP(read_exactly(path, file, length, major == 1 ? 2 : 4, "header's length"));
    size_t bytes =
        length[0] | (size_t)length[1] << 8 | (size_t)length[2] << 16 | (size_t)length[3] << 24;
    if (bytes > MAX_HEADER_BYTES)
        return REFUSE("%s: a header of %zu bytes is over the limit of %d", path, bytes,
                      MAX_HEADER_BYTES);
    char text[MAX_HEADER_BYTES + 1];
    STEP(read_exactly(path, file, text, bytes, "header"));
    text[bytes] = '\0';
    return parse_npy_header(path, text, bytes, header);
}

static void swap_bytes(const tensor *swapped)
{
    size_t element = lk_type_bytes(swapped->type);
    for (char *at = swapped->data, *end = at + bytes_of(swapped); at < end; at += element)
        for (size_t i = 0; i < element / 2; i++) {
            char low = at[i];
            at[i] = at[element - 1 - i];
            at[element - 1 - i] = low;
        }
}

static outcome make_row_major(tensor *column_major)
{
    tensor reordered = *column_major;
    int64_t strides[MAX_RANK], stride = 1;
    for (int axis = 0; axis < reordered.shape.rank; stride *= reordered.shape.sizes[axis++])
        strides[axis] = stride;
    STEP(allocate_tensor(&reordered));
    gather_strided(&reordered, column_major->data, strides);
    free(column_major->data);
    *column_major = reordered;
    return DONE;
}

static outcome read_array(const char *path, FILE *file, lk_type opaque, tensor *read)
{
    npy_header header = {0};
    STEP(read_header(path, file, &header));
    bool travels_as_bits = LKI_IS_SMALL_FLOAT(opaque) || opaque == LK_E2M1X2;
    if (header.is_opaque &&
        (!travels_as_bits || lk_type_bytes(opaque) != lk_type_bytes(header.type)))
        return REFUSE(
            "%s: does not say which type it holds; name that with --from, as in --from %s", path,
            header.type == LK_U16 ? "bf16" : "e4m3");
    *read = (tensor){path, header.is_opaque ? opaque : header.type, header.shape, NULL};
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)(status.st_size - ftello(file)) < bytes_of(read))
        return REFUSE("%s: truncated: shape %s of %s needs %zu bytes of data, and the file has %zu",
                      path, text_of(&read->shape).text, lk_type_name(read->type), bytes_of(read),
                      (size_t)(status.st_size - ftello(file)));
    STEP(allocate_tensor(read));
    STEP(read_exactly(path, file, read->data, bytes_of(read), "data"));
    if (header.big_endian)
        swap_bytes(read);
    return header.fortran_order && read->shape.rank > 1 ? make_row_major(read) : DONE;
}

outcome read_npy(const char *path, lk_type opaque, tensor *read)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return REFUSE("%s: %s", path, strerror(errno));
    outcome result = read_array(path, file, opaque, read);
    fclose(file);
    return result;
}

outcome write_npy(const char *path, const tensor *written)
{
    char dictionary[sizeof(shape_text) + 64];
    int length = snprintf(dictionary, sizeof dictionary,
                          "{'descr': '%c%s', 'fortran_order': False, 'shape': %s, }",
                          lk_type_bytes(written->type) == 1 ? '|' : '<', npy_code_of(written->type),
                          text_of(&written->shape).text);
    /* Spaces and a newline bring the data to a multiple of 64 bytes. */
    int padded = (MAGIC_BYTES + 4 + length + 1 + 63) / 64 * 64 - MAGIC_BYTES - 4;
    output out;
    STEP(open_output(path, &out));
    fprintf(out.file, "%s%c%c%c%c%-*s\n", magic, 1, 0, padded & 0xFF, padded >> 8, padded - 1,
            dictionary);
    fwrite(written->data, 1, bytes_of(written), out.file);
    return close_output(&out);
}
