/* The metadata is a note in MessagePack, of which only maps, arrays, strings and whole numbers
 * matter. */
#include "sim/load/metadata.h"

#include "runtime/error.h"
#include "runtime/grow.h"

#include <stdio.h>

typedef struct reader {
    const unsigned char *at, *end;
    bool has_failed;
} reader;

typedef struct item {
    enum { OTHER, NUMBER, TEXT, ARRAY, MAP } kind;
    uint64_t value; /* or a length */
    const char *text;
} item;

static uint64_t take_big_endian(reader *in, int bytes)
{
    uint64_t value = 0;
    in->has_failed |= in->end - in->at < bytes;
    for (int i = 0; i < bytes && !in->has_failed; i++)
        value = value << 8 | *in->at++;
    return value;
}

static item take_head(reader *in)
{
    unsigned tag = (unsigned)take_big_endian(in, 1);
    if (tag < 0x80)
        return (item){.kind = NUMBER, .value = tag};
    if (tag < 0xA0)
        return (item){.kind = tag < 0x90 ? MAP : ARRAY, .value = tag & 15};
    if (tag < 0xC0)
        return (item){.kind = TEXT, .value = tag & 31};
    if (tag >= 0xCA && tag <= 0xD3) /* floats, then unsigned and signed integers */
        return (item){.kind = tag < 0xCC ? OTHER : NUMBER,
                      .value = take_big_endian(in, 1 << tag % 4)};
    if (tag >= 0xD9 && tag <= 0xDB)
        return (item){.kind = TEXT, .value = take_big_endian(in, 1 << (tag - 0xD9))};
    if (tag >= 0xDC && tag <= 0xDF)
        return (item){.kind = tag < 0xDE ? ARRAY : MAP, .value = take_big_endian(in, 2 << tag % 2)};
    in->has_failed |= tag > 0xC3 && tag < 0xE0; /* Binary data and extensions never occur. */
    return (item){.kind = OTHER};
}

static item take_item(reader *in)
{
    item found = take_head(in);
    in->has_failed |= found.kind == TEXT && found.value > (uint64_t)(in->end - in->at);
    if (in->has_failed)
        return (item){.kind = OTHER};
    if (found.kind == TEXT) {
        found.text = (const char *)in->at;
        in->at += found.value;
    }
    return found;
}

/* Takes a whole value, and returns its head. */
static item take_value(reader *in)
{
    item head = take_item(in), each = head;
    for (uint64_t left = 0; !in->has_failed; left--, each = take_item(in)) {
        left += each.kind == MAP ? 2 * each.value : each.kind == ARRAY ? each.value : 0;
        if (!left)
            break;
    }
    return head;
}

static uint64_t open_container(reader *in, unsigned kind)
{
    item head = take_item(in);
    in->has_failed |= head.kind != kind;
    return in->has_failed ? 0 : head.value;
}

static bool is_text(item found, const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return found.kind == TEXT && found.value == length + strlen(suffix) &&
           memcmp(found.text, text, length) == 0 &&
           memcmp(found.text + length, suffix, strlen(suffix)) == 0;
}

/* A reader at the value of a key in the map, which has failed if there is none. */
static reader member(reader map, const char *key)
{
    for (uint64_t left = open_container(&map, MAP); left && !map.has_failed;
         left--, take_value(&map))
        if (is_text(take_value(&map), key, ""))
            return map;
    map.has_failed = true;
    return map;
}

static item value_of(reader map, const char *key)
{
    reader at = member(map, key);
    return take_item(&at);
}

static uint32_t number_of(reader map, const char *key)
{
    item found = value_of(map, key);
    return found.kind != NUMBER ? 0 : found.value < UINT32_MAX ? (uint32_t)found.value : UINT32_MAX;
}

static reader find_note(const code_object *object)
{
    enum { AMDGPU_METADATA = 32 };
    Elf64_Ehdr header;
    memcpy(&header, object->file, sizeof header);
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        Elf64_Nhdr note;
        memcpy(&section, object->file + header.e_shoff + i * sizeof section, sizeof section);
        const unsigned char *notes = object->file + section.sh_offset;
        for (uint64_t at = 0; section.sh_type == SHT_NOTE && at + sizeof note <= section.sh_size;) {
            memcpy(&note, notes + at, sizeof note);
            uint64_t start = at + sizeof note + ((uint64_t)note.n_namesz + 3) / 4 * 4;
            if (note.n_type == AMDGPU_METADATA && start + note.n_descsz <= section.sh_size)
                return (reader){notes + start, notes + start + note.n_descsz, false};
            at = start + ((uint64_t)note.n_descsz + 3) / 4 * 4;
        }
    }
    return (reader){.has_failed = true};
}

static lk_status read_arguments(reader list, kernel_metadata *found)
{
    static const char hidden[] = "hidden_";
    for (uint64_t left = open_container(&list, ARRAY); left; left--, take_value(&list)) {
        kernel_argument argument = {.offset = number_of(list, ".offset"),
                                    .bytes = number_of(list, ".size")};
        item kind = value_of(list, ".value_kind");
        if (kind.kind != TEXT || (uint64_t)argument.offset + argument.bytes > found->argument_bytes)
            return INVALID("the code object's metadata has a damaged argument");
        if (kind.value > strlen(hidden) && memcmp(kind.text, hidden, strlen(hidden)) == 0)
            snprintf(argument.hidden, sizeof argument.hidden, "%.*s",
                     (int)(kind.value - strlen(hidden)), kind.text + strlen(hidden));
        if (!MAKE_ROOM(found->arguments, found->argument_count, found->argument_capacity))
            return NO_HOST_MEMORY("a kernel's arguments");
        found->arguments[found->argument_count++] = argument;
    }
    return LK_OK;
}

lk_status lki_read_metadata(const code_object *object, const char *kernel, kernel_metadata *found)
{
    enum { MOST_ARGUMENT_BYTES = 64 << 10 };
    reader list = member(find_note(object), "amdhsa.kernels");
    for (uint64_t left = open_container(&list, ARRAY); left && !list.has_failed;
         left--, take_value(&list)) {
        if (!is_text(value_of(list, ".symbol"), kernel, ".kd"))
            continue;
        *found = (kernel_metadata){.argument_bytes = number_of(list, ".kernarg_segment_size"),
                                   .shared_bytes = number_of(list, ".group_segment_fixed_size"),
                                   .private_bytes = number_of(list, ".private_segment_fixed_size"),
                                   .most_threads = number_of(list, ".max_flat_workgroup_size"),
                                   .vector_registers = number_of(list, ".vgpr_count"),
                                   .spilled_registers = number_of(list, ".vgpr_spill_count")};
        if (found->argument_bytes > MOST_ARGUMENT_BYTES)
            return INVALID("kernel %s has over 64 KiB of arguments", kernel);
        return read_arguments(member(list, ".args"), found);
    }
    return INVALID("the code object has no metadata for kernel %s", kernel);
}
