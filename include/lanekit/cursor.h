/* A cursor moves through a layout by precomputed steps, with additions and carries in place of
 * divisions. It may leave the valid indices and come back. */
#ifndef LANEKIT_CURSOR_H
#define LANEKIT_CURSOR_H

#include <lanekit/layout.h>

typedef struct lk_cursor {
    lk_index index;
    lk_place place;
    int lki_own[LK_MAX_TRANSFORMS];   /* what each transform gave for its axis */
    int lki_other[LK_MAX_TRANSFORMS]; /* the index that an xor mixes in */
} lk_cursor;

typedef struct lk_step {
    lk_index lki_delta;
    int lki_quotients[LK_MAX_TRANSFORMS];
} lk_step;

LK_HOST_DEVICE bool lki_divides(lki_transform t)
{
    return t.kind == LKI_MERGE || t.kind == LKI_MODULO;
}

/* Returns a cursor at this index of the layout. */
LK_HOST_DEVICE lk_cursor lk_cursor_at(lk_layout layout, lk_index index)
{
    lk_cursor cursor;
    cursor.index = index;
    cursor.place.valid = lki_is_within(layout, index);
    LKI_EACH_TRANSFORM (i) {
        lki_transform t = layout.lki_transforms[i];
        index = lki_lower(t, index, true);
        cursor.lki_own[i] = lki_get(index, t.axis + (t.kind == LKI_MERGE));
        cursor.lki_other[i] = t.kind == LKI_XOR ? lki_get(index, t.a) : 0;
        cursor.place.valid &= lki_is_not_padding(t, cursor.lki_own[i]);
    }
    cursor.place.offset = lki_dot(layout.lki_strides, index);
    return cursor;
}

/* Applies a linear transform to a difference of indices, which drops the transform's constant
 * term. */
LK_HOST_DEVICE lk_index lki_lower_delta(lki_transform t, lk_index delta)
{
    t.a = t.kind == LKI_EMBED || t.kind == LKI_SWAP ? t.a : 0;
    return t.kind == LKI_XOR ? delta : lki_lower(t, delta, true);
}

/* Precomputes a step that adds `delta` to a cursor's index. Its entries may be negative. */
LK_HOST_DEVICE lk_step lk_step_of(lk_layout layout, lk_index delta)
{
    lk_step step;
    step.lki_delta = delta;
    LKI_EACH_TRANSFORM (i) {
        lki_transform t = layout.lki_transforms[i];
        step.lki_quotients[i] =
            lki_divides(t) ? lki_quotient(lki_get(delta, t.axis), t.divisor, true) : 0;
        delta = lki_lower_delta(t, delta);
    }
    return step;
}

/* One carry is enough, unless an outer transform has changed the difference by more than its own
 * carry. Only that case divides. */
LK_HOST_DEVICE int lki_carried(lk_divisor divisor, int remainder, int delta, int quotient)
{
    uint32_t sum = (uint32_t)remainder + (uint32_t)delta - (uint32_t)quotient * divisor.value;
    return quotient + (LKI_LIKELY(sum < 2 * divisor.value) ? sum >= divisor.value
                                                           : lki_quotient((int)sum, divisor, true));
}

/* Moves the cursor by the step, and updates its index and its place. */
LK_HOST_DEVICE void lk_cursor_move(lk_cursor *cursor, lk_layout layout, lk_step step)
{
    lk_index delta = step.lki_delta;
    LKI_EACH_AXIS (i)
        cursor->index.at[i] += delta.at[i];
    cursor->place.valid = lki_is_within(layout, cursor->index);
    LKI_EACH_TRANSFORM (i) {
        lki_transform t = layout.lki_transforms[i];
        int own = cursor->lki_own[i];
        if (lki_divides(t)) {
            int along = lki_get(delta, t.axis),
                quotient = lki_carried(t.divisor, own, along, step.lki_quotients[i]);
            delta = lki_lower_divided(
                t, delta, quotient, (int)((uint32_t)along - (uint32_t)quotient * t.divisor.value));
        } else if (t.kind == LKI_XOR) {
            int unmixed = (own ^ (cursor->lki_other[i] & t.b)) + lki_get(delta, t.axis);
            cursor->lki_other[i] += lki_get(delta, t.a);
            delta = lki_put(delta, t.axis, (unmixed ^ (cursor->lki_other[i] & t.b)) - own);
        } else {
            delta = lki_lower_delta(t, delta);
        }
        cursor->lki_own[i] = own + lki_get(delta, t.axis + (t.kind == LKI_MERGE));
        cursor->place.valid &= lki_is_not_padding(t, cursor->lki_own[i]);
    }
    cursor->place.offset += lki_dot(layout.lki_strides, delta);
}

/* Returns the index at position `step` of a snake-order walk over all indices of these lengths.
 * Each step of that walk changes one coordinate by one, so a cursor needs only unit steps. */
LK_HOST_DEVICE lk_index lk_snake_index(int rank, lk_index lengths, int step)
{
    lk_index index;
    LKI_EACH_AXIS (i) {
        int axis = LK_MAX_RANK - 1 - i, length = axis < rank ? lengths.at[axis] : 1,
            along = step % length;
        step /= length;
        index.at[axis] = step % 2 ? length - 1 - along : along;
    }
    return index;
}

#endif
