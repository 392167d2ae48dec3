#include "ops/common/operands.h"

#include <string.h>

lk_status lki_count_elements(const char *operation, int64_t a, int64_t b, int64_t c,
                             int64_t *elements)
{
    if (a < 0 || b < 0 || c < 0)
        return INVALID("%s: size %" PRId64 " is negative", operation, a < 0 ? a : b < 0 ? b : c);
    *elements = 0;
    if (a && b && c &&
        (!lk_multiply_sizes(a, b, elements) || !lk_multiply_sizes(*elements, c, elements) ||
         *elements > INT64_C(1) << 48))
        return INVALID("%s: %" PRId64 " x %" PRId64 " x %" PRId64
                       " is over the limit of 2^48 elements",
                       operation, a, b, c);
    return LK_OK;
}

static lk_status check_pointer(const char *operation, operand tensor)
{
    if (tensor.elements > 0 && !tensor.pointer)
        return INVALID("%s: %s is NULL", operation, tensor.name);
    if (!lk_is_aligned(tensor.pointer, lk_type_bytes(tensor.type)))
        return INVALID("%s: %s, at %p, is not aligned to its %s elements", operation, tensor.name,
                       tensor.pointer, lk_type_name(tensor.type));
    return LK_OK;
}

static bool holds(operand tensor, operand other)
{
    return other.elements > 0 && (uintptr_t)other.pointer - (uintptr_t)tensor.pointer <
                                     (uint64_t)tensor.elements * lk_type_bytes(tensor.type);
}

lk_status lki_check_operands(const char *operation, operand out, operand in, bool in_place)
{
    TRY(check_pointer(operation, out));
    TRY(check_pointer(operation, in));
    if ((holds(out, in) || holds(in, out)) && !(in_place && out.pointer == in.pointer))
        return INVALID("%s: %s overlaps %s", operation, out.name, in.name);
    return LK_OK;
}

lk_status lki_check_float_type(const char *operation, lk_type type)
{
    if (type != LK_F32 && type != LK_F16 && type != LK_BF16)
        return UNSUPPORTED_TYPE(operation, type, "f32, f16 or bf16");
    return LK_OK;
}

lk_status lki_check_number_type(const char *operation, lk_type type)
{
    if (type != LK_F32 && type != LK_F16 && type != LK_BF16 && type != LK_I32 && type != LK_I64)
        return UNSUPPORTED_TYPE(operation, type, "f32, f16, bf16, i32 or i64");
    return LK_OK;
}

lk_status lki_check_activation(const char *operation, lk_activation activation)
{
    if ((unsigned)activation > LK_ACTIVATION_TANH)
        return INVALID("%s: %d is not an lk_activation", operation, (int)activation);
    return LK_OK;
}

lk_status lki_read_problem(const char *operation, const char *initialiser, void *whole,
                           const void *given, size_t least_bytes)
{
    size_t bytes = *(const size_t *)given, known = *(size_t *)whole;
    if (bytes < least_bytes || bytes > known)
        return INVALID("%s: struct_size is %zu, and this lanekit's is %zu: start from %s",
                       operation, bytes, known, initialiser);
    memcpy(whole, given, bytes);
    *(size_t *)whole = known;
    return LK_OK;
}

lk_divisor lki_divisor_of(int64_t length)
{
    lk_divisor divisor = {0};
    (void)!lk_make_divisor((uint32_t)length, &divisor);
    return divisor;
}
