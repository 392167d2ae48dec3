/* Operators for the reductions and scans of reduce.h. lk_min, lk_max, or any other function or
 * macro that combines two values, can serve as an operator too. */
#ifndef LANEKIT_OPERATORS_H
#define LANEKIT_OPERATORS_H

#include <lanekit/math.h>

/* These return the sum, the product, and the larger absolute value. */
#define lk_add(a, b) ((a) + (b))
#define lk_multiply(a, b) ((a) * (b))
#define lk_abs_max(a, b) lk_max(lk_abs(a), lk_abs(b))

/* Holds a value and its position, for lk_arg_max. */
typedef struct lk_indexed {
    float value;
    int32_t index;
} lk_indexed;

/* Returns the larger value with its index. As in NumPy's argmax, a NaN beats every number, and the
 * lower index wins a tie. */
LK_HOST_DEVICE lk_indexed lk_arg_max(lk_indexed a, lk_indexed b)
{
    bool a_nan = lki_is_nan(a.value), b_nan = lki_is_nan(b.value);
    bool tie = a.value == b.value || (a_nan && b_nan);
    bool take_b = tie ? b.index < a.index : b_nan || b.value > a.value;
    lk_indexed best = {take_b ? b.value : a.value, take_b ? b.index : a.index};
    return best;
}

/* Holds a running mean and variance, for Welford's algorithm. A zeroed value has no samples. */
typedef struct lk_welford {
    float mean;
    float squares; /* the sum of squared distances from the mean */
    int32_t count;
} lk_welford;

/* Returns the statistics of the single sample x. */
LK_HOST_DEVICE lk_welford lk_welford_of(float x)
{
    lk_welford one = {x, 0, 1};
    return one;
}

/* Returns the statistics of both sets of samples together. */
LK_HOST_DEVICE lk_welford lk_welford_merge(lk_welford a, lk_welford b)
{
    int32_t count = a.count + b.count;
    float share = count > 0 ? (float)b.count / (float)count : 0.0F;
    float delta = b.mean - a.mean;
    lk_welford both = {a.mean + delta * share,
                       a.squares + b.squares + delta * share * (float)a.count * delta, count};
    return both;
}

/* Returns the population variance. */
LK_HOST_DEVICE float lk_welford_variance(lk_welford seen)
{
    return seen.squares / (float)seen.count;
}

#endif
