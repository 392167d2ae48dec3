/* What the conversion kernels give for each thread's floats. */
#ifndef TESTS_CONVERSIONS_H
#define TESTS_CONVERSIONS_H

#include <lanekit/mx.h>

/* An odd number, so that one value has no neighbour. */
enum { RUN = 5 };

/* The bits of a run of a small float, rounded in both ways, and its first rounding widened. */
typedef struct converted {
    uint16_t nearest[RUN], saturated[RUN];
    float widened[RUN];
} converted;

typedef struct quantised {
    lk_e2m3x32 e2m3;
    lk_e3m2x32 e3m2;
    lk_e2m1x2 e2m1;
    lk_e8m0 scale, nearest_scale, unused;
    float decoded[4];
} quantised;

/* For the host and the device alike. */
LK_HOST_DEVICE quantised quantise(const float *values, int which)
{
    lk_e2m3x32 e2m3 = lk_e2m3x32_pack(values);
    lk_e3m2x32 e3m2 = lk_e3m2x32_pack(values);
    lk_e2m1x2 e2m1 = lk_e2m1x2_pack(values[0], values[1]);
    lk_e8m0 scale = lk_mx_scale(LK_E4M3, values[2]);
    quantised made = {e2m3,
                      e3m2,
                      e2m1,
                      scale,
                      lk_e8m0_pack(values[3]),
                      {0},
                      {lk_e2m3x32_get(e2m3, which), lk_e3m2x32_get(e3m2, which),
                       lk_e2m1x2_get(e2m1, which % 2), lk_e8m0_get(scale)}};
    return made;
}

#endif
