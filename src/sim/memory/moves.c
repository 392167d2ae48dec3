#include "sim/alu/arithmetic.h"
#include "sim/memory/access.h"

FORMULA void fill_words(row *to, char *const *from, uint64_t lanes, int count)
{
    LKI_EACH_LANE (lane, lanes) {
        uint32_t words[4];
        memcpy(words, from[lane], 4 * (size_t)count);
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            to[i][lane] = words[i];
    }
}

/* With the ECC of CDNA's registers, a d16 load clears the half that RDNA's keeps. */
FORMULA void fill_narrow(const sim_wave *wave, const memory_fields *how, uint32_t *to,
                         char *const *from, uint64_t lanes, int bytes)
{
    uint32_t shift = how->half == HIGH_HALF ? 16 : 0, own = how->half ? 0xFFFFU << shift : ~0U;
    uint32_t kept = lki_is_cdna(wave->program->arch) ? 0 : ~own;
    uint32_t sign = how->is_signed ? 1U << (8 * bytes - 1) : 0;
    LKI_EACH_LANE (lane, lanes) {
        uint16_t value = 0;
        memcpy(&value, from[lane], (size_t)bytes);
        to[lane] = (to[lane] & kept) | (((value ^ sign) - sign) << shift & own);
    }
}

/* Each 16 lanes have read a matrix of 16 columns by rows, and each lane gets one column. */
static void transpose(row *pair, int bits)
{
    int elements = 64 / bits, lanes_of_a_row = 16 / elements;
    uint64_t read[MAX_LANES];
    for (int lane = 0; lane < MAX_LANES; lane++)
        read[lane] = (uint64_t)pair[1][lane] << 32 | pair[0][lane];
    for (int lane = 0; lane < MAX_LANES; lane++) {
        uint64_t column = 0;
        for (int i = 0; i < elements; i++) {
            uint64_t holder = read[(lane & ~15) + i * lanes_of_a_row + lane % 16 / elements];
            column |= (holder >> lane % elements * bits & low_bits((uint32_t)bits)) << i * bits;
        }
        pair[0][lane] = (uint32_t)column;
        pair[1][lane] = (uint32_t)(column >> 32);
    }
}

/* The 16 rows of a matrix come from every other quad of 32 lanes, as in AMD's rocjitsu. */
static void transpose_sixes(row *triple)
{
    row made[3] = {{0}};
    for (int lane = 0; lane < MAX_LANES; lane++)
        for (int to = 0; to < 96; to++) {
            int source = (lane & 32) + lane / 16 % 2 * 4 + to / 24 * 8 + to / 6 % 4;
            int from = lane % 16 * 6 + to % 6;
            made[to / 32][lane] |= (triple[from / 32][source] >> from % 32 & 1) << to % 32;
        }
    memcpy(triple, made, sizeof made);
}

void lki_fill_registers(const sim_wave *wave, const memory_fields *how, row *to, char *const *from,
                        uint64_t lanes)
{
    switch (how->bytes) {
    case 1: fill_narrow(wave, how, *to, from, lanes, 1); break;
    case 2: fill_narrow(wave, how, *to, from, lanes, 2); break;
    case 4: fill_words(to, from, lanes, 1); break;
    case 8: fill_words(to, from, lanes, 2); break;
    case 12: fill_words(to, from, lanes, 3); break;
    default: fill_words(to, from, lanes, 4); break;
    }
    if (how->transposed_bits == 6 && lanes)
        transpose_sixes(to);
    else if (how->transposed_bits && lanes)
        transpose(to, how->transposed_bits);
}

FORMULA void empty(char *const *to, const row *from, uint64_t lanes, int bytes, int shift)
{
    LKI_EACH_LANE (lane, lanes) {
        uint32_t words[4] = {from[0][lane] >> shift};
#pragma GCC unroll 4
        for (int i = 1; i < bytes / 4; i++)
            words[i] = from[i][lane];
        memcpy(to[lane], words, (size_t)bytes);
    }
}

void lki_empty_registers(const memory_fields *how, char *const *to, const row *from, uint64_t lanes)
{
    int shift = how->half == HIGH_HALF ? 16 : 0;
    switch (how->bytes) {
    case 1: empty(to, from, lanes, 1, shift); break;
    case 2: empty(to, from, lanes, 2, shift); break;
    case 4: empty(to, from, lanes, 4, 0); break;
    case 8: empty(to, from, lanes, 8, 0); break;
    case 12: empty(to, from, lanes, 12, 0); break;
    default: empty(to, from, lanes, 16, 0); break;
    }
}
