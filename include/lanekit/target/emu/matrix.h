/* Matrix instructions on the emulator. The model is in src/emu/models/matrix.c. */
#ifndef LANEKIT_TARGET_EMU_MATRIX_H
#define LANEKIT_TARGET_EMU_MATRIX_H

#include <lanekit/target/emu/machine.h>
#include <lanekit/target/emu/matrix_abi.h>
#include <lanekit/target/matrix_instructions.h>

/* As many in a row, on one accumulator, as use up `bytes` of A. They share one wait, which is most
 * of an instruction's cost. */
LK_DEVICE void lki_emulate_matrix(bool is_small, lk_type a_type, lk_type b_type, int bytes, void *d,
                                  const void *a, const void *b, const char *site)
{
    const int d_bytes = a_type == LK_F64                                ? 32
                        : is_small || LKI_TRAIT(MATRIX) == LKI_MMA_SYNC ? 16
                        : LKI_TRAIT(MATRIX) == LKI_MFMA                 ? 64
                                                                        : 32;
    lki_matrix_operands operands;
    operands.a_type = (uint8_t)a_type;
    operands.b_type = (uint8_t)b_type;
    operands.a_bytes = (uint8_t)lki_matrix_operand_bytes(a_type, b_type);
    operands.count = (uint8_t)(bytes / lki_matrix_operand_bytes(a_type, b_type));
    LKI_COPY(operands.a, a, bytes);
    LKI_COPY(operands.b, b, LK_IS_NVIDIA ? bytes / 2 : bytes);
    LKI_COPY(operands.d, d, d_bytes);
    lki_wave_instruction(LKI_OPERATION(LKI_WAIT_MATRIX, is_small), (uintptr_t)&operands, UINT64_MAX,
                         site);
    LKI_COPY(d, operands.d, d_bytes);
}

LK_DEVICE void lki_matrix_instructions(lk_type a_type, lk_type b_type, int bytes, void *d,
                                       const void *a, const void *b, const char *site)
{
    lki_emulate_matrix(false, a_type, b_type, bytes, d, a, b, site);
}

/* MFMA's instructions of 16 x 16. */
LK_DEVICE void lki_small_matrix_instructions(lk_type a_type, lk_type b_type, void *d, const void *a,
                                             const void *b, const char *site)
{
    lki_emulate_matrix(true, a_type, b_type, 16, d, a, b, site);
}

#endif
