#include "cli/tensor.h"

#include <lanekit/convert.h>
#include <lanekit/index.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

shape_text text_of(const shape *of)
{
    shape_text out = {"("};
    size_t used = 1;
    for (int i = 0; i < of->rank; i++)
        used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s%" PRId64,
                                 i ? ", " : "", of->sizes[i]);
    snprintf(out.text + used, sizeof out.text - used, "%s)", of->rank == 1 ? "," : "");
    return out;
}

int64_t count_of(const shape *of)
{
    int64_t count = 1;
    bool empty = false;
    for (int i = 0; i < of->rank; i++) {
        empty |= of->sizes[i] == 0;
        if (of->sizes[i] &&
            (!lk_multiply_sizes(count, of->sizes[i], &count) || count > INT64_C(1) << 48))
            return -1;
    }
    return empty ? 0 : count;
}

size_t bytes_of(const tensor *of)
{
    return (size_t)count_of(&of->shape) * lk_type_bytes(of->type);
}

int64_t count_before(const shape *of, int axes)
{
    int64_t count = 1;
    for (int i = 0; i < of->rank - axes; i++)
        count *= of->sizes[i];
    return count;
}

int64_t size_from_end(const shape *of, int axis)
{
    return axis <= of->rank ? of->sizes[of->rank - axis] : 1;
}

outcome allocate_tensor(tensor *empty)
{
    if (count_of(&empty->shape) < 0)
        return REFUSE("%s: shape %s is over the limit of 2^48 elements", empty->name,
                      text_of(&empty->shape).text);
    empty->data = malloc(bytes_of(empty) + 1);
    if (!empty->data)
        return REFUSE("%s: no memory for %zu bytes of shape %s", empty->name, bytes_of(empty),
                      text_of(&empty->shape).text);
    return DONE;
}

static void convert_element(void *to, lk_type type, const void *from, lk_type from_type)
{
    lki_convert(to, type, (int)lk_type_bytes(type), from, from_type, (int)lk_type_bytes(from_type),
                LKI_NEAREST, 0);
}

static void *address_of(const tensor *of, int64_t index)
{
    return (char *)of->data + (size_t)index * lk_type_bytes(of->type);
}

static lk_type as_number(lk_type type)
{
    return type == LK_E2M1X2 || type == LK_E8M0 ? LK_U8 : type;
}

double element_of(const tensor *of, int64_t index)
{
    double value;
    convert_element(&value, LK_F64, address_of(of, index), as_number(of->type));
    return value;
}

void set_element(tensor *of, int64_t index, double value)
{
    convert_element(address_of(of, index), as_number(of->type), &value, LK_F64);
}

/* An integer would wrap, and a float be clamped, with nothing to show for it in the result. */
static outcome check_range(const tensor *given, lk_type type)
{
    int bits = 8 * (int)lk_type_bytes(type) - LKI_IS_SIGNED(type);
    for (int64_t i = 0, count = count_of(&given->shape); i < count; i++) {
        uint64_t wrapped = 0, clamped = 0;
        double value = element_of(given, i), end = ldexp(1, bits);
        convert_element(&wrapped, type, address_of(given, i), given->type);
        lki_convert(&clamped, type, (int)lk_type_bytes(type), address_of(given, i), given->type,
                    (int)lk_type_bytes(given->type), LKI_SATURATING, 0);
        bool fits =
            LKI_IS_INTEGER(given->type)
                ? wrapped == clamped
                : nearbyint(value) < end && nearbyint(value) >= (LKI_IS_SIGNED(type) ? -end : 0);
        if (!fits)
            return REFUSE("%s: element %" PRId64 " is %.17g, which %s cannot hold", given->name, i,
                          value, lk_type_name(type));
    }
    return DONE;
}

outcome convert_tensor(tensor *changed, lk_type type)
{
    if (changed->type == type)
        return DONE;
    if (!LKI_IS_SCALAR(type) || !LKI_IS_SCALAR(changed->type))
        return REFUSE(
            "%s: cannot convert %s to %s; fp4 comes already packed, in u8, with --from e2m1x2",
            changed->name, lk_type_name(changed->type), lk_type_name(type));
    if (LKI_IS_INTEGER(type))
        STEP(check_range(changed, type));
    tensor converted = {changed->name, type, changed->shape, NULL};
    STEP(allocate_tensor(&converted));
    for (int64_t i = 0, count = count_of(&changed->shape); i < count; i++)
        convert_element(address_of(&converted, i), type, address_of(changed, i), changed->type);
    free(changed->data);
    *changed = converted;
    return DONE;
}

void gather_strided(const tensor *out, const void *in, const int64_t *strides)
{
    size_t element = lk_type_bytes(out->type);
    int64_t index[MAX_RANK] = {0}, source = 0;
    for (int64_t i = 0, count = count_of(&out->shape); i < count; i++) {
        memcpy((char *)out->data + (size_t)i * element, (const char *)in + (size_t)source * element,
               element);
        for (int axis = out->shape.rank - 1; axis >= 0; axis--) {
            source += strides[axis];
            if (++index[axis] < out->shape.sizes[axis])
                break;
            source -= index[axis] * strides[axis];
            index[axis] = 0;
        }
    }
}
