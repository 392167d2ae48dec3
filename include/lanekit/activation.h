/* Activation functions, on the host and in kernels. NaN stays NaN. */
#ifndef LANEKIT_ACTIVATION_H
#define LANEKIT_ACTIVATION_H

#include <lanekit/math.h>

typedef enum lk_activation {
    LK_ACTIVATION_NONE = 0,
    LK_ACTIVATION_RELU = 1,
    LK_ACTIVATION_GELU = 2,      /* with erf */
    LK_ACTIVATION_GELU_TANH = 3, /* the approximation that GPT-2 uses */
    LK_ACTIVATION_SILU = 4,
    LK_ACTIVATION_SIGMOID = 5,
    LK_ACTIVATION_TANH = 6,
} lk_activation;

LK_HOST_DEVICE float lk_relu(float x)
{
    return x < 0 ? 0.0F : x;
}

/* Rounding the exponent costs as many ulp as -x is large, where the result is near zero. */
LK_HOST_DEVICE float lk_sigmoid(float x)
{
    return 1 / (1 + lk_exp2_normal(x * -0x1.715476p0F));
}

/* A closed gate gives zero for -infinity too. */
LK_HOST_DEVICE float lki_gated(float x, float gate)
{
    return gate == 0 ? -0.0F : x * gate;
}

LK_HOST_DEVICE float lk_gelu(float x)
{
    return lki_gated(x, lk_fma(0.5F, lk_erf(x * 0.70710678F), 0.5F));
}

/* (1 + tanh(u)) / 2 is sigmoid(2 u), which does not cancel. */
LK_HOST_DEVICE float lki_gelu_tanh_argument(float x)
{
    return x * lk_fma(x * x, 0.071354816F, 1.5957691F);
}

LK_HOST_DEVICE float lk_gelu_tanh(float x)
{
    return lki_gated(x, lk_sigmoid(lki_gelu_tanh_argument(x)));
}

LK_HOST_DEVICE float lk_silu(float x)
{
    return lki_gated(x, lk_sigmoid(x));
}

/* For a choice made at run time. Three of them share one sigmoid, which keeps the code small. */
LK_HOST_DEVICE float lk_activate(lk_activation which, float x)
{
    switch (which) {
    case LK_ACTIVATION_NONE: return x;
    case LK_ACTIVATION_RELU: return lk_relu(x);
    case LK_ACTIVATION_GELU: return lk_gelu(x);
    case LK_ACTIVATION_TANH: return lk_tanh(x);
    default: break;
    }
    float gate = lk_sigmoid(which == LK_ACTIVATION_GELU_TANH ? lki_gelu_tanh_argument(x) : x);
    return which == LK_ACTIVATION_SIGMOID ? gate : lki_gated(x, gate);
}

#endif
