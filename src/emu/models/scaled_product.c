/* The layouts are those of the CDNA 4 manual. */
#include "emu/models/scaled_product.h"

#include "emu/models/product.h"

/* Both are indexed by the lane that has the scale of a block: its row, and then its block. */
typedef struct scaled_operand {
    float elements[LK_MX_BLOCK][SCALED_LANES];
    double scales[SCALED_LANES];
} scaled_operand;

/* A lane holds one block of a row. With 8 bits it holds 16 elements of each half of the row. */
static void gather(scaled_operand *to, int side, const scaled_registers *from)
{
    int bits = LKI_MX_BITS(from->type);
    float narrow[64];
    for (uint32_t code = 0; bits < 8 && code < 1U << bits; code++)
        narrow[code] = lki_mx_decode(from->type, code);
    const float *values = bits == 8 ? lki_fp8_values(from->type) : narrow;
    for (int lane = 0; lane < SCALED_LANES; lane++) {
        to->scales[lane] = lk_e8m0_get((lk_e8m0){from->scales[lane]});
        for (int i = 0, group = lane / side; i < LK_MX_BLOCK; i++) {
            int k =
                bits == 8 ? i / 16 * 1024 / side + 16 * group + i % 16 : LK_MX_BLOCK * group + i;
            int word = i * bits / 32, shift = i * bits % 32;
            uint64_t pair = from->words[word][lane] |
                            (shift + bits > 32 ? (uint64_t)from->words[word + 1][lane] << 32 : 0);
            to->elements[k % LK_MX_BLOCK][k / LK_MX_BLOCK * side + lane % side] =
                values[pair >> shift & ((1U << bits) - 1)];
        }
    }
}

static double block_product(const scaled_operand *a, int a_lane, const scaled_operand *b,
                            int b_lane)
{
    double sum = 0;
    for (int k = 0; k < LK_MX_BLOCK; k++)
        sum += a->elements[k][a_lane] * b->elements[k][b_lane];
    return sum * a->scales[a_lane] * b->scales[b_lane];
}

void lki_add_scaled_product(int side, const scaled_registers *a, const scaled_registers *b,
                            const scaled_register *sums, scaled_register *out)
{
    scaled_operand left, right;
    gather(&left, side, a);
    gather(&right, side, b);
    shape s = shape_of(MFMA, side, 1, LK_MX_BLOCK, 1);
    for (int slot = 0; slot < s.m * s.n / s.lanes; slot++)
        for (int lane = 0; lane < s.lanes; lane++) {
            double sum = lki_float_of(sums[slot][lane]);
            for (int first = 0; first < s.lanes; first += s.m)
                sum += block_product(&left, first + sum_row(s, lane, slot), &right,
                                     first + sum_column(s, lane, slot));
            out[slot][lane] = lki_bits_of((float)sum);
        }
}
