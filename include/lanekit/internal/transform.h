/* The transforms behind layout.h. No array here is indexed by a variable, only walked by unrolled
 * loops, so that a layout dissolves into registers and constants. Arithmetic on an invalid index
 * may wrap, so it is unsigned. */
#ifndef LANEKIT_INTERNAL_TRANSFORM_H
#define LANEKIT_INTERNAL_TRANSFORM_H

#include <lanekit/index.h>

#define LK_MAX_RANK 6
#define LK_MAX_TRANSFORMS 10

#define LKI_EACH_AXIS(i) \
    LKI_UNROLL           \
    for (int i = 0; i < LK_MAX_RANK; i++)
#define LKI_EACH_TRANSFORM(i) \
    LKI_UNROLL                \
    for (int i = 0; i < LK_MAX_TRANSFORMS; i++)

/* Without loops, a layout compiles several times as fast. */
#define LKI_FOR_AXES(X) X(0) X(1) X(2) X(3) X(4) X(5)
#if LKI_FOLDS_LOOPS_SLOWLY
#define LKI_FOR_TRANSFORMS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9)
#else /* where this loop gives the better code */
#define LKI_FOR_TRANSFORMS(X)   \
    LKI_EACH_TRANSFORM (each) { \
        X(each)                 \
    }
#endif

typedef struct lk_index {
    int at[LK_MAX_RANK];
} lk_index;

enum {
    LKI_NONE,
    LKI_PAD,
    LKI_SLICE,
    LKI_FREEZE,
    LKI_INSERT,
    LKI_EMBED,
    LKI_MERGE,
    LKI_MODULO,
    LKI_XOR,
    LKI_SWAP
};

typedef struct lki_transform {
    int kind, axis;
    int a, b; /* as the function in layout.h that makes each kind passes them */
    lk_divisor divisor;
} lki_transform;

LK_HOST_DEVICE lki_transform lki_transform_of(int kind, int axis, int a, int b)
{
    lki_transform transform = {kind, axis, a, b, {1, 0, 0}};
    return transform;
}

LK_HOST_DEVICE lk_divisor lki_divisor_or_one(int value)
{
    lk_divisor divisor = {1, 0, 0}, made;
    return value > 0 && lk_make_divisor((uint32_t)value, &made) ? made : divisor;
}

LK_HOST_DEVICE int lki_get(lk_index index, int axis)
{
#define LKI_OR_IF_ASKED(i) | (index.at[i] & -((i) == axis))
    return 0 LKI_FOR_AXES(LKI_OR_IF_ASKED);
#undef LKI_OR_IF_ASKED
}

LK_HOST_DEVICE lk_index lki_put(lk_index index, int axis, int value)
{
#define LKI_PUT_IF_ASKED(i) (i) == axis ? value : index.at[i],
    lk_index changed = {{LKI_FOR_AXES(LKI_PUT_IF_ASKED)}};
#undef LKI_PUT_IF_ASKED
    return changed;
}

/* Replaces `removed` entries from `axis` on by `added`, which differs from it by at most one. */
LK_HOST_DEVICE lk_index lki_splice(lk_index index, int axis, int removed, int added, int first,
                                   int second, int filler)
{
    const int *at = index.at;
    lk_index later = {{at[1], at[2], at[3], at[4], at[5], filler}};
    lk_index earlier = {{0, at[0], at[1], at[2], at[3], at[4]}};
    lk_index moved = added > removed ? earlier : added < removed ? later : index;
#define LKI_SPLICED(i) \
    (i) < axis ? at[i] : (i) >= axis + added ? moved.at[i] : (i) == axis ? first : second,
    lk_index spliced = {{LKI_FOR_AXES(LKI_SPLICED)}};
#undef LKI_SPLICED
    return spliced;
}

/* Rounds down if `may_be_negative`. The compiler divides by a constant better than a divisor does.
 */
LK_HOST_DEVICE int lki_quotient(int n, lk_divisor divisor, bool may_be_negative)
{
    uint32_t flip = may_be_negative && n < 0 ? UINT32_MAX : 0, size = (uint32_t)n ^ flip;
    return (
        int)((LKI_IS_CONSTANT(divisor.value) ? size / divisor.value : lk_divide(size, divisor)) ^
             flip);
}

/* For a merge or a modulo, once its index is divided. */
LK_HOST_DEVICE lk_index lki_lower_divided(lki_transform t, lk_index index, int quotient, int rest)
{
    return t.kind == LKI_MERGE ? lki_splice(index, t.axis, 1, 2, quotient, rest, 0)
                               : lki_put(index, t.axis, rest);
}

/* The index one transform further down. */
LK_HOST_DEVICE lk_index lki_lower(lki_transform t, lk_index index, bool may_be_negative)
{
    uint32_t own = (uint32_t)lki_get(index, t.axis), a = (uint32_t)t.a, b = (uint32_t)t.b;
    switch (t.kind) {
    case LKI_PAD: return lki_put(index, t.axis, (int)(own - a));
    case LKI_SLICE: return lki_put(index, t.axis, (int)(own + a));
    case LKI_FREEZE: return lki_splice(index, t.axis, 0, 1, t.a, 0, 0);
    case LKI_INSERT: return lki_splice(index, t.axis, 1, 0, 0, 0, 0);
    case LKI_EMBED:
        return lki_splice(index, t.axis, 2, 1,
                          (int)(own * a + (uint32_t)lki_get(index, t.axis + 1) * b), 0, 0);
    case LKI_MERGE:
    case LKI_MODULO: {
        int quotient = lki_quotient((int)own, t.divisor, may_be_negative);
        uint32_t rest = LKI_IS_CONSTANT(t.divisor.value) && !may_be_negative
                            ? own % t.divisor.value
                            : own - (uint32_t)quotient * t.divisor.value;
        return lki_lower_divided(t, index, quotient, (int)rest);
    }
    case LKI_XOR: return lki_put(index, t.axis, (int)own ^ (lki_get(index, t.a) & t.b));
    case LKI_SWAP: return lki_put(lki_put(index, t.axis, lki_get(index, t.a)), t.a, (int)own);
    default: return index;
    }
}

LK_HOST_DEVICE bool lki_is_not_padding(lki_transform t, int lowered)
{
    return t.kind != LKI_PAD || (unsigned)lowered < (unsigned)t.b;
}

#endif
