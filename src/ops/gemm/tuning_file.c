#include "ops/gemm/tuning_file.h"

#include "ops/gemm/block_scales.h"
#include "ops/gemm/instances.h"
#include "ops/gemm/limits.h"
#include "runtime/arch.h"
#include "runtime/backend.h"
#include "runtime/error.h"
#include "runtime/grow.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum { FORMAT_VERSION = 2, MOST_LINE_BYTES = 1024, MOST_LINES = 1 << 20, MOST_WORDS = 64 };

typedef struct reader {
    FILE *file;
    const char *path;
    size_t line;
    int64_t version;
    char text[MOST_LINE_BYTES + 1], *words[MOST_WORDS];
    int word_count; /* 0 at the end of the file */
    lki_tuning_entry *entries;
    size_t count, capacity;
} reader;

lki_tuning_key lki_tuning_key_of(const lk_gemm_problem *p)
{
    return (lki_tuning_key){p->type,        p->b_type,      lki_gemm_scale_block(p),
                            p->transpose_a, p->transpose_b, p->batch,
                            p->m,           p->n,           p->k};
}

void lki_octaves_of(lki_tuning_key key, float octaves[4])
{
    const int64_t sizes[] = {key.batch, key.m, key.n, key.k};
    for (int i = 0; i < 4; i++)
        octaves[i] = log2f(sizes[i] ? (float)sizes[i] : 1);
}

int lki_order_tuning_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(lki_tuning_key));
}

const char *lki_gemm_instance_named(const lk_gemm_problem *problem, const char *name)
{
    const lk_kernel *kernel = lki_named_gemm(name);
    const char *known;
    for (int i = 0; kernel && (known = lk_gemm_instance_at(problem, i)); i++)
        if (known == lk_kernel_name(kernel))
            return known;
    return NULL;
}

__attribute__((format(printf, 2, 3))) static void blame_line(const reader *in, const char *format,
                                                             ...)
{
    char cause[LKI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    lki_set_error("tuning file %.300s, line %zu: %.650s", in->path, in->line, cause);
}

#define BAD_LINE(...) (blame_line(__VA_ARGS__), LK_ERROR_INVALID_ARGUMENT)

static lk_status read_line(reader *in)
{
    size_t length = 0;
    int c = getc(in->file);
    if (++in->line > MOST_LINES && c != EOF)
        return BAD_LINE(in, "the limit is %d lines", MOST_LINES);
    for (; c != EOF && c != '\n'; in->text[length++] = (char)c, c = getc(in->file)) {
        if (c == 0)
            return BAD_LINE(in, "a zero byte: the file is damaged, or is not in UTF-8");
        if (length == MOST_LINE_BYTES)
            return BAD_LINE(in, "the limit is %d bytes a line", MOST_LINE_BYTES);
    }
    in->text[length] = 0;
    return ferror(in->file) ? INVALID("tuning file %.300s: %s", in->path, strerror(errno)) : LK_OK;
}

/* Moves to the next line that has more than a comment. */
static lk_status read_words(reader *in)
{
    static const char blanks[] = " \t\r", byte_order_mark[] = "\xEF\xBB\xBF";
    for (in->word_count = 0; !in->word_count && !feof(in->file);) {
        TRY(read_line(in));
        char *start = in->text, *rest;
        if (in->line == 1 && strncmp(start, byte_order_mark, 3) == 0)
            start += 3;
        start[strcspn(start, "#")] = 0;
        for (char *word = strtok_r(start, blanks, &rest); word && in->word_count < MOST_WORDS;
             word = strtok_r(NULL, blanks, &rest))
            in->words[in->word_count++] = word;
    }
    return LK_OK;
}

static bool starts_with(const reader *in, const char *word)
{
    return in->word_count > 0 && strcasecmp(in->words[0], word) == 0;
}

static lk_status read_number(const reader *in, int index, int64_t *number)
{
    const char *word = in->words[index];
    if (word[strspn(word, "0123456789")] || strlen(word) > 18)
        return BAD_LINE(in, "'%.64s' is not a whole number", word);
    *number = strtoll(word, NULL, 10);
    return LK_OK;
}

static lk_status read_version(reader *in)
{
    TRY(read_words(in));
    if (!starts_with(in, "lanekit-tuning") || in->word_count != 2)
        return BAD_LINE(in, "not a tuning file, which starts with 'lanekit-tuning %d'",
                        FORMAT_VERSION);
    TRY(read_number(in, 1, &in->version));
    if (in->version >= 1 && in->version <= FORMAT_VERSION)
        return LK_OK;
    blame_line(in, "the format is version %s, and this lanekit reads versions 1 and %d",
               in->words[1], FORMAT_VERSION);
    return LK_ERROR_UNSUPPORTED;
}

static bool same_but_for_spacing(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " \t");
        b += strspn(b, " \t");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

/* "emu:ARCH" or "sim:ARCH", "ARCH" for any GPU of that architecture, or "ARCH MODEL" for one model
 * of them. */
static lk_status read_device(reader *in, const lk_device *opened)
{
    const lk_device_info *device = lk_device_describe(opened);
    bool stands_for_a_gpu = !device->emulated || opened->modelled_units;
    char wanted[MOST_LINE_BYTES + 2] = "", actual[384];
    TRY(read_words(in));
    if (!starts_with(in, "device") || in->word_count < 2)
        return BAD_LINE(in, "expected the device, as in 'device gfx942 AMD Instinct MI300X'");
    for (int i = 1, used = 0; i < in->word_count; i++)
        used += snprintf(wanted + used, sizeof wanted - (size_t)used, "%s%s", i > 1 ? " " : "",
                         in->words[i]);
    if (device->emulated)
        snprintf(actual, sizeof actual, "%s", device->name);
    else
        snprintf(actual, sizeof actual, "%s %s", device->arch, device->description);
    if (same_but_for_spacing(wanted, actual) ||
        (stands_for_a_gpu && lki_arch_named(wanted) == lki_arch_named(device->arch)))
        return LK_OK;
    blame_line(in, "it is for another device: '%.200s', where this is '%.200s'", wanted, actual);
    return LK_ERROR_UNSUPPORTED;
}

/* "TYPE" or "TYPE,B_TYPE", and then "/128" for fp8 with block scales. */
static lk_status read_types(const reader *in, lk_gemm_problem *problem)
{
    static const float stand_in;
    char names[MOST_LINE_BYTES + 1], *rest = names;
    snprintf(names, sizeof names, "%s", in->words[1]);
    char *b_name = strsep(&rest, "/"), *a_name = strsep(&b_name, ",");
    if (lk_type_parse(a_name, &problem->type) != LK_OK ||
        lk_type_parse(b_name ? b_name : a_name, &problem->b_type) != LK_OK ||
        (rest && strcmp(rest, "128") != 0))
        return BAD_LINE(in, "'%.64s' is not a type, such as f16, e5m2,e4m3 or e4m3/128",
                        in->words[1]);
    problem->a_block_scales = problem->b_block_scales = rest ? &stand_in : NULL;
    return LK_OK;
}

static lk_status read_problem(const reader *in, lk_gemm_problem *problem)
{
    if (!starts_with(in, "gemm") || in->word_count != (in->version == 1 ? 8 : 9))
        return BAD_LINE(in, "expected 'gemm TYPE LAYOUT BATCH M N K INSTANCE%s', or 'end COUNT'",
                        in->version == 1 ? "" : " SPLIT_K");
    TRY(read_types(in, problem));
    const char *layout = in->words[2];
    if (strlen(layout) != 2 || strspn(layout, "ntNT") != 2)
        return BAD_LINE(in, "the layout '%.64s' is not nn, nt, tn or tt", layout);
    problem->transpose_a = strchr("tT", layout[0]);
    problem->transpose_b = strchr("tT", layout[1]);
    int64_t *sizes[] = {&problem->batch, &problem->m, &problem->n, &problem->k};
    for (int i = 0; i < 4; i++)
        TRY(read_number(in, 3 + i, sizes[i]));
    return LK_OK;
}

static lk_status read_instance(const reader *in, lk_gemm_problem problem, const char **found)
{
    if (in->version > 1 && strcasecmp(in->words[7], "default") == 0)
        return LK_OK;
    const char *instance = *found = lki_gemm_instance_named(NULL, in->words[7]);
    if (!instance)
        return BAD_LINE(in, "unknown instance '%.100s'; sweep and tune again with this lanekit",
                        in->words[7]);
    /* The type and the layout must suit it. What else must is known only at a call. */
    lk_gemm_problem typical = problem;
    typical.batch = 1;
    typical.m = typical.n = typical.k = 256;
    if (!lki_gemm_instance_named(&typical, instance))
        return BAD_LINE(in, "instance %s cannot run a GEMM of %.64s in layout %s", instance,
                        in->words[1], in->words[2]);
    return LK_OK;
}

static lk_status read_entry(reader *in)
{
    lk_gemm_problem problem = LK_GEMM_PROBLEM;
    TRY(read_problem(in, &problem));
    lki_tuning_entry entry = {.key = lki_tuning_key_of(&problem), .line = in->line};
    lki_octaves_of(entry.key, entry.octaves);
    TRY(read_instance(in, problem, &entry.instance));
    if (in->version > 1)
        TRY(read_number(in, 8, &entry.split_k));
    if (entry.split_k > GEMM_MAX_SPLIT)
        return BAD_LINE(in, "the limit of split_k is %d", GEMM_MAX_SPLIT);
    if (!MAKE_ROOM(in->entries, in->count, in->capacity))
        return NO_HOST_MEMORY("a tuning file");
    in->entries[in->count++] = entry;
    return LK_OK;
}

static lk_status read_end(reader *in)
{
    int64_t count;
    if (in->word_count != 2)
        return BAD_LINE(in, "the file is damaged: it should close with 'end %zu'", in->count);
    TRY(read_number(in, 1, &count));
    if ((size_t)count != in->count)
        return BAD_LINE(in, "the file is damaged: it closes with 'end %s', and has %zu entries",
                        in->words[1], in->count);
    TRY(read_words(in));
    return in->word_count ? BAD_LINE(in, "'%.64s' comes after the end", in->words[0]) : LK_OK;
}

static lk_status sort_entries(reader *in)
{
    if (in->count)
        qsort(in->entries, in->count, sizeof *in->entries, lki_order_tuning_keys);
    for (size_t i = 1; i < in->count; i++) {
        const lki_tuning_entry *one = &in->entries[i - 1], *other = one + 1;
        if (lki_order_tuning_keys(one, other) == 0 &&
            (one->instance != other->instance || one->split_k != other->split_k)) {
            in->line = other->line;
            return BAD_LINE(in, "line %zu names another instance for the same shape", one->line);
        }
    }
    return LK_OK;
}

static lk_status read_file(reader *in, const lk_device *device)
{
    TRY(read_version(in));
    TRY(read_device(in, device));
    for (;;) {
        TRY(read_words(in));
        if (in->word_count == 0 || starts_with(in, "end"))
            break;
        TRY(read_entry(in));
    }
    TRY(read_end(in));
    return sort_entries(in);
}

static lk_status make_table(const reader *in, lki_tuning **table)
{
    *table = malloc(sizeof **table + in->count * sizeof *in->entries);
    if (!*table)
        return NO_HOST_MEMORY("a tuning file");
    **table = (lki_tuning){.count = in->count, .serves_neighbours = in->version > 1};
    if (in->count)
        memcpy((*table)->entries, in->entries, in->count * sizeof *in->entries);
    return LK_OK;
}

lk_status lki_read_tuning(const char *path, const lk_device *device, lki_tuning **table)
{
    reader in = {.path = path};
    if (!path)
        return make_table(&in, table);
    in.file = fopen(path, "re");
    if (!in.file)
        return errno == ENOMEM ? NO_HOST_MEMORY("a tuning file")
                               : INVALID("tuning file %.300s: %s", path, strerror(errno));
    lk_status status = read_file(&in, device);
    fclose(in.file);
    if (status == LK_OK)
        status = make_table(&in, table);
    free(in.entries);
    return status;
}
