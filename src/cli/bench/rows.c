/* A row for each contender, in CSV or JSON Lines. */
#include "cli/bench/results.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* Modelled rows have a version of their own, so that no older reader takes them for measured. */
enum { MEASURED_FORMAT = 1, MODELLED_FORMAT = 2 };

typedef struct row_writer {
    FILE *to;
    result_format format;
    bool header; /* of a CSV: names in place of values */
    int columns;
} row_writer;

/* False if the value is not to follow. */
static bool start_cell(row_writer *row, const char *name)
{
    if (row->format == AS_JSON_LINES)
        fprintf(row->to, "%s\"%s\": ", row->columns++ ? ", " : "{", name);
    else
        fprintf(row->to, "%s%s", row->columns++ ? "," : "", row->header ? name : "");
    return !row->header;
}

static void put_text(row_writer *row, const char *name, const char *text)
{
    if (!start_cell(row, name))
        return;
    bool json = row->format == AS_JSON_LINES, quoted = json || strpbrk(text, ",\"");
    fputs(quoted ? "\"" : "", row->to);
    if (!json && *text && strchr("=+-@'", *text)) /* or a spreadsheet would run it */
        fputc('\'', row->to);
    for (; *text; text++) {
        if (*text == '"' || (json && *text == '\\'))
            fputc(json ? '\\' : '"', row->to);
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, row->to);
    }
    fputs(quoted ? "\"" : "", row->to);
}

/* NaN stands for a value that is absent. */
static void put_number(row_writer *row, const char *name, double value)
{
    if (!start_cell(row, name))
        return;
    if (isfinite(value))
        fprintf(row->to, value == floor(value) ? "%.0f" : "%.6g", value);
    else if (row->format == AS_JSON_LINES)
        fputs("null", row->to);
}

static void put_flag(row_writer *row, const char *name, bool value)
{
    if (start_cell(row, name))
        fputs(value ? "true" : "false", row->to);
}

typedef struct label {
    char text[MAX_RANK * 22 + 1024];
    size_t length;
} label;

static void append(label *to, const char *text)
{
    for (; *text && to->length + 1 < sizeof to->text; text++)
        to->text[to->length++] = *text;
}

static label shape_label(const job *call)
{
    label out = {0};
    shape given = {0};
    read_numbers(call->options, &shape_option, &given);
    for (int i = 0; i < given.rank; i++) {
        char size[24];
        snprintf(size, sizeof size, "%s%" PRId64, i ? "x" : "", given.sizes[i]);
        append(&out, size);
    }
    return out;
}

/* In lower case, with one comma wherever a list had brackets, spaces or commas. */
static void append_value(label *to, const char *value)
{
    static const char between[] = " ,()[]";
    for (const char *joint = "="; *(value += strspn(value, between)); joint = ",") {
        append(to, joint);
        for (; *value && !strchr(between, *value); value++)
            append(to, (char[]){(char)tolower((unsigned char)*value), 0});
    }
}

static bool names_an_input(const operation *op, const option *which)
{
    for (int i = 0; i < MAX_OPTIONAL_INPUTS; i++)
        if (op->optional_inputs[i] == which)
            return true;
    return false;
}

/* The same text for the same options, in whatever order they were typed. */
static label options_label(const job *call)
{
    label out = {0};
    for (const option *const *each = call->operation->options; each && *each; each++) {
        const option *which = *each;
        const char *value = value_of(call->options, which);
        if (!value || which == &instance_option)
            continue;
        append(&out, out.length ? " " : "");
        append(&out, which->name + strlen("--"));
        lk_type type;
        if (!names_an_input(call->operation, which))
            append_value(&out, lk_type_parse(value, &type) == LK_OK ? lk_type_name(type) : value);
    }
    return out;
}

static void put_case(row_writer *row, const job *call, const contender *who)
{
    label sizes = shape_label(call), chosen = options_label(call), whole = {0};
    types_text types = types_of(call);
    const char *names[] = {"operation", "type", "shape", "options", "instance"};
    const char *parts[] = {call->operation->name, types.text, sizes.text, chosen.text, who->name};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        append(&whole, i && *parts[i] ? " " : "");
        append(&whole, parts[i]);
    }
    put_text(row, "case", whole.text);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        put_text(row, names[i], parts[i]);
    put_text(row, "kernel", who->kernel ? who->kernel : "");
}

static void put_times(row_writer *row, const contest *all, const contender *who)
{
    bool timed = who->standing == VALID;
    double unless_timed = timed ? 0 : NAN, bytes = (double)bytes_moved(&all->call);
    summary time = timed ? summarise(&who->times) : (summary){NAN, NAN, NAN, NAN, false};
    time.stable |= timed && is_modelled(all);
    const rotation *turns = who->kind == BY_DEVICE_COPY ? &all->copied : &all->tensors;
    put_number(row, "median_ms", time.median * 1e3);
    put_number(row, "low_ms", time.low * 1e3);
    put_number(row, "high_ms", time.high * 1e3);
    put_number(row, "spread", time.spread);
    put_flag(row, "stable", time.stable);
    put_number(row, "samples", who->times.count + unless_timed);
    put_number(row, "launches", who->times.launches + unless_timed);
    put_number(row, "copies", (double)turns->copies + unless_timed);
    put_number(row, "bytes", bytes);
    put_number(row, "flops", who->kind == BY_DEVICE_COPY ? 0 : all->call.flops);
    put_number(row, "gb_per_s", rate_of(bytes, time.median) * 1e-9 + unless_timed);
    put_number(row, "tflop_per_s", flop_rate_of(all, who, time.median) * 1e-12 + unless_timed);
    put_number(row, "tolerance_used", is_modelled(all) ? NAN : who->tolerance_used + unless_timed);
}

static void put_counts(row_writer *row, const contest *all, const contender *who)
{
    const lk_profile_line *counts = &who->counts;
    bool counted = value_of(all->call.options, &profile_option) && who->standing == VALID &&
                   who->kind == BY_LIBRARY;
    double unless_counted = counted ? 0 : NAN;
    put_number(row, "lds_instructions", (double)counts->shared_instructions + unless_counted);
    put_number(row, "bank_conflicts", (double)counts->bank_conflicts + unless_counted);
    put_number(row, "global_instructions", (double)counts->global_instructions + unless_counted);
    put_number(row, "useful_bytes", (double)counts->useful_bytes + unless_counted);
    put_number(row, "touched_bytes", (double)counts->touched_bytes + unless_counted);
    put_number(row, "barriers", (double)counts->barriers + unless_counted);
    put_number(row, "matrix_instructions", (double)counts->matrix_instructions + unless_counted);
}

static void put_estimate(row_writer *row, const contender *who)
{
    bool timed = who->standing == VALID;
    put_flag(row, "modelled", true);
    put_flag(row, "calibrated", who->estimate.calibrated);
    put_number(row, "cycles", timed ? who->estimate.cycles : NAN);
    put_number(row, "blocks", timed ? (double)who->estimate.blocks : NAN);
    put_text(row, "limit", timed ? who->estimate.limit : "");
}

static void put_row(row_writer row, const contest *all, const contender *who)
{
    provenance from = provenance_of(all);
    char date[32];
    struct tm parts;
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    put_case(&row, &all->call, who);
    put_text(&row, "status", standing_name(who->standing));
    put_flag(&row, "emulated", from.device->emulated);
    put_times(&row, all, who);
    put_counts(&row, all, who);
    if (is_modelled(all))
        put_estimate(&row, who);
    put_text(&row, "device", from.device->name);
    put_text(&row, "arch", from.device->arch);
    put_text(&row, "hardware", from.hardware);
    put_text(&row, "compiler", from.compiler);
    put_text(&row, "commit", from.commit);
    put_text(&row, "date", date);
    /* This is last, so that it shows a row to be whole. */
    put_number(&row, "format", is_modelled(all) ? MODELLED_FORMAT : MEASURED_FORMAT);
    fputs(row.format == AS_JSON_LINES ? "}\n" : "\n", row.to);
}

void write_rows(FILE *to, const contest *all, result_format format)
{
    if (format == AS_CSV)
        put_row((row_writer){to, format, true, 0}, all, all->contenders);
    for (int i = 0; i < all->count; i++)
        put_row((row_writer){to, format, false, 0}, all, &all->contenders[i]);
}
