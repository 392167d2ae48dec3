/* NVIDIA hardware: mma.sync. */
#ifndef LANEKIT_TARGET_NVIDIA_PTX_MATRIX_H
#define LANEKIT_TARGET_NVIDIA_PTX_MATRIX_H

#include <lanekit/target/matrix_instructions.h>

#define LKI_ISSUE(a_is, b_is, bytes, name, Sum, constraint)                                   \
    if (a_type == (a_is) && b_type == (b_is)) {                                               \
        Sum s[4];                                                                             \
        memcpy(s, d, sizeof s);                                                               \
        asm volatile("mma.sync.aligned." name " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "      \
                     "{%0,%1,%2,%3};"                                                         \
                     : constraint(s[0]), constraint(s[1]), constraint(s[2]), constraint(s[3]) \
                     : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));     \
        memcpy(d, s, sizeof s);                                                               \
    }

/* As many in a row, on one accumulator, as use up `bytes` of A. */
LK_DEVICE void lki_matrix_instructions(lk_type a_type, lk_type b_type, int bytes, void *d,
                                       const void *a, const void *b, const char *site)
{
    (void)site;
    LKI_UNROLL
    for (int i = 0; i < bytes / 16; i++) {
        const uint32_t *x = (const uint32_t *)a + 4 * i, *y = (const uint32_t *)b + 2 * i;
        LKI_MATRIX_INSTRUCTIONS(LKI_ISSUE)
    }
}

#endif
