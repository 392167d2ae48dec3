/* gfx950's f8f6f4 MFMAs, for the emulator and the simulator. Their operands are floats of 8, 6 or 4
 * bits, with a scale for each 32. */
#ifndef EMU_MODELS_SCALED_PRODUCT_H
#define EMU_MODELS_SCALED_PRODUCT_H

#include <lanekit/mx.h>

enum { SCALED_LANES = 64, UNIT_SCALE = 127 };
typedef uint32_t scaled_register[SCALED_LANES];

typedef struct scaled_registers {
    lk_type type;
    const scaled_register *words; /* as many as a value has bits */
    uint8_t scales[SCALED_LANES];
} scaled_registers;

/* Sets `out`, which may be `sums`, to sums + A B. */
void lki_add_scaled_product(int side, const scaled_registers *a, const scaled_registers *b,
                            const scaled_register *sums, scaled_register *out);

#endif
