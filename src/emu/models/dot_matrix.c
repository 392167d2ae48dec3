/* A matrix product on a target without matrix cores. It rounds where the instructions do: after
 * each pair of f16 products, and after each bf16 one. */
#include "emu/models/models.h"
#include "emu/models/product.h"

#include <lanekit/target/emu/matrix_abi.h>

enum { LANES = 32, HALF = 16, SLOTS = 8, WORDS = 8 };

typedef float lane_values[LANES];

PRODUCT_PART lki_matrix_operands *operands_of(const lki_lane *lanes, int lane)
{
    return (lki_matrix_operands *)(uintptr_t)lanes[lane].value;
}

/* Adds one word's products to a half wave's sums. `a` is of one lane, and `b` of each. */
PRODUCT_PART void add_word(uint32_t *sums, lk_type type, lane_values *a, int source, lane_values *b,
                           int first)
{
    for (int lane = first; type == LK_I8 && lane < first + HALF; lane++)
        sums[lane] += (uint32_t)(int32_t)(a[0][source] * b[0][lane] + a[1][source] * b[1][lane] +
                                          a[2][source] * b[2][lane] + a[3][source] * b[3][lane]);
    for (int lane = first; type == LK_F16 && lane < first + HALF; lane++)
        sums[lane] =
            lki_bits_of((float)((double)a[0][source] * b[0][lane] +
                                (double)a[1][source] * b[1][lane] + lki_float_of(sums[lane])));
    for (int k = 0; type == LK_BF16 && k < 2; k++)
        for (int lane = first; lane < first + HALF; lane++)
            sums[lane] =
                lki_bits_of((float)((double)a[k][source] * b[k][lane] + lki_float_of(sums[lane])));
}

PRODUCT_PART void multiply_lanes(const lki_lane *lanes, int family)
{
    lk_type type = (lk_type)operands_of(lanes, 0)->a_type;
    int bytes = type == LK_I8 ? 1 : 2;
    uint32_t a_words[WORDS][LANES], b_words[WORDS][LANES], sums[SLOTS][LANES];
    for (int lane = 0; lane < LANES; lane++)
        for (int i = 0; i < WORDS; i++) {
            a_words[i][lane] = operands_of(lanes, lane)->a[i];
            b_words[i][lane] = operands_of(lanes, lane)->b[i];
            sums[i][lane] = operands_of(lanes, lane)->d[i];
        }
    for (int word = 0; word < WORDS; word++) {
        lane_values a[4] = {{0}}, b[4] = {{0}};
        for (int k = 0; k < 4 / bytes; k++) {
            decode_field(a[k], a_words[word], LANES, 8 * bytes * k, bytes, type, family);
            decode_field(b[k], b_words[word], LANES, 8 * bytes * k, bytes, type, family);
        }
        for (int slot = 0; slot < SLOTS; slot++)
            for (int first = 0; first < LANES; first += HALF)
                add_word(sums[slot], type, a, first + 2 * slot, b, first);
    }
    for (int lane = 0; lane < LANES; lane++)
        for (int slot = 0; slot < SLOTS; slot++)
            operands_of(lanes, lane)->d[slot] = sums[slot][lane];
}

LKI_WIDE static void multiply_widely(const lki_lane *lanes, int family)
{
    multiply_lanes(lanes, family);
}

void lki_multiply_by_dots(const lki_lane *lanes, int family)
{
    if (lki_host_is_wide())
        multiply_widely(lanes, family);
    else
        multiply_lanes(lanes, family);
}
