/* The rules of a tensor map, which are those in cuda.h's comment on cuTensorMapEncodeTiled. */
#include "runtime/backend.h"
#include "runtime/error.h"

#include <lanekit/convert.h>
#include <lanekit/target/terms.h>

#include <inttypes.h>
#include <string.h>

#define BROKEN(...) INVALID("tensor map: " __VA_ARGS__)

static lk_status verify_shape(const lk_tensor_map *map, uint64_t element)
{
    for (int i = 0; i < map->rank; i++) {
        if (map->dims[i] < 1 || map->dims[i] > UINT64_C(1) << 32)
            return BROKEN("dimension %d is %" PRIu64 ", outside 1 to 2^32", i, map->dims[i]);
        if (map->box[i] < 1 || map->box[i] > 256)
            return BROKEN("box size %" PRIu32 " in dimension %d is outside 1 to 256", map->box[i],
                          i);
        if (map->element_strides[i] < 1 || map->element_strides[i] > 8)
            return BROKEN("element stride %" PRIu32 " in dimension %d is outside 1 to 8",
                          map->element_strides[i], i);
    }
    for (int i = 0; i + 1 < map->rank; i++) {
        uint64_t stride = map->strides[i], inner = i == 0 ? element : map->strides[i - 1];
        if (stride >> 40)
            return BROKEN("stride %" PRIu64 " is not below 2^40", stride);
        if (stride % 16)
            return BROKEN("stride %" PRIu64 " is not a multiple of 16 bytes", stride);
        if (stride / inner < map->dims[i])
            return BROKEN("stride %" PRIu64 " is less than the %" PRIu64 " x %" PRIu64
                          " bytes of dimension %d",
                          stride, map->dims[i], inner, i);
    }
    return LK_OK;
}

lk_status lk_tensor_map_verify(const lk_tensor_map *map)
{
    REQUIRE(map);
    uint64_t element = lk_type_bytes(map->type), row = map->box[0] * element;
    if (!LKI_IS_SCALAR(map->type))
        return BROKEN("type %s is not a scalar type", lk_type_name(map->type));
    if (map->rank < 1 || map->rank > LK_MAX_MAP_RANK)
        return BROKEN("rank %d is outside 1 to 5", map->rank);
    if (!lk_is_aligned(map->base, 16))
        return BROKEN("base %p is not a multiple of 16", map->base);
    TRY(verify_shape(map, element));
    if (row % 16)
        return BROKEN("the box's inner size, %" PRIu64 " bytes, is not a multiple of 16", row);
    if (map->swizzle != 0 && map->swizzle != 32 && map->swizzle != 64 && map->swizzle != 128)
        return BROKEN("swizzle %d is not none, 32, 64 or 128", map->swizzle);
    if (map->swizzle && row > (uint64_t)map->swizzle)
        return BROKEN("the box's inner size, %" PRIu64 " bytes, is over the swizzle of %d", row,
                      map->swizzle);
    if (map->l2_promotion != 0 && map->l2_promotion != 64 && map->l2_promotion != 128 &&
        map->l2_promotion != 256)
        return BROKEN("L2 promotion %d is not none, 64, 128 or 256", map->l2_promotion);
    if (map->nan_fill && (!LKI_IS_FLOAT(map->type) || LKI_IS_FP8(map->type)))
        return BROKEN("NaN fill needs f16, bf16, f32 or f64, not %s", lk_type_name(map->type));
    return LK_OK;
}

enum { KEY_WORDS = 6 + 4 * LK_MAX_MAP_RANK };

/* Everything that makes one map differ from another. */
static void key_of(const lk_tensor_map *map, uint64_t key[KEY_WORDS])
{
    const uint64_t head[KEY_WORDS] = {map->type,
                                      (uint64_t)map->rank,
                                      (uintptr_t)map->base,
                                      (uint64_t)map->swizzle,
                                      (uint64_t)map->l2_promotion,
                                      map->nan_fill};
    memcpy(key, head, sizeof head);
    for (int i = 0; i < map->rank && i < LK_MAX_MAP_RANK; i++) {
        const uint64_t own[] = {map->dims[i], i ? map->strides[i - 1] : 0, map->box[i],
                                map->element_strides[i]};
        memcpy(key + 6 + 4 * i, own, sizeof own);
    }
}

int lk_tensor_map_compare(const lk_tensor_map *a, const lk_tensor_map *b)
{
    if (!a || !b)
        return (a != NULL) - (b != NULL);
    uint64_t left[KEY_WORDS], right[KEY_WORDS];
    key_of(a, left);
    key_of(b, right);
    for (int i = 0; i < KEY_WORDS; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

uint64_t lk_tensor_map_hash(const lk_tensor_map *map)
{
    uint64_t key[KEY_WORDS] = {0}, hash = 0;
    if (map)
        key_of(map, key);
    for (int i = 0; i < KEY_WORDS; i++)
        hash = (uint64_t)lk_random(hash, key[i]) << 32 | lk_random(~hash, key[i]);
    return hash;
}

lk_status lk_tensor_map_encode(lk_device *device, lk_tensor_map *map)
{
    REQUIRE(device);
    TRY(lk_tensor_map_verify(map));
    REQUIRE(map->base);
    lk_tensor_map ready = *map;
    uint64_t row = map->box[0] * lk_type_bytes(map->type), bytes = 16, span = row;
    for (int i = 0; i < map->rank; i++) {
        int64_t taken =
            i == 0 ? (int64_t)row / 16 : lk_ceil_div(map->box[i], map->element_strides[i]);
        (void)!lk_make_divisor((uint32_t)taken, &ready.lki_taken[i]);
        bytes *= (uint64_t)taken;
        span += i == 0 ? 0
                       : ((map->box[i] < map->dims[i] ? map->box[i] : map->dims[i]) - 1) *
                             map->strides[i - 1];
    }
    const lk_device_info *info = lk_device_describe(device);
    if (bytes > info->max_shared_bytes)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "tensor map: a box of %" PRIu64 " bytes is over the %zu of LDS that %s has",
                    bytes, info->max_shared_bytes, info->arch);
    if (span > LK_MAX_WINDOW_BYTES)
        return FAIL(LK_ERROR_UNSUPPORTED,
                    "tensor map: a box spans %" PRIu64
                    " bytes of the tensor, and the limit is 4 GiB",
                    span);
    ready.lki_box_bytes = (uint32_t)bytes;
    ready.lki_encoded[0] = lk_tensor_map_hash(map);
    /* cuda.h says that the first element stride is ignored, but the PTX manual that it must be 1.
     */
    ready.element_strides[0] = 1;
    if (device->backend->encode_tensor_map)
        TRY(device->backend->encode_tensor_map(device, &ready));
    ready.element_strides[0] = map->element_strides[0];
    *map = ready;
    return LK_OK;
}
