/* Each line of a layout has an offset, a bar, two spaces for each level, a type and a name:
 *
 *          0 | struct lki_arguments_of_rope
 *          0 |   rope_args all
 *          0 |     const struct lk_f16 * x
 *          8 |     float[4] weights
 *            | [sizeof=24, align=8]
 */
#include "jit/layouts.h"

#include "runtime/error.h"
#include "runtime/grow.h"

#include <stdio.h>

enum { MOST_LINE_BYTES = 8192, MOST_LEVELS = 64 };

typedef struct member {
    size_t offset;
    int level; /* negative on the last line */
    bool is_bit_field;
    char type[MOST_LINE_BYTES];
    const char *name;
} member;

static const char *read_member(const char *line, member *found)
{
    const char *end = strchrnul(line, '\n'), *bar = memchr(line, '|', (size_t)(end - line));
    char *after;
    found->offset = strtoull(line, &after, 10);
    found->is_bit_field = *after == ':';
    found->level = -1;
    if (!bar || after == line)
        return line;
    size_t indent = strspn(bar + 1, " ");
    found->level = (int)indent / 2 - 1;
    snprintf(found->type, sizeof found->type, "%.*s", (int)(end - bar - 1 - (int)indent),
             bar + 1 + indent);
    char *space = strrchr(found->type, ' ');
    found->name = space ? space + 1 : "";
    if (space)
        *space = '\0';
    return end + (*end != '\0');
}

static bool take_prefix(const char **text, const char *prefix)
{
    bool has_it = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += has_it ? strlen(prefix) : 0;
    return has_it;
}

static lk_type type_named(const char *name, bool is_leaf)
{
#define SMALL(name, T, code, ...) {"struct " #T, code},
    /* clang-format off */
    static const struct { const char *name; lk_type type; } known[] = {
        {"double", LK_F64}, {"float", LK_F32}, {"_Float16", LK_F16}, {"__bf16", LK_BF16},
        {"char", LK_I8}, {"signed char", LK_I8}, {"short", LK_I16}, {"int", LK_I32},
        {"long", LK_I64}, {"long long", LK_I64}, {"_Bool", LK_U8}, {"unsigned char", LK_U8},
        {"unsigned short", LK_U16}, {"unsigned int", LK_U32}, {"unsigned long", LK_U64},
        {"unsigned long long", LK_U64}, LKI_TYPES(SMALL)};
    /* clang-format on */
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i].name) == 0)
            return known[i].type;
    /* An enum with no tag goes by its typedef's name. So does such a struct, but it has members. */
    bool is_one_word = !strchr(name, ' ') && strcmp(name, "__int128") != 0;
    return take_prefix(&name, "enum ") || (is_leaf && is_one_word) ? LK_I32 : LK_TYPE_OTHER;
}

static lk_argument argument_of(member *from, bool has_members)
{
    lk_argument made = {.offset = from->offset, .count = 1};
    char *type = from->type, *star = strchr(type, '*'), *bracket;
    while (*type && type[strlen(type) - 1] == ']' && !strstr(type, "(*") &&
           (bracket = strrchr(type, '['))) {
        made.count *= strtoull(bracket + 1, NULL, 10);
        *bracket = '\0';
        has_members = true; /* or it may have: those of an array's elements are not shown */
    }
    made.is_pointer =
        star && !strchr(star, '/'); /* A struct with no name is shown with its path. */
    bool is_direct = !made.is_pointer || !strchr(star + 1, '*');
    if (made.is_pointer) {
        while (star > type && strchr(" (", star[-1]))
            star--;
        *star = '\0';
    }
    const char *name = type;
    made.is_read_only = take_prefix(&name, "const ") && made.is_pointer && is_direct;
    take_prefix(&name, "volatile ");
    if (is_direct && !from->is_bit_field)
        made.type = type_named(name, !has_members && !made.is_pointer);
    made.bytes = made.count * (made.is_pointer ? sizeof(void *) : lk_type_bytes(made.type));
    return made;
}

static lk_status read_arguments(const char *line, lk_module *module, compiled_kernel *kernel,
                                member both[2])
{
    const char *paths[MOST_LEVELS] = {""};
    member *own = &both[0], *next = &both[1];
    for (line = read_member(line, next); next->level >= 0;) {
        *own = *next;
        own->name = *next->name ? own->type + (next->name - next->type) : "";
        line = read_member(line, next);
        if (own->level + 1 >= MOST_LEVELS)
            return INVALID("kernel %s: its arguments' structs nest too deeply", kernel->shown.name);
        bool has_members = next->level > own->level;
        bool is_opened =
            has_members && !strstr(own->type, "union ") &&
            type_named(own->type + 6 * !strncmp(own->type, "const ", 6), false) == LK_TYPE_OTHER;
        const char *name = own->level  ? own->name
                           : is_opened ? ""
                                       : "value",
                   *path = paths[own->level];
        if (is_opened) {
            paths[own->level + 1] =
                lki_add_word(&module->names, "%s%s%s", path, name, *name ? "." : "");
            continue;
        }
        lk_argument made = argument_of(own, has_members);
        made.name = lki_add_word(&module->names, "%s%s", path, name);
        while (next->level > own->level)
            line = read_member(line, next);
        if (!MAKE_ROOM(kernel->arguments, kernel->argument_count, kernel->argument_capacity))
            return NO_HOST_MEMORY("a kernel's arguments");
        kernel->arguments[kernel->argument_count++] = made;
    }
    const char *size = strstr(line, "[sizeof=");
    kernel->shown.argument_bytes = size ? strtoull(size + strlen("[sizeof="), NULL, 10) : 0;
    return LK_OK;
}

static void size_the_others(compiled_kernel *kernel)
{
    size_t end = kernel->shown.argument_bytes;
    for (size_t i = kernel->argument_count; i-- > 0;) {
        lk_argument *each = &kernel->arguments[i];
        if (!each->is_pointer && each->type == LK_TYPE_OTHER)
            each->bytes = end > each->offset ? end - each->offset : 0;
        end = each->offset;
    }
}

lk_status lki_read_layouts(const char *text, lk_module *module)
{
    member both[2];
    while ((text = strstr(text, LAYOUT_HEADING))) {
        text += strlen(LAYOUT_HEADING);
        int length = (int)strcspn(text, "\n");
        if (!MAKE_ROOM(module->compiled, module->compiled_count, module->compiled_capacity))
            return NO_HOST_MEMORY("a kernel");
        compiled_kernel *kernel = &module->compiled[module->compiled_count++];
        *kernel =
            (compiled_kernel){.shown.name = lki_add_word(&module->names, "%.*s", length, text)};
        text += length + (text[length] != '\0');
        TRY(read_arguments(text, module, kernel, both));
        size_the_others(kernel);
    }
    return module->names.has_failed ? NO_HOST_MEMORY("a kernel's arguments") : LK_OK;
}
