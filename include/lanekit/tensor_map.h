/* A tensor map describes a tensor and a box, which is the shape of one tile of it. With a map, one
 * call from tensor_copy.h moves a tile between global memory and LDS. A map is a plain value: start
 * from zeros, and copy it by assignment. */
#ifndef LANEKIT_TENSOR_MAP_H
#define LANEKIT_TENSOR_MAP_H

#include <lanekit/index.h>
#include <lanekit/runtime.h>
#include <lanekit/types.h>

#define LK_MAX_MAP_RANK 5
/* A map's text has at most this many bytes, which is enough for lk_tensor_map_print. */
#define LK_MAX_MAP_TEXT 1024

/* Dimensions come innermost first. */
typedef struct __attribute__((aligned(128))) lk_tensor_map {
    uint64_t lki_encoded[16]; /* first, since its address is the map's */
    lk_type type;
    int rank;
    void *base;
    uint64_t dims[LK_MAX_MAP_RANK];
    uint64_t strides[LK_MAX_MAP_RANK - 1]; /* in bytes, from the second dimension on */
    uint32_t box[LK_MAX_MAP_RANK];
    uint32_t element_strides[LK_MAX_MAP_RANK]; /* 1 takes every element; the first is ignored */
    int swizzle;                               /* 0, 32, 64 or 128 bytes */
    int l2_promotion;                          /* 0, 64, 128 or 256 bytes */
    bool nan_fill;                             /* outside the tensor, loads give NaN and not zero */
    lk_divisor lki_taken[LK_MAX_MAP_RANK];     /* the box's 16-byte chunks per row, then its rows */
    uint32_t lki_box_bytes;
} lk_tensor_map;

LKI_BEGIN_C

/* Checks the map against the rules of cuTensorMapEncodeTiled, and names the first that it
 * breaks. */
LK_API lk_status lk_tensor_map_verify(const lk_tensor_map *map);
/* Verifies the map, and encodes it for the device's kernels. Call it again after any change. */
LK_API lk_status lk_tensor_map_encode(lk_device *device, lk_tensor_map *map);

/* These order two maps, as strcmp orders strings, and hash one. Both use only the public members,
 * up to the rank. */
LK_API int lk_tensor_map_compare(const lk_tensor_map *a, const lk_tensor_map *b);
LK_API uint64_t lk_tensor_map_hash(const lk_tensor_map *map);

/* These parse and print text such as "f32 dims=1732,64 strides=6928 box=32,8 swizzle=128". Both
 * verify the map. */
LK_API lk_status lk_tensor_map_parse(const char *text, lk_tensor_map *map);
LK_API lk_status lk_tensor_map_print(const lk_tensor_map *map, char *text, size_t capacity);

LKI_END_C

#endif
