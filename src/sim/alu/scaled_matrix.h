/* gfx950's f8f6f4 MFMAs, whose operands are floats of 8, 6 or 4 bits with a scale for each 32. */
#ifndef SIM_ALU_SCALED_MATRIX_H
#define SIM_ALU_SCALED_MATRIX_H

#include "sim/load/decoder.h"

enum { MATRIX_SOURCES = 5 };

/* The rows of A, B and C, and of the scales of A and B, which are NULL if there are none. */
typedef struct matrix_rows {
    const row *of[MATRIX_SOURCES];
} matrix_rows;

/* Fills in all of the instruction but its function. Its operands' type is LK_TYPE_OTHER. */
bool lki_decode_scaled_matrix(decoder *self);
void lki_multiply_scaled(const matrix_fields *how, matrix_rows in, row *out);

#endif
