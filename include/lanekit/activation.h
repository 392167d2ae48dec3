/* Activation functions, for the host and for kernels. Each returns NaN for a NaN. */
#ifndef LANEKIT_ACTIVATION_H
#define LANEKIT_ACTIVATION_H

#include <lanekit/math.h>

typedef enum lk_activation {
    LK_ACTIVATION_NONE = 0,
    LK_ACTIVATION_RELU = 1,
    LK_ACTIVATION_GELU = 2,      /* the exact form, with erf */
    LK_ACTIVATION_GELU_TANH = 3, /* the approximation that GPT-2 uses */
    LK_ACTIVATION_SILU = 4,
    LK_ACTIVATION_SIGMOID = 5,
    LK_ACTIVATION_TANH = 6,
} lk_activation;

/* Returns max(x, 0). */
LK_HOST_DEVICE float lk_relu(float x)
{
    return x < 0 ? 0.0F : x;
}

/* Holds an exponent of two, at most zero, as the sum high + low. Rounding it to one float would put
 * an error into the result that grows with the exponent's magnitude. */
typedef struct lki_power {
    float high, low;
} lki_power;

/* Holds 2^power as value * scale, so that a product with `value` loses no bits even where 2^power
 * is subnormal. */
typedef struct lki_decay {
    float value, scale;
} lki_decay;

LK_HOST_DEVICE lki_decay lki_decay_by(lki_power power)
{
    bool tiny = power.high < -64;
    float rough = lk_exp2_normal(tiny ? power.high + 64 : power.high);
    lki_decay decay = {lk_fma(rough, power.low * 0x1.62e43p-1F, rough), tiny ? 0x1p-64F : 1.0F};
    return decay;
}

/* Returns -size * (high + low), with the product's rounding error in the low part. */
LK_HOST_DEVICE lki_power lki_power_of(float size, float high, float low)
{
    float product = -size * high;
    lki_power power = {product, lk_fma(-size, low, lk_fma(-size, high, -product))};
    return power;
}

LK_HOST_DEVICE float lki_size_up_to(float x, float most)
{
    return lki_fabsf(x) > most ? most : lki_fabsf(x);
}

/* Returns sigmoid(u), times x if `gates`, where u has the sign of x and e^-|u| is 2^power. */
LK_HOST_DEVICE float lki_logistic(float x, lki_power power, bool gates)
{
    lki_decay decay = lki_decay_by(power);
    /* The clamp makes -infinity give zero, where -infinity * 0 would be NaN. */
    float factor = !gates ? 1.0F : x < -128 ? -128.0F : x;
    float quotient =
        (x < 0 ? factor * decay.value : factor) / lk_fma(decay.value, decay.scale, 1.0F);
    return x < 0 ? quotient * decay.scale : quotient;
}

LK_HOST_DEVICE lki_power lki_sigmoid_power(float x)
{
    return lki_power_of(lki_size_up_to(x, 128), 0x1.715476p0F, 0x1.4ae0cp-26F);
}

/* (1 + tanh(u)) / 2 equals sigmoid(2 u), which has no cancellation. The exponent 2 u / ln 2 is x (a
 * + b x^2), and `a` has so few bits that a - slope is exact. */
LK_HOST_DEVICE lki_power lki_gelu_tanh_power(float x)
{
    const float a = 0x1.26aecp1F, a_rest = 0x1.0de73ap-22F, b = 0x1.a5a7dp-4F,
                b_rest = -0x1.151aacp-29F;
    float size = lki_size_up_to(x, 16), square = size * size, slope = lk_fma(b, square, a);
    float rest = lk_fma(b, lk_fma(size, size, -square), lk_fma(b_rest, square, a_rest));
    return lki_power_of(size, slope, lk_fma(b, square, a - slope) + rest);
}

/* Returns 1 / (1 + e^-x). */
LK_HOST_DEVICE float lk_sigmoid(float x)
{
    return lki_logistic(x, lki_sigmoid_power(x), false);
}

/* Returns x * sigmoid(x). */
LK_HOST_DEVICE float lk_silu(float x)
{
    return lki_logistic(x, lki_sigmoid_power(x), true);
}

/* Returns GELU's approximation, x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3))) / 2. */
LK_HOST_DEVICE float lk_gelu_tanh(float x)
{
    return lki_logistic(x, lki_gelu_tanh_power(x), true);
}

/* Returns x * (1 + erf(x / sqrt(2))) / 2. It uses the normal distribution's tail, because 1 + erf
 * cancels for negative x. That tail is e^(-x^2 / 2) times a smooth function, to which the
 * polynomial is a minimax fit. */
LK_HOST_DEVICE float lk_gelu(float x)
{
    const float half_log2e = 0x1.715476p-1F, half_log2e_rest = 0x1.4ae0cp-27F;
    float size = lki_size_up_to(x, 16), square = size * size, t = 1 / lk_fma(size, 0.375F, 1.0F);
    lki_power power = lki_power_of(square, half_log2e, half_log2e_rest);
    power.low = lk_fma(lk_fma(size, size, -square), -half_log2e, power.low);
    lki_decay decay = lki_decay_by(power);
    float smooth = t * LKI_POLYNOMIAL(t, 0.0208993871F, -0.134001225F, 0.344836056F, -0.424009204F,
                                      0.215563491F, -0.0561583675F, 0.108109698F, 0.125283062F,
                                      0.14988403F, 0.14959307F);
    float tail = size * smooth * decay.value * decay.scale;
    return x < 0 ? -tail : x - tail;
}

/* Applies an activation that is chosen at run time. Three of them share one sigmoid, which keeps
 * the code small. */
LK_HOST_DEVICE float lk_activate(lk_activation which, float x)
{
    switch (which) {
    case LK_ACTIVATION_NONE: return x;
    case LK_ACTIVATION_RELU: return lk_relu(x);
    case LK_ACTIVATION_GELU: return lk_gelu(x);
    case LK_ACTIVATION_TANH: return lk_tanh(x);
    default: break;
    }
    lki_power power =
        which == LK_ACTIVATION_GELU_TANH ? lki_gelu_tanh_power(x) : lki_sigmoid_power(x);
    return lki_logistic(x, power, which != LK_ACTIVATION_SIGMOID);
}

#endif
