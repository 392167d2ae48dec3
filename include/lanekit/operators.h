/* Operators for reduce.h, beside lk_min and lk_max. Any function or macro of two values is one. */
#ifndef LANEKIT_OPERATORS_H
#define LANEKIT_OPERATORS_H

#include <lanekit/math.h>

#define lk_add(a, b) ((a) + (b))
#define lk_multiply(a, b) ((a) * (b))
#define lk_abs_max(a, b) lk_max(lk_abs(a), lk_abs(b))

typedef struct lk_indexed {
    float value;
    int32_t index;
} lk_indexed;

/* As NumPy's argmax: a NaN beats every number, and the lower index wins a tie. */
LK_HOST_DEVICE lk_indexed lk_arg_max(lk_indexed a, lk_indexed b)
{
    bool a_nan = lki_is_nan(a.value), b_nan = lki_is_nan(b.value);
    bool tie = a.value == b.value || (a_nan && b_nan);
    bool take_b = tie ? b.index < a.index : b_nan || b.value > a.value;
    lk_indexed best = {take_b ? b.value : a.value, take_b ? b.index : a.index};
    return best;
}

/* A running mean and variance. A zeroed value has seen nothing. */
typedef struct lk_welford {
    float mean;
    float squares; /* the sum of squared distances from the mean */
    int32_t count;
} lk_welford;

LK_HOST_DEVICE lk_welford lk_welford_of(float x)
{
    lk_welford one = {x, 0, 1};
    return one;
}

LK_HOST_DEVICE lk_welford lk_welford_merge(lk_welford a, lk_welford b)
{
    int32_t count = a.count + b.count;
    float share = count > 0 ? (float)b.count / (float)count : 0.0F;
    float delta = b.mean - a.mean;
    lk_welford both = {a.mean + delta * share,
                       a.squares + b.squares + delta * share * (float)a.count * delta, count};
    return both;
}

/* The population variance. */
LK_HOST_DEVICE float lk_welford_variance(lk_welford seen)
{
    return seen.squares / (float)seen.count;
}

#endif
