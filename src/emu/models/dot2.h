/* Sums of two products and an accumulator, of which gfx1100 builds its matrix instructions. */
#ifndef EMU_MODELS_DOT2_H
#define EMU_MODELS_DOT2_H

#include <lanekit/types.h>

enum { MAX_SIDE = 32, MAX_K = 64 };
typedef float operand_matrix[MAX_K][MAX_SIDE];
typedef float sum_matrix[MAX_SIDE][MAX_SIDE];

/* `a` and `b` each hold two elements of the type. */
float lki_dot2(int family, lk_type type, uint32_t a, uint32_t b, float sum);
/* Adds a[k][i] * b[k][j] to sums[i][j], for 16 of each index. All are aligned to 32 bytes. */
void lki_add_rdna3_product(lk_type type, sum_matrix sums, operand_matrix a, operand_matrix b);

#endif
