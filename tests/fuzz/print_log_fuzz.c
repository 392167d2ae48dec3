/* A kernel's log as damaged memory, and any text as the format of a print. */
#include "fuzz.h"

#include "runtime/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t *words = malloc(size + 1);
    HOLDS(words);
    memcpy(words, data, size);
    lki_print_records(stdout, words, size);
    free(words);

    char *format = as_text(data, size);
    uint64_t values[LKI_PRINT_VALUES], record[LKI_MAX_RECORD_BYTES / 8];
    unsigned strings;
    lki_count_values(format, &strings);
    for (int i = 0; i < LKI_PRINT_VALUES; i++)
        values[i] = strings >> i & 1 ? (uintptr_t)format : (size - 20) << 5 * i;
    int bytes = lki_put_record(record, format, values);
    HOLDS(bytes == lki_put_record(NULL, format, values) && bytes <= (int)sizeof record);
    lki_print_records(stdout, record, (size_t)bytes);
    free(format);
    return 0;
}
