/* A whole .npy file, and its header on its own, whose length the fuzzer then need not guess. */
#include "fuzz.h"

#include "cli/npy.h"

static void read_file(const uint8_t *data, size_t size)
{
    tensor read = {0};
    if (read_npy(as_file(data, size), LK_BF16, &read) == DONE) {
        HOLDS(bytes_of(&read) <= size);
        HOLDS(convert_tensor(&read, LK_F16) == DONE);
    }
    free(read.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_file(data, size);
    const uint8_t *first = memchr(data, '{', size), *last = memrchr(data, '}', size);
    if (!first || last < first)
        return 0;
    size_t header = (size_t)(last - first) + 1, rest = size - (size_t)(first - data);
    const uint8_t lead[] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, header & 0xFF, header >> 8 & 0xFF};
    uint8_t *framed = malloc(sizeof lead + rest);
    HOLDS(framed);
    memcpy(framed, lead, sizeof lead);
    memcpy(framed + sizeof lead, first, rest);
    read_file(framed, sizeof lead + rest);
    free(framed);
    return 0;
}
