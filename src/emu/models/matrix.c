/* Matrix instructions. The lane layouts follow AMD's Matrix Instruction Calculator and the PTX
 * manual. Products are exact; their sum is rounded in an order that the hardware need not share. */
#include "emu/models/models.h"

#include "emu/check/check.h"
#include "emu/report.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

typedef float floats __attribute__((vector_size(32)));
typedef int32_t integers __attribute__((vector_size(32)));
typedef uint16_t halves __attribute__((vector_size(16)));

typedef enum layout { MFMA, WMMA_RDNA3, WMMA_RDNA4, MMA_SYNC } layout;

typedef struct shape {
    layout layout;
    int m, n, k, lanes;
    int a_elements, b_elements; /* per lane */
} shape;

enum { MAX_SIDE = 32, MAX_K = 32 };

/* Which row (of A) or column (of B) a lane's element belongs to, and its k. */
INLINE int operand_index(shape s, bool is_a, int lane, int element)
{
    if (s.layout == MMA_SYNC)
        return lane / 4 + (is_a ? element / 2 % 2 * 8 : 0);
    return lane % s.m;
}

INLINE int operand_k(shape s, bool is_a, int lane, int element)
{
    switch (s.layout) {
    case MFMA: return lane / s.m * s.a_elements + element;
    case WMMA_RDNA3: return element;
    case WMMA_RDNA4: return element / 4 * 8 + lane / 16 * 4 + element % 4;
    default: return element / (is_a ? 4 : 2) * 8 + lane % 4 * 2 + element % 2;
    }
}

INLINE int sum_row(shape s, int lane, int slot)
{
    switch (s.layout) {
    case MFMA: return slot / 4 * 8 + lane / 32 * 4 + slot % 4;
    case WMMA_RDNA3: return slot * 2 + lane / 16;
    case WMMA_RDNA4: return lane / 16 * 8 + slot;
    default: return lane / 4 + slot / 2 * 8;
    }
}

INLINE int sum_column(shape s, int lane, int slot)
{
    return s.layout == MMA_SYNC ? lane % 4 * 2 + slot % 2 : lane % s.n;
}

INLINE void decode_f16(float *to, const uint32_t *from, int count)
{
    for (int i = 0; i < count; i += 8) {
        halves raw;
        memcpy(&raw, from + i / 2, sizeof raw);
        integers bits = __builtin_convertvector(raw, integers), size = bits & 0x7FFF;
        integers normal = (size << 13) + (112 << 23) + ((size >= 0x7C00) & (112 << 23));
        integers small = (integers)(__builtin_convertvector(size, floats) * 0x1p-24F);
        integers value = (normal & (size >= 0x400)) | (small & (size < 0x400)) | (bits >> 15) << 31;
        memcpy(to + i, &value, sizeof value);
    }
}

INLINE lki_matrix_operands *operands_of(const lki_lane *lanes, int lane)
{
    return (lki_matrix_operands *)(uintptr_t)lanes[lane].value;
}

/* Gathers one operand of `count` instructions, whose k's follow each other, as [k][index]. */
INLINE void gather(float matrix[MAX_K][MAX_SIDE], shape s, int count, bool is_a,
                   const lki_lane *lanes)
{
    int elements = is_a ? s.a_elements : s.b_elements;
    for (int lane = 0; lane < s.lanes; lane++) {
        float values[32];
        decode_f16(values, is_a ? operands_of(lanes, lane)->a : operands_of(lanes, lane)->b,
                   count * elements);
#pragma GCC unroll 32
        for (int i = 0; i < count * elements; i++)
            matrix[i / elements * s.k + operand_k(s, is_a, lane, i % elements)]
                  [operand_index(s, is_a, lane, i % elements)] = values[i];
    }
}

/* Two columns at a time, which keeps their sums in registers. */
INLINE void multiply(float product[MAX_SIDE][MAX_SIDE], float a[MAX_K][MAX_SIDE],
                     float b[MAX_K][MAX_SIDE], shape s, int depth)
{
    for (int column = 0; column < s.n; column += 2) {
        floats sums[2][MAX_SIDE / 8] = {{{0}}};
        for (int k = 0; k < depth; k++) {
#pragma GCC unroll 4
            for (int part = 0; part < s.m / 8; part++) {
                floats rows = ((const floats *)a[k])[part];
                sums[0][part] += rows * b[k][column];
                sums[1][part] += rows * b[k][column + 1];
            }
        }
#pragma GCC unroll 4
        for (int part = 0; part < s.m / 8; part++) {
            ((floats *)product[column])[part] = sums[0][part];
            ((floats *)product[column + 1])[part] = sums[1][part];
        }
    }
}

INLINE void run(shape s, int count, const lki_lane *lanes)
{
    _Alignas(32) float a[MAX_K][MAX_SIDE], b[MAX_K][MAX_SIDE], product[MAX_SIDE][MAX_SIDE];
    gather(a, s, count, true, lanes);
    gather(b, s, count, false, lanes);
    multiply(product, a, b, s, count * s.k);
    int slots = s.m * s.n / s.lanes;
    for (int lane = 0; lane < s.lanes; lane++) {
        float sums[16];
        memcpy(sums, operands_of(lanes, lane)->d, (size_t)slots * 4);
#pragma GCC unroll 16
        for (int slot = 0; slot < slots; slot++)
            sums[slot] += product[sum_column(s, lane, slot)][sum_row(s, lane, slot)];
        memcpy(operands_of(lanes, lane)->d, sums, (size_t)slots * 4);
    }
}

INLINE void run_once_or_twice(shape s, int count, const lki_lane *lanes)
{
    if (count == 2)
        run(s, 2, lanes);
    else
        run(s, 1, lanes);
}

INLINE void dispatch(lki_matrix_instruction instruction, int count, const lki_lane *lanes)
{
    switch (instruction) {
    case LKI_MFMA_F32_32X32X8_F16:
        run_once_or_twice((shape){MFMA, 32, 32, 8, 64, 4, 4}, count, lanes);
        break;
    case LKI_WMMA_F32_16X16X16_F16_RDNA3:
        run((shape){WMMA_RDNA3, 16, 16, 16, 32, 16, 16}, 1, lanes);
        break;
    case LKI_WMMA_F32_16X16X16_F16_RDNA4:
        run((shape){WMMA_RDNA4, 16, 16, 16, 32, 8, 8}, 1, lanes);
        break;
    case LKI_MMA_M16N8K16_F16:
        run_once_or_twice((shape){MMA_SYNC, 16, 8, 16, 32, 8, 4}, count, lanes);
        break;
    }
}

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) static void dispatch_wide(lki_matrix_instruction instruction,
                                                              int count, const lki_lane *lanes)
{
    dispatch(instruction, count, lanes);
}
#endif

static void fail(emu_block *block, const lki_lane *lane, const char *kind, const char *problem,
                 int culprit)
{
    emu_place place = {"matrix instruction", NULL, lane->site, block->number, lane->thread};
    lki_report(block->launch, kind, &place, NULL, "lane %d %s", culprit, problem);
    block->abandoned = true;
}

/* RDNA 3 needs lanes 16 to 31 to repeat the operands of lanes 0 to 15. */
static int first_unlike_its_twin(const lki_lane *lanes)
{
    for (int lane = 16; lane < 32; lane++)
        if (memcmp(operands_of(lanes, lane), operands_of(lanes, lane - 16),
                   offsetof(lki_matrix_operands, d)) != 0)
            return lane;
    return 0;
}

void lki_execute_matrix_instruction(emu_block *block, emu_wave *wave, uint64_t active)
{
    const lki_lane *first = &wave->lanes[lki_lowest_bit(active)];
    lki_matrix_instruction instruction = (lki_matrix_instruction)(first->operation >> 8 & 0xFF);
    int count = (int)(first->operation >> 16);
    if (active != UINT64_MAX >> (64 - block->launch->arch->wave_size)) {
        fail(block, first, "matrix instruction in a partial wave",
             "has returned, or is past the block's end", lki_lowest_bit(~active));
        return;
    }
    if (block->check) {
        lki_profile_matrix(block, first->site, count);
        int unlike =
            instruction == LKI_WMMA_F32_16X16X16_F16_RDNA3 ? first_unlike_its_twin(wave->lanes) : 0;
        if (unlike)
            fail(block, first, "matrix operands differ between half waves",
                 "does not repeat the lane 16 below it", unlike);
    }
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        dispatch_wide(instruction, count, wave->lanes);
        return;
    }
#endif
    dispatch(instruction, count, wave->lanes);
}
