#include <lanekit/drawing.h>

#include <inttypes.h>
#include <stdarg.h>

typedef struct writer {
    char *text;
    size_t capacity, used;
} writer;

__attribute__((format(printf, 2, 3))) static void put(writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool room = out->used < out->capacity;
    out->used += (size_t)vsnprintf(room ? out->text + out->used : NULL,
                                   room ? out->capacity - out->used : 0, format, arguments);
    va_end(arguments);
}

static void put_lengths(writer *out, int rank, lk_index lengths)
{
    put(out, "(");
    for (int i = 0; i < rank; i++)
        put(out, "%s%d", i ? ", " : "", lengths.at[i]);
    put(out, ")");
}

static void put_transform(writer *out, lki_transform t)
{
    switch (t.kind) {
    case LKI_PAD: put(out, " pad(axis %d, %d before)", t.axis, t.a); break;
    case LKI_SLICE: put(out, " slice(axis %d, %d to %d)", t.axis, t.a, t.b); break;
    case LKI_FREEZE: put(out, " freeze(axis %d at %d)", t.axis, t.a); break;
    case LKI_INSERT: put(out, " insert(axis %d of %d)", t.axis, t.a); break;
    case LKI_EMBED: put(out, " embed(axis %d, steps %d and %d)", t.axis, t.a, t.b); break;
    case LKI_MERGE: put(out, " merge(axes %d and %d)", t.axis, t.axis + 1); break;
    case LKI_MODULO:
        put(out, " modulo(axis %d, every %" PRIu32 ")", t.axis, t.divisor.value);
        break;
    case LKI_XOR: put(out, " xor(axis %d by %d)", t.axis, t.a); break;
    case LKI_SWAP: put(out, " swap(axes %d and %d)", t.axis, t.a); break;
    default: break;
    }
}

int lk_layout_print(lk_layout layout, char *text, size_t capacity)
{
    writer out = {text, text ? capacity : 0, 0};
    if (lk_layout_error(layout)) {
        put(&out, "invalid: %s", lk_layout_error(layout));
        return (int)out.used;
    }
    put_lengths(&out, layout.lki_base_rank, layout.lki_base_lengths);
    put(&out, ":(");
    for (int i = 0; i < layout.lki_base_rank; i++)
        put(&out, "%s%" PRId64, i ? ", " : "", layout.lki_strides.at[i]);
    put(&out, ")");
    for (int i = LK_MAX_TRANSFORMS - 1; i >= 0; i--)
        put_transform(&out, layout.lki_transforms[i]);
    if (layout.lki_transforms[0].kind != LKI_NONE) {
        put(&out, " = ");
        put_lengths(&out, layout.rank, layout.lengths);
    }
    return (int)out.used;
}
