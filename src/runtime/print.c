#include "runtime/print.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_WIDTH = 4096 };

typedef struct record {
    const uint64_t *values, *values_end;
    const char *text, *text_end; /* NULL if each string lies among the values, in whole words */
} record;

static uint64_t take_value(record *in)
{
    return in->values < in->values_end ? *in->values++ : 0;
}

static const char *take_inline_text(record *in)
{
    const char *text = (const char *)in->values;
    const char *end = memchr(text, '\0', 8 * (size_t)(in->values_end - in->values));
    in->values = end ? in->values + (end - text) / 8 + 1 : in->values_end;
    return end ? text : "";
}

static const char *take_text(record *in)
{
    if (!in->text)
        return take_inline_text(in);
    const char *text = in->text, *end = memchr(text, '\0', (size_t)(in->text_end - text));
    in->text = end ? end + 1 : in->text_end;
    return end ? text : "";
}

/* A width or a precision. */
static int take_number(const char **at, record *in)
{
    int number = 0;
    if (**at == '*') {
        ++*at;
        number = (int)take_value(in);
    } else {
        for (; isdigit((unsigned char)**at); ++*at)
            number = number > MAX_WIDTH ? number : number * 10 + **at - '0';
    }
    return number > MAX_WIDTH ? MAX_WIDTH : number < -MAX_WIDTH ? -MAX_WIDTH : number;
}

/* From just after a '%'. Returns where the format goes on. */
static const char *print_conversion(FILE *to, const char *at, record *in)
{
    const char *flags = at;
    at += strspn(at, "-+ #0");
    int flag_count = at - flags < 5 ? (int)(at - flags) : 5;
    int width = take_number(&at, in), precision = -1;
    if (*at == '.') {
        at++;
        precision = take_number(&at, in);
    }
    int spare_bits = at[0] == 'h' ? (at[1] == 'h' ? 56 : 48) : strspn(at, "ljzt") ? 0 : 32;
    while (*at && !lki_ends_conversion(*at))
        at++;
    char kind = *at, format[16];
    if (!kind)
        return at;
    bool is_integer = strchr("diouxX", kind);
    snprintf(format, sizeof format, "%%%.*s*.*%s%c", flag_count, flags, is_integer ? "ll" : "",
             kind);
    uint64_t value = kind == '%' || (kind == 's' && !in->text) ? 0 : take_value(in);
    double real;
    memcpy(&real, &value, sizeof real);
    if (kind == 'd' || kind == 'i')
        fprintf(to, format, width, precision, (long long)(value << spare_bits) >> spare_bits);
    else if (is_integer)
        fprintf(to, format, width, precision,
                (unsigned long long)value << spare_bits >> spare_bits);
    else if (strchr("aAeEfFgG", kind))
        fprintf(to, format, width, precision, real);
    else if (kind == 'c')
        fprintf(to, format, width, -1, (int)value);
    else if (kind == 'p')
        fprintf(to, format, width, -1, (void *)value);
    else if (kind == 's')
        fprintf(to, format, width, precision, take_text(in));
    else
        fprintf(to, "%%%.*s", kind == '%' ? 0 : (int)(at + 1 - flags), flags);
    return at + 1;
}

static void print_record(FILE *to, record in)
{
    for (const char *at = take_text(&in); *at;) {
        size_t plain = strcspn(at, "%");
        fwrite(at, 1, plain, to);
        at = at[plain] ? print_conversion(to, at + plain + 1, &in) : at + plain;
    }
}

void lki_print_message(FILE *to, const uint64_t *words, size_t count)
{
    print_record(to, (record){words, words + count, NULL, NULL});
}

void lki_print_records(FILE *to, const uint64_t *words, size_t bytes)
{
    flockfile(to);
    for (const uint64_t *end = words + bytes / 8; words < end;) {
        uint64_t length = (uint32_t)words[0] / 8, count = words[0] >> 32;
        if (length <= count || length > (uint64_t)(end - words))
            break;
        const uint64_t *text = words + 1 + count;
        print_record(to,
                     (record){words + 1, text, (const char *)text, (const char *)(words + length)});
        words += length;
    }
    fflush(to);
    funlockfile(to);
}

void lki_print_log_of(const char *kernel, const lki_log *log)
{
    const lki_log_head *head = &log->head;
    lki_print_records(stdout, log->words,
                      head->used < sizeof log->words ? head->used : sizeof log->words);
    if (head->lost)
        fprintf(stderr,
                "==lanekit== kernel %s filled its log of 1 MiB, and %" PRIu64 " prints were lost\n",
                kernel, head->lost);
}
