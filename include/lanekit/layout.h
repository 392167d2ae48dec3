/* A layout maps a tensor's indices to an offset, and says whether a valid element lies there.
 *
 * It is a plain value, for the host and for kernels. It starts as lengths and strides, and each
 * transform returns a new layout with other axes. An axis that a transform does not name passes
 * through, and the compiler folds whatever is constant. A transform with bad arguments returns a
 * layout that has an lk_layout_error, and in which no index is valid. */
#ifndef LANEKIT_LAYOUT_H
#define LANEKIT_LAYOUT_H

#include <lanekit/internal/transform.h>

typedef struct lk_strides {
    int64_t at[LK_MAX_RANK];
} lk_strides;

typedef struct lk_layout {
    int rank;
    lk_index lengths;
    int lki_base_rank;
    lk_index lki_base_lengths;
    lk_strides lki_strides;
    int64_t lki_span;
    lki_transform lki_transforms[LK_MAX_TRANSFORMS]; /* the latest first */
    int lki_error;
} lk_layout;

/* These make an lk_index, as in LK_INDEX(i, j), and lk_strides, as in LK_STRIDES(n, 1). Entries
 * that are left out are zero. */
#define LK_INDEX(...) LKI_SIX(lki_index, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define LK_STRIDES(...) LKI_SIX(lki_strides, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define LKI_SIX(function, a, b, c, d, e, f, ...) function(a, b, c, d, e, f)

LK_HOST_DEVICE lk_index lki_index(int a, int b, int c, int d, int e, int f)
{
    lk_index index = {{a, b, c, d, e, f}};
    return index;
}

LK_HOST_DEVICE lk_strides lki_strides(int64_t a, int64_t b, int64_t c, int64_t d, int64_t e,
                                      int64_t f)
{
    lk_strides strides = {{a, b, c, d, e, f}};
    return strides;
}

enum { LKI_BAD_SHAPE = 1, LKI_BAD_AXIS, LKI_BAD_LENGTH, LKI_TOO_MANY };

/* Returns NULL for a valid layout, or else what was wrong with the first step that failed. */
LK_HOST_DEVICE const char *lk_layout_error(lk_layout layout)
{
    switch (layout.lki_error) {
    case 0: return NULL;
    case LKI_BAD_SHAPE:
        return "a layout has up to 6 axes, no negative length or stride, and spans under 2^62 "
               "elements";
    case LKI_BAD_AXIS: return "a transform names an axis that the layout lacks";
    case LKI_BAD_LENGTH:
        return "a transform's numbers do not fit its axis, or make a length of 2^31 or more";
    default: return "a layout has at most 6 axes and 10 transforms";
    }
}

/* Returns a layout with these lengths, and these strides in elements. */
LK_HOST_DEVICE lk_layout lk_layout_strided(int rank, lk_index lengths, lk_strides strides)
{
    lk_layout layout;
    LKI_SET_BYTES(&layout, 0, sizeof layout);
    bool fits = rank >= 0 && rank <= LK_MAX_RANK, empty = false;
    uint64_t span = 1;
    LKI_EACH_AXIS (i) {
        int length = i < rank ? lengths.at[i] : 1;
        uint64_t stride = i < rank ? (uint64_t)strides.at[i] : 0,
                 steps = length > 0 ? (uint64_t)length - 1 : 0;
        span += steps * stride;
        fits = fits && length >= 0 && stride >> 62 == 0 && (stride >> 31) * steps >> 31 == 0 &&
               span >> 62 == 0;
        empty = empty || length == 0;
        layout.lengths.at[i] = layout.lki_base_lengths.at[i] = length;
        layout.lki_strides.at[i] = (int64_t)stride;
    }
    layout.rank = layout.lki_base_rank = rank;
    layout.lki_span = empty || !fits ? 0 : (int64_t)span;
    layout.lki_error = fits ? 0 : LKI_BAD_SHAPE;
    return layout;
}

/* Returns a row-major layout with no gaps. */
LK_HOST_DEVICE lk_layout lk_layout_packed(int rank, lk_index lengths)
{
    lk_strides strides;
    uint64_t stride = 1;
    LKI_EACH_AXIS (i) {
        int axis = LK_MAX_RANK - 1 - i;
        strides.at[axis] = (int64_t)stride;
        stride *= axis < rank ? (uint64_t)lengths.at[axis] : 1;
    }
    return lk_layout_strided(rank, lengths, strides);
}

/* Returns how many elements a buffer must have to hold the layout, from its first to its last. */
LK_HOST_DEVICE int64_t lk_layout_span(lk_layout layout)
{
    return layout.lki_span;
}

/* Returns the length of an axis. */
LK_HOST_DEVICE int lk_layout_length(lk_layout layout, int axis)
{
    return lki_get(layout.lengths, axis);
}

/* Adds a transform, which replaces `removed` axes, starting at its own, with `added` new ones. */
LK_HOST_DEVICE lk_layout lki_push(lk_layout layout, lki_transform transform, int removed, int added,
                                  int64_t first_length, int64_t second_length, bool fits)
{
    int axis = transform.axis, error = 0;
    if (!fits || (uint64_t)first_length > INT32_MAX || (uint64_t)second_length > INT32_MAX)
        error = LKI_BAD_LENGTH;
    if (axis < 0 || axis > layout.rank - removed)
        error = LKI_BAD_AXIS;
    if (layout.rank + added - removed > LK_MAX_RANK ||
        layout.lki_transforms[LK_MAX_TRANSFORMS - 1].kind != LKI_NONE)
        error = LKI_TOO_MANY;
    layout.lki_error = layout.lki_error ? layout.lki_error : error;
#define LKI_PASS_DOWN(i)                                                                   \
    layout.lki_transforms[LK_MAX_TRANSFORMS - 1 - (i)] =                                   \
        (i) < LK_MAX_TRANSFORMS - 1                                                        \
            ? layout.lki_transforms[(2 * LK_MAX_TRANSFORMS - 2 - (i)) % LK_MAX_TRANSFORMS] \
            : transform;
    LKI_FOR_TRANSFORMS(LKI_PASS_DOWN)
#undef LKI_PASS_DOWN
    layout.lengths =
        lki_splice(layout.lengths, axis, removed, added, (int)first_length, (int)second_length, 1);
    layout.rank += added - removed;
    return layout;
}

/* Pads the axis with invalid elements at its start and its end. */
LK_HOST_DEVICE lk_layout lk_layout_pad(lk_layout layout, int axis, int before, int after)
{
    int length = lk_layout_length(layout, axis);
    return lki_push(layout, lki_transform_of(LKI_PAD, axis, before, length), 1, 1,
                    (int64_t)length + before + after, 0, before >= 0 && after >= 0);
}

/* Keeps the axis's indices from `begin` up to, but not including, `end`. */
LK_HOST_DEVICE lk_layout lk_layout_slice(lk_layout layout, int axis, int begin, int end)
{
    return lki_push(layout, lki_transform_of(LKI_SLICE, axis, begin, end), 1, 1,
                    (int64_t)end - begin, 0, begin >= 0 && end <= lk_layout_length(layout, axis));
}

/* Fixes the axis at one index, and removes it. */
LK_HOST_DEVICE lk_layout lk_layout_freeze(lk_layout layout, int axis, int index)
{
    return lki_push(layout, lki_transform_of(LKI_FREEZE, axis, index, 0), 1, 0, 0, 0,
                    index >= 0 && index < lk_layout_length(layout, axis));
}

/* Inserts a broadcast axis, along which the element stays the same. */
LK_HOST_DEVICE lk_layout lk_layout_insert(lk_layout layout, int axis, int length)
{
    return lki_push(layout, lki_transform_of(LKI_INSERT, axis, length, 0), 0, 1, length, 0, true);
}

/* Replaces the axis with two, whose indices (i, j) map to i * first_step + j * second_step. A
 * convolution's windows are an example. */
LK_HOST_DEVICE lk_layout lk_layout_embed(lk_layout layout, int axis, int first_length,
                                         int first_step, int second_length, int second_step)
{
    int64_t last =
        ((int64_t)first_length - 1) * first_step + ((int64_t)second_length - 1) * second_step;
    return lki_push(layout, lki_transform_of(LKI_EMBED, axis, first_step, second_step), 1, 2,
                    first_length, second_length,
                    first_step >= 0 && second_step >= 0 && last < lk_layout_length(layout, axis));
}

/* Splits the axis into two. The second has the length `inner`, which must divide the old length. */
LK_HOST_DEVICE lk_layout lk_layout_unmerge(lk_layout layout, int axis, int inner)
{
    int length = lk_layout_length(layout, axis), outer = inner > 0 ? length / inner : 0;
    return lki_push(layout, lki_transform_of(LKI_EMBED, axis, inner, 1), 1, 2, outer, inner,
                    inner > 0 && outer * inner == length);
}

/* Merges the axis with the next. `inner` is the next one's length, as a divisor made on the
 * host. */
LK_HOST_DEVICE lk_layout lk_layout_merge_by(lk_layout layout, int axis, lk_divisor inner)
{
    int length = lk_layout_length(layout, axis + 1);
    lki_transform merge = {LKI_MERGE, axis, 0, 0, inner};
    return lki_push(layout, merge, 2, 1, (int64_t)lk_layout_length(layout, axis) * length, 0,
                    inner.value == (uint32_t)length || length == 0);
}

/* Merges the axis with the next. Use it on the host or with a constant length, because making the
 * divisor takes a 64-bit division. */
LK_HOST_DEVICE lk_layout lk_layout_merge(lk_layout layout, int axis)
{
    return lk_layout_merge_by(layout, axis, lki_divisor_or_one(lk_layout_length(layout, axis + 1)));
}

/* Gives the axis a new length, and takes its index modulo the old one. */
LK_HOST_DEVICE lk_layout lk_layout_modulo(lk_layout layout, int axis, int length)
{
    int period = lk_layout_length(layout, axis);
    lki_transform modulo = {LKI_MODULO, axis, 0, 0, lki_divisor_or_one(period)};
    return lki_push(layout, modulo, 1, 1, length, 0, period > 0);
}

/* Xors the index of axis `by`, modulo the length, into this axis, whose length is a power of two.
 */
LK_HOST_DEVICE lk_layout lk_layout_xor(lk_layout layout, int axis, int by)
{
    int length = lk_layout_length(layout, axis);
    return lki_push(layout, lki_transform_of(LKI_XOR, axis, by, length - 1), 1, 1, length, 0,
                    length > 0 && (length & (length - 1)) == 0 && by >= 0 && by < layout.rank &&
                        by != axis);
}

/* Swaps two axes. */
LK_HOST_DEVICE lk_layout lk_layout_swap(lk_layout layout, int axis, int other)
{
    int length = lk_layout_length(layout, axis);
    layout = lki_push(layout, lki_transform_of(LKI_SWAP, axis, other, 0), 1, 1,
                      lk_layout_length(layout, other), 0, other >= 0 && other < layout.rank);
    layout.lengths = lki_put(layout.lengths, other, length);
    return layout;
}

LK_HOST_DEVICE bool lki_is_within(lk_layout layout, lk_index index)
{
    bool within = layout.lki_error == 0;
    LKI_EACH_AXIS (i)
        within &= i >= layout.rank || (unsigned)index.at[i] < (unsigned)layout.lengths.at[i];
    return within;
}

LK_HOST_DEVICE int64_t lki_dot(lk_strides strides, lk_index index)
{
    uint64_t sum = 0;
    LKI_EACH_AXIS (i)
        sum += (uint64_t)strides.at[i] * (uint64_t)index.at[i];
    return (int64_t)sum;
}

/* Applies one transform to the index, and returns false if the result lies in padding. */
LK_HOST_DEVICE bool lki_lower_in_place(lki_transform t, lk_index *index)
{
    *index = lki_lower(t, *index, false);
    return lki_is_not_padding(t, lki_get(*index, t.axis));
}

/* Returns the place of the element at this index. The place is invalid if the index lies outside
 * the lengths or in padding, and its offset then means nothing. */
LK_HOST_DEVICE lk_place lk_layout_at(lk_layout layout, lk_index index)
{
    bool valid = lki_is_within(layout, index);
#define LKI_GO_DOWN(i) valid &= lki_lower_in_place(layout.lki_transforms[i], &index);
    LKI_FOR_TRANSFORMS(LKI_GO_DOWN)
#undef LKI_GO_DOWN
    /* With constant lengths and strides, the compiler keeps only one of the two sums. */
    uint32_t narrow = 0;
    LKI_EACH_AXIS (i)
        narrow += (uint32_t)layout.lki_strides.at[i] * (uint32_t)index.at[i];
    bool is_small = layout.lki_span <= UINT32_MAX;
    lk_place place = {is_small ? narrow : lki_dot(layout.lki_strides, index), valid};
    return place;
}

#endif
