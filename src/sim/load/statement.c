#include "sim/load/statement.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool skip(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = strncmp(*text, prefix, length) == 0;
    *text += found ? length : 0;
    return found;
}

static bool read_named(const char **text, operand *found)
{
    static const struct {
        const char *name;
        operand_kind kind;
        int number, count; /* a constant's number is the upper half of its value */
    } names[] = {
        {"vcc_lo", SCALAR, VCC, 1},
        {"vcc_hi", SCALAR, VCC + 1, 1},
        {"vcc", SCALAR, VCC, 2},
        {"exec_lo", SCALAR, EXEC, 1},
        {"exec_hi", SCALAR, EXEC + 1, 1},
        {"exec", SCALAR, EXEC, 2},
        {"m0", SCALAR, M0, 1},
        {"src_scc", SCALAR, SCC, 1},
        {"flat_scratch_lo", SCALAR, FLAT_SCRATCH, 1},
        {"flat_scratch_hi", SCALAR, FLAT_SCRATCH + 1, 1},
        {"flat_scratch", SCALAR, FLAT_SCRATCH, 2},
        {"src_shared_base", CONSTANT, SHARED_APERTURE, 1},
        {"src_private_base", CONSTANT, PRIVATE_APERTURE, 1},
        {"null", CONSTANT, 0, 1},
        {"off", NO_OPERAND, 0, 0},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (**text == names[i].name[0] && skip(text, names[i].name)) {
            *found = names[i].kind == CONSTANT
                         ? constant_of((uint64_t)names[i].number << 32)
                         : registers_at(names[i].kind, names[i].number, names[i].count);
            return true;
        }
    return false;
}

/* Reads v3, v3.h or v[4:7], and the like of the other files. */
static bool read_numbered(const char **text, operand *found)
{
    static const struct {
        const char *prefix;
        operand_kind kind;
        unsigned first, count;
    } files[] = {{"v", VECTOR, 0, 256},
                 {"s", SCALAR, 0, VCC},
                 {"a", VECTOR, FIRST_AGPR, 256},
                 {"ttmp", SCALAR, TTMP, 16}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const char *at = *text;
        if (!skip(&at, files[i].prefix) || !(*at == '[' || isdigit((unsigned char)*at)))
            continue;
        char *end;
        bool is_range = skip(&at, "[");
        unsigned long first = strtoul(at, &end, 10), last = first;
        if (is_range && *end == ':')
            last = strtoul(end + 1, &end, 10);
        at = end;
        if ((is_range && !skip(&at, "]")) || last < first || last >= files[i].count ||
            last - first >= 32)
            return false;
        *found =
            registers_at(files[i].kind, (int)(files[i].first + first), (int)(last - first + 1));
        found->halves = skip(&at, ".l") ? LOW_HALF : skip(&at, ".h") ? HIGH_HALF : BOTH_HALVES;
        *text = at;
        return true;
    }
    return false;
}

/* The hardware has only these real constants. A table keeps the program's locale out of it. */
static bool read_real(const char **text, argument *found)
{
    static const struct {
        const char *text;
        double value;
    } reals[] = {
        {"0.5", 0.5}, {"1.0", 1}, {"2.0", 2}, {"4.0", 4}, {"0.15915494", 0x1.45f306dc9c882p-3}};
    const char *at = *text;
    bool is_negative = skip(&at, "-");
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++)
        if (skip(&at, reals[i].text)) {
            found->is_real = true;
            found->real = is_negative ? -reals[i].value : reals[i].value;
            *text = at + strspn(at, "0123456789");
            return true;
        }
    return false;
}

static bool read_constant(const char **text, argument *found)
{
    if (!isdigit((unsigned char)(*text)[**text == '-']))
        return false;
    found->operand = constant_of(0);
    if (!read_real(text, found)) {
        char *end;
        found->operand.value = strtoull(*text, &end, 0);
        *text = end;
    }
    return true;
}

static bool read_argument(const char *word, argument *found)
{
    *found = (argument){0};
    if (word[0] == '-' && !isdigit((unsigned char)word[1]))
        found->negated = skip(&word, "-");
    found->negated |= skip(&word, "neg(");
    found->sign_extended = skip(&word, "sext(");
    found->absolute = skip(&word, "|");
    skip(&word, "lit(");
    return (read_numbered(&word, &found->operand) || read_constant(&word, found) ||
            read_named(&word, &found->operand)) &&
           word[strspn(word, "|)")] == '\0';
}

static modifier read_modifier(char *word)
{
    char *value = word + strcspn(word, ":(");
    if (*value == '(')
        value[strcspn(value, ")")] = '\0';
    if (*value)
        *value++ = '\0';
    return (modifier){word, value, false};
}

/* A word ends at a space or a comma outside brackets. */
static char *next_word(char **rest)
{
    char *word = *rest + strspn(*rest, " \t,"), *end = word;
    for (int depth = 0; *end && (depth > 0 || (*end != ' ' && *end != ',')); end++)
        depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static void drop_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name), tail = strlen(suffix);
    if (length > tail && strcmp(name + length - tail, suffix) == 0)
        name[length - tail] = '\0';
}

bool lki_parse_statement(char *text, statement *parsed)
{
    char *mnemonic = next_word(&text);
    drop_suffix(mnemonic, "_dpp");
    drop_suffix(mnemonic, "_sdwa");
    drop_suffix(mnemonic, "_e32");
    drop_suffix(mnemonic, "_e64");
    parsed->mnemonic = mnemonic;
    parsed->argument_count = parsed->modifier_count = 0;
    for (char *word; *(word = next_word(&text));) {
        if (parsed->argument_count == MAX_ARGUMENTS || parsed->modifier_count == MAX_MODIFIERS)
            return false;
        if (read_argument(word, &parsed->arguments[parsed->argument_count]))
            parsed->argument_count++;
        else
            parsed->modifiers[parsed->modifier_count++] = read_modifier(word);
    }
    return true;
}
