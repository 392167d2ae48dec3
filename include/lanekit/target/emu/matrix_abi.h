/* What a kernel hands to the emulator's model of matrix instructions. */
#ifndef LANEKIT_TARGET_EMU_MATRIX_ABI_H
#define LANEKIT_TARGET_EMU_MATRIX_ABI_H

#include <lanekit/types.h>

/* One lane's registers for `count` instructions in a row, which share an accumulator. */
typedef struct lki_matrix_operands {
    uint32_t a[8], b[8];
    uint32_t d[16];
    uint8_t a_type, b_type;
    uint8_t a_bytes; /* of one instruction */
    uint8_t count;
    uint8_t a_scale, b_scale; /* of a scaled instruction, whose count is one */
} lki_matrix_operands;

/* Immediate operands of LKI_WAIT_MATRIX. Zero and one are the unscaled forms of those sides. */
enum { LKI_SCALED_MATRIX = 2, LKI_SMALL_SCALED_MATRIX = 3 };

#endif
