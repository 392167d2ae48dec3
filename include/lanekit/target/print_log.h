/* What LK_PRINTF and LK_ASSERT leave for the host, which does the formatting. An AMD code object
 * has no C library, so it keeps a log in its own memory. The emulator hands over the same records.
 */
#ifndef LANEKIT_TARGET_PRINT_LOG_H
#define LANEKIT_TARGET_PRINT_LOG_H

#include <lanekit/target/compiler.h>

#if LKI_ON_GPU
#define LKI_ROLLED LK_NO_UNROLL
#else
#define LKI_ROLLED
#endif

#define LKI_LOG_SYMBOL "lki_print_log"
#define LKI_LOG_BYTES 1048576

enum {
    LKI_PRINT_VALUES = 12,
    LKI_FORMAT_BYTES = 512, /* these two count the NUL */
    LKI_STRING_BYTES = 256,
    LKI_MAX_RECORD_BYTES = 8 + LKI_FORMAT_BYTES + LKI_PRINT_VALUES * (8 + LKI_STRING_BYTES),
};

typedef struct lki_log_head {
    uint64_t used; /* bytes that were asked for, which may be more than there are */
    uint64_t lost, failures;
    int block[3], thread; /* of the first failure */
    char failure[472];
} lki_log_head;

/* A record is a word with its bytes and, above 32 bits, its count of values; a word for each value;
 * the format; then the text of each %s. A word of zero ends a log that has overflowed. */
typedef struct lki_log {
    lki_log_head head;
    uint64_t words[(LKI_LOG_BYTES - sizeof(lki_log_head)) / 8];
} lki_log;

/* Returns the bytes, with the NUL. With no `to`, it only counts them. Volatile, to stay a short
 * loop. */
LK_HOST_DEVICE int lki_put_text(volatile char *to, const char *text, int capacity)
{
    int length = 0;
    LKI_ROLLED
    for (; length < capacity - 1 && text[length]; length++)
        if (to)
            to[length] = text[length];
    if (to)
        to[length] = '\0';
    return length + 1;
}

/* Whether a character ends a conversion, rather than being a flag, a number or a length. */
LK_HOST_DEVICE bool lki_ends_conversion(char c)
{
    bool is_length = c == 'h' || c == 'l' || c == 'j' || c == 'z' || c == 't';
    return c == '%' || ((c | 32) >= 'a' && (c | 32) <= 'z' && !is_length);
}

/* Counts the values that a format takes, and sets a bit for each that is a string. */
LK_HOST_DEVICE int lki_count_values(const char *format, unsigned *strings)
{
    int count = 0;
    bool within = false;
    *strings = 0;
    LKI_ROLLED
    for (const char *at = format; *at && count < LKI_PRINT_VALUES; at++) {
        *strings |= (unsigned)(within && *at == 's') << count;
        count += within && *at != '%' && (*at == '*' || lki_ends_conversion(*at));
        within = within ? !lki_ends_conversion(*at) : *at == '%';
    }
    return count;
}

/* Returns the record's bytes, a multiple of 8. With no `record`, it only counts them. */
LK_HOST_DEVICE int lki_put_record(uint64_t *record, const char *format, const uint64_t *values)
{
    unsigned strings;
    int count = lki_count_values(format, &strings), bytes = 8 + 8 * count;
    bytes += lki_put_text(record ? (char *)record + bytes : NULL, format, LKI_FORMAT_BYTES);
    LKI_ROLLED
    for (int i = 0; i < count; i++) {
        if (record)
            record[1 + i] = values[i];
        if (strings >> i & 1)
            bytes += lki_put_text(record ? (char *)record + bytes : NULL,
                                  values[i] ? (const char *)values[i] : "(null)", LKI_STRING_BYTES);
    }
    bytes = (bytes + 7) & -8;
    if (record)
        record[0] = (uint64_t)count << 32 | (uint64_t)bytes;
    return bytes;
}

#ifndef __CUDACC__

LK_HOST_DEVICE void lki_log_print(lki_log *log, const char *format, const uint64_t *values)
{
    uint64_t bytes = (uint64_t)lki_put_record(NULL, format, values);
    uint64_t at = __atomic_fetch_add(&log->head.used, bytes, __ATOMIC_RELAXED);
    if (at + bytes <= sizeof log->words) {
        lki_put_record(log->words + at / 8, format, values);
        return;
    }
    if (at < sizeof log->words)
        log->words[at / 8] = 0;
    __atomic_fetch_add(&log->head.lost, 1, __ATOMIC_RELAXED);
}

LK_HOST_DEVICE void lki_log_failure(lki_log *log, const char *text, int x, int y, int z, int thread)
{
    if (__atomic_fetch_add(&log->head.failures, 1, __ATOMIC_RELAXED) != 0)
        return;
    log->head.block[0] = x;
    log->head.block[1] = y;
    log->head.block[2] = z;
    log->head.thread = thread;
    lki_put_text(log->head.failure, text, sizeof log->head.failure);
}

#endif

#endif
