#include <stdint.h>

typedef struct reverse_bits_args {
    uint32_t *words;
} reverse_bits_args;
