#include "cli/npy_header.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* NumPy writes the code, but the format allows whatever numpy.dtype takes. */
static const struct {
    const char *code, *letter, *name;
    lk_type type;
} codes[] = {
    {"u1", "B", "uint8", LK_U8},    {"u2", "H", "uint16", LK_U16},  {"u4", "I", "uint32", LK_U32},
    {"u8", "Q", "uint64", LK_U64},  {"i1", "b", "int8", LK_I8},     {"i2", "h", "int16", LK_I16},
    {"i4", "i", "int32", LK_I32},   {"i8", "q", "int64", LK_I64},   {"f2", "e", "float16", LK_F16},
    {"f4", "f", "float32", LK_F32}, {"f8", "d", "float64", LK_F64}, {"b1", "?", "bool", LK_U8}};
enum { CODES = sizeof codes / sizeof *codes };

const char *npy_code_of(lk_type type)
{
    for (int i = 0; i < CODES; i++)
        if (codes[i].type == type)
            return codes[i].code;
    return lk_type_bytes(type) == 1 ? "u1" : "u2";
}

typedef struct cursor {
    const char *file, *at;
} cursor;

static bool take(cursor *in, const char *token)
{
    in->at += strspn(in->at, " \t\r\n");
    size_t length = strlen(token);
    bool found = strncmp(in->at, token, length) == 0;
    in->at += found ? length : 0;
    return found;
}

static outcome malformed(const cursor *in, const char *expected)
{
    char near[17] = "";
    for (size_t i = 0; i < sizeof near - 1 && in->at[i]; i++)
        near[i] = isprint((unsigned char)in->at[i]) ? in->at[i] : '?';
    return REFUSE("%s: the header is damaged: expected %s at \"%s\"", in->file, expected, near);
}

static outcome take_string(cursor *in, char text[32])
{
    take(in, "u"); /* from Python 2 */
    if (!take(in, "'") && !take(in, "\""))
        return malformed(in, "a quoted name");
    size_t length = 0;
    while (length < 31 && isprint((unsigned char)in->at[length]) && in->at[length] != in->at[-1])
        length++;
    if (in->at[length] != in->at[-1])
        return malformed(in, "a short name and its closing quote");
    memcpy(text, in->at, length);
    text[length] = '\0';
    in->at += length + 1;
    return DONE;
}

static outcome take_type(cursor *in, npy_header *header)
{
    if (take(in, "[") || take(in, "("))
        return REFUSE("%s: holds a structured type; save one of its fields", in->file);
    char text[32] = "";
    STEP(take_string(in, text));
    header->is_opaque = false;
    header->big_endian = text[0] == '>';
    const char *code = text + (text[0] && strchr("<>|=", text[0]));
    for (int i = 0; i < CODES; i++)
        if (strcmp(code, codes[i].code) == 0 || strcmp(code, codes[i].letter) == 0 ||
            strcmp(text, codes[i].name) == 0) {
            header->type = codes[i].type;
            return DONE;
        }
    /* That is all that NumPy records of ml_dtypes' bf16 and fp8. */
    header->is_opaque =
        strcmp(code, "V1") == 0 || strcmp(code, "V2") == 0 || strcmp(code, "f1") == 0;
    header->type = strcmp(code, "V2") == 0 ? LK_U16 : LK_U8;
    return header->is_opaque
               ? DONE
               : REFUSE("%s: type '%s' is not supported; save float16, float32, float64, "
                        "bool or an integer type",
                        in->file, text);
}

static outcome take_shape(cursor *in, shape *found)
{
    if (!take(in, "("))
        return malformed(in, "a shape");
    for (found->rank = 0; !take(in, ")");) {
        if (found->rank == MAX_RANK)
            return REFUSE("%s: has over %d dimensions", in->file, MAX_RANK);
        if (!isdigit((unsigned char)*in->at))
            return malformed(in, "a size of 0 or more in the shape");
        char *end;
        found->sizes[found->rank++] =
            strtoll(in->at, &end, 10); /* saturates, and is refused below */
        in->at = end;
        take(in, "L"); /* from Python 2 */
        if (!take(in, ",") && *in->at != ')')
            return malformed(in, "',' or ')' in the shape");
    }
    if (count_of(found) < 0)
        return REFUSE("%s: shape %s is over the limit of 2^48 elements", in->file,
                      text_of(found).text);
    return DONE;
}

static outcome take_order(cursor *in, npy_header *header)
{
    header->fortran_order = take(in, "True");
    return header->fortran_order || take(in, "False") ? DONE : malformed(in, "True or False");
}

outcome parse_npy_header(const char *file, const char *text, size_t length, npy_header *header)
{
    static const char *const keys[] = {"descr", "fortran_order", "shape"};
    cursor in = {file, text};
    bool seen[3] = {false};
    if (!take(&in, "{"))
        return malformed(&in, "'{'");
    while (!take(&in, "}")) {
        char key[32];
        STEP(take_string(&in, key));
        int which = 0;
        while (which < 3 && strcmp(key, keys[which]) != 0)
            which++;
        if (which == 3)
            return REFUSE("%s: the header has the unknown key '%s'", file, key);
        if (!take(&in, ":"))
            return malformed(&in, "':'");
        STEP(which == 0   ? take_type(&in, header)
             : which == 1 ? take_order(&in, header)
                          : take_shape(&in, &header->shape));
        seen[which] = true;
        if (!take(&in, ",") && *in.at != '}')
            return malformed(&in, "',' or '}'");
    }
    /* More than padding means a wrong length, which would shift the data. */
    take(&in, "");
    if (in.at != text + length)
        return malformed(&in, "only spaces after '}'");
    for (int i = 0; i < 3; i++)
        if (!seen[i])
            return REFUSE("%s: the header lacks '%s'", file, keys[i]);
    return DONE;
}
