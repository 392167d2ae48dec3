/* Undefined C in a checked kernel. It is compiled for UndefinedBehaviorSanitizer, and
 * cmake/hooks.txt renames that tool's handlers to these. The layouts are those of its runtime. */
#include "emu/check/access.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct source_location {
    const char *file;
    uint32_t line, column;
} source_location;

/* For an integer, `info` is twice the log2 of its bits, plus one if it is signed. */
typedef struct type_descriptor {
    uint16_t kind, info;
    char name[];
} type_descriptor;

typedef struct operation_details {
    source_location location;
    const type_descriptor *first, *second;
} operation_details;

typedef struct pointer_details {
    source_location location;
    const type_descriptor *type;
    uint8_t log_alignment;
} pointer_details;

typedef struct number_text {
    char text[32];
} number_text;

static int bits_of(const type_descriptor *type)
{
    return 1 << (type->info >> 1);
}

static number_text text_of(const type_descriptor *type, uintptr_t value)
{
    number_text number = {"a 128-bit value"};
    int spare = 64 - bits_of(type);
    if (spare >= 0 && type->info & 1)
        snprintf(number.text, sizeof number.text, "%" PRId64, (int64_t)(value << spare) >> spare);
    else if (spare >= 0)
        snprintf(number.text, sizeof number.text, "%" PRIuPTR, value);
    return number;
}

/* The result wraps, as it most likely would on a GPU, so the kernel goes on. */
static void report_overflow(const operation_details *details, uintptr_t a, const char *sign,
                            uintptr_t b, const void *code)
{
    emu_block *block = lki_running_block();
    if (!lki_is_new_finding(block, code, details))
        return;
    emu_place place = lki_here("arithmetic", code, NULL);
    lki_report(block->launch, "signed overflow", &place, NULL, "%s %s %s does not fit in %s",
               text_of(details->first, a).text, sign, text_of(details->first, b).text,
               details->first->name);
}

#define OVERFLOW_HOOK(name, sign)                                                                 \
    LK_API void lk_emu_##name##_overflow(const operation_details *details, uintptr_t, uintptr_t); \
    void lk_emu_##name##_overflow(const operation_details *details, uintptr_t a, uintptr_t b)     \
    {                                                                                             \
        report_overflow(details, a, sign, b, CALLER);                                             \
    }
OVERFLOW_HOOK(add, "+")
OVERFLOW_HOOK(subtract, "-")
OVERFLOW_HOOK(multiply, "*")

LK_API void lk_emu_negate_overflow(const operation_details *details, uintptr_t value);
LK_API void lk_emu_divide_overflow(const operation_details *details, uintptr_t a, uintptr_t b);
LK_API void lk_emu_bad_shift(const operation_details *details, uintptr_t value, uintptr_t count);
LK_API void lk_emu_outside_array(const operation_details *details, uintptr_t index);
LK_API void lk_emu_outside_object(void);
LK_API void lk_emu_misaligned(void *details, const char *address);

void lk_emu_negate_overflow(const operation_details *details, uintptr_t value)
{
    report_overflow(details, 0, "-", value, CALLER);
}

/* The host's division would trap. */
void lk_emu_divide_overflow(const operation_details *details, uintptr_t a, uintptr_t b)
{
    report_overflow(details, a, "/", b, CALLER);
    lki_abandon();
}

void lk_emu_bad_shift(const operation_details *details, uintptr_t value, uintptr_t count)
{
    emu_block *block = lki_running_block();
    if (!lki_is_new_finding(block, CALLER, details))
        return;
    emu_place place = lki_here("shift", CALLER, NULL);
    int bits = bits_of(details->first);
    if (count >= (uintptr_t)bits)
        lki_report(block->launch, "undefined shift", &place, NULL,
                   "the count is %s, and %s has %d bits; a wave of %s has %d lanes",
                   text_of(details->second, count).text, details->first->name, bits,
                   block->launch->arch->name, block->launch->arch->wave_size);
    else
        lki_report(block->launch, "undefined shift", &place, NULL,
                   "%s << %d is negative or does not fit in %s: shift an unsigned type",
                   text_of(details->first, value).text, (int)count, details->first->name);
}

/* These stop the launch, since the access would damage the lane's stack. */
void lk_emu_outside_array(const operation_details *details, uintptr_t index)
{
    emu_place place = lki_here("access", CALLER, NULL);
    lki_report(lki_running_block()->launch, "access outside an array", &place, NULL,
               "index %s of %s", text_of(details->second, index).text, details->first->name);
    lki_abandon();
}

static void report_outside_object(const void *code)
{
    emu_place place = lki_here("access", code, NULL);
    lki_report(lki_running_block()->launch, "access outside an array", &place, NULL,
               "the pointer has left the variable that it points into");
}

void lk_emu_outside_object(void)
{
    report_outside_object(CALLER);
    lki_abandon();
}

/* One handler serves the checks of a pointer's alignment and of its object's size. */
void lk_emu_misaligned(void *details, const char *address)
{
    size_t alignment = (size_t)1 << ((const pointer_details *)details)->log_alignment;
    if ((uintptr_t)address % alignment == 0) {
        report_outside_object(CALLER);
        lki_abandon();
    }
    lki_report_misaligned(lki_running_block(), address, alignment, CALLER);
}
