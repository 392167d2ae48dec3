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
} lki_matrix_operands;

#endif
