#include "sim/load/decoder.h"

#include <lanekit/target/soft_float.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void lki_refuse(decoder *self, const char *format, ...)
{
    if (*self->problem)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->problem, sizeof self->problem, format, arguments);
    va_end(arguments);
}

const char *lki_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static bool lists(const char *names, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = names; length && (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

const void *lki_find_row(decoder *self, const void *table, size_t bytes, size_t row_bytes,
                         const char *name)
{
    if (!name)
        return NULL;
    const char *end = (const char *)table + bytes;
    void **known = lki_map_slot(&self->rows, lki_mix(lki_hash_text(name), (uintptr_t)table) | 1);
    if (!known) {
        self->out_of_memory = true;
        return NULL;
    }
    if (!*known) {
        const char *found = table;
        while (found < end && !lists(*(const char *const *)found, name))
            found += row_bytes;
        *known = (void *)found;
    }
    return *known == end ? NULL : *known;
}

const char *lki_take_modifier(decoder *self, const char *name)
{
    for (int i = 0; i < self->text.modifier_count; i++) {
        modifier *given = &self->text.modifiers[i];
        if (strcmp(given->name, name) == 0) {
            given->is_understood = true;
            return given->value;
        }
    }
    return NULL;
}

int64_t lki_take_number(decoder *self, const char *name, int64_t absent)
{
    const char *value = lki_take_modifier(self, name);
    if (!value)
        return absent;
    char *end;
    int64_t number = strtoll(value, &end, 0);
    if (*end || end == value)
        lki_refuse(self, "the modifier %s:%s is unknown", name, value);
    return number;
}

uint32_t lki_take_list(decoder *self, const char *name, int bits, uint32_t absent)
{
    const char *at = lki_take_modifier(self, name);
    uint32_t mask = (1U << bits) - 1;
    for (int shift = 0; at && at[0] && at[0] != ']' && at[1] && shift < 32; at += 2, shift += bits)
        absent = (absent & ~(mask << shift)) | ((uint32_t)(at[1] - '0') & mask) << shift;
    return absent;
}

argument lki_take_argument(decoder *self, unsigned kinds, int count)
{
    if (self->taken >= self->text.argument_count) {
        lki_refuse(self, "an operand is missing, or of an unknown kind");
        return (argument){0};
    }
    argument given = self->text.arguments[self->taken++];
    if (!(kinds >> given.operand.kind & 1) ||
        (count && is_register(given.operand) && given.operand.count != count))
        lki_refuse(self, "operand %d is of an unknown kind", self->taken);
    return given;
}

operand lki_take_operand(decoder *self, unsigned kinds, int count)
{
    argument given = lki_take_argument(self, kinds, count);
    if (given.negated || given.absolute || given.sign_extended || given.operand.halves == HIGH_HALF)
        lki_refuse(self, "operand %d has an unknown modifier", self->taken);
    if (given.is_real && count == 2)
        memcpy(&given.operand.value, &given.real, sizeof given.real);
    else if (given.is_real)
        given.operand.value = lki_bits_of((float)given.real);
    return given.operand;
}

operand lki_take_scalar_target(decoder *self, int count)
{
    operand target = lki_take_operand(self, SGPR | NUMBER, count);
    return target.kind == SCALAR ? target : registers_at(SCALAR, DISCARD, count);
}
