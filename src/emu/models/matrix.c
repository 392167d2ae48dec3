/* Matrix instructions. The lane layouts follow AMD's Matrix Instruction Calculator and the PTX
 * manual. Products of small floats are exact; their sum is rounded in an order that the hardware
 * need not share. */
#include "emu/models/models.h"

#include "emu/check/check.h"
#include "emu/report.h"

#include <lanekit/target/emu/matrix_abi.h>
#include <lanekit/target/soft_float.h>

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

typedef float floats __attribute__((vector_size(32)));
typedef int32_t integers __attribute__((vector_size(32)));
typedef uint32_t words __attribute__((vector_size(32)));
typedef uint16_t halves __attribute__((vector_size(16)));

typedef enum layout { MFMA, WMMA_RDNA3, WMMA_RDNA4, MMA_SYNC } layout;

/* Of `count` instructions in a row, whose k's follow each other. */
typedef struct shape {
    layout layout;
    int m, n, k, lanes;
    int element_bytes;
    int a_elements, b_elements; /* per lane and instruction */
    int count;
} shape;

enum { MAX_SIDE = 32, MAX_K = 64 };

INLINE shape shape_of(layout layout, int element_bytes, int a_bytes, int count)
{
    int each = a_bytes / element_bytes;
    switch (layout) {
    case MFMA: return (shape){layout, 32, 32, 2 * each, 64, element_bytes, each, each, count};
    case MMA_SYNC:
        return (shape){layout, 16, 8, 2 * each, 32, element_bytes, each, each / 2, count};
    default: return (shape){layout, 16, 16, 16, 32, element_bytes, each, each, count};
    }
}

/* Which row (of A) or column (of B) a lane's element belongs to, and its k. */
INLINE int operand_index(shape s, bool is_a, int lane, int element)
{
    if (s.layout == MMA_SYNC)
        return lane / 4 + (is_a ? element * s.element_bytes / 4 % 2 * 8 : 0);
    return lane % s.m;
}

INLINE int operand_k(shape s, bool is_a, int lane, int element)
{
    int per_word = 4 / s.element_bytes, word = element / per_word;
    switch (s.layout) {
    case MFMA: return lane / s.m * s.a_elements + element;
    case WMMA_RDNA3: return element;
    case WMMA_RDNA4:
        return (word / 2 * 4 + lane / 16 * 2 + word % 2) * per_word + element % per_word;
    default: return ((is_a ? word / 2 : word) * 4 + lane % 4) * per_word + element % per_word;
    }
}

INLINE int sum_row(shape s, int lane, int slot)
{
    switch (s.layout) {
    case MFMA: return slot / 4 * 8 + lane / 32 * 4 + slot % 4;
    case WMMA_RDNA3: return slot % 8 * 2 + lane / 16;
    case WMMA_RDNA4: return lane / 16 * 8 + slot % 8;
    default: return lane / 4 + slot / 2 % 2 * 8;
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
        integers value = (normal & (size >= 0x400)) | (small & (size < 0x400)) |
                         (integers)((words)bits >> 15 << 31);
        memcpy(to + i, &value, sizeof value);
    }
}

INLINE void decode_bf16(float *to, const uint32_t *from, int count)
{
    for (int i = 0; i < count; i += 8) {
        halves raw;
        memcpy(&raw, from + i / 2, sizeof raw);
        words value = __builtin_convertvector(raw, words) << 16;
        memcpy(to + i, &value, sizeof value);
    }
}

/* Floats hold the sums of one call's i8 products exactly. */
INLINE void decode(float *to, const uint32_t *from, int count, int element_bytes, lk_type type)
{
    if (element_bytes == 4)
        memcpy(to, from, (size_t)count * 4);
    else if (element_bytes == 2 && type == LK_F16)
        decode_f16(to, from, count);
    else if (element_bytes == 2)
        decode_bf16(to, from, count);
    else
        for (int i = 0; i < count; i++)
            to[i] = type == LK_I8 ? (float)((const int8_t *)from)[i]
                                  : lki_soft_decode(type, ((const uint8_t *)from)[i]);
}

INLINE lki_matrix_operands *operands_of(const lki_lane *lanes, int lane)
{
    return (lki_matrix_operands *)(uintptr_t)lanes[lane].value;
}

/* Gathers one operand as [k][index]. */
INLINE void gather(float matrix[MAX_K][MAX_SIDE], shape s, bool is_a, const lki_lane *lanes)
{
    int elements = is_a ? s.a_elements : s.b_elements;
    for (int lane = 0; lane < s.lanes; lane++) {
        const lki_matrix_operands *own = operands_of(lanes, lane);
        float values[32];
        decode(values, is_a ? own->a : own->b, s.count * elements, s.element_bytes,
               (lk_type)(is_a ? own->a_type : own->b_type));
#pragma GCC unroll 16
        for (int i = 0; i < s.count * elements; i++)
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

INLINE void add_integers(float product[MAX_SIDE][MAX_SIDE], shape s, const lki_lane *lanes)
{
    for (int lane = 0; lane < s.lanes; lane++)
        for (int slot = 0; slot < s.m * s.n / s.lanes; slot++)
            operands_of(lanes, lane)->d[slot] +=
                (uint32_t)(int32_t)product[sum_column(s, lane, slot)][sum_row(s, lane, slot)];
}

INLINE void run(shape s, const lki_lane *lanes)
{
    _Alignas(32) float a[MAX_K][MAX_SIDE], b[MAX_K][MAX_SIDE], product[MAX_SIDE][MAX_SIDE];
    gather(a, s, true, lanes);
    gather(b, s, false, lanes);
    multiply(product, a, b, s, s.count * s.k);
    if (s.element_bytes == 1 && operands_of(lanes, 0)->a_type == LK_I8) {
        add_integers(product, s, lanes);
        return;
    }
    int slots = s.layout == MFMA ? 16 : s.layout == MMA_SYNC ? 4 : 8;
    for (int lane = 0; lane < s.lanes; lane++) {
        float sums[16];
        memcpy(sums, operands_of(lanes, lane)->d, (size_t)slots * 4);
#pragma GCC unroll 16
        for (int slot = 0; slot < slots; slot++)
            sums[slot] += product[sum_column(s, lane, slot)][sum_row(s, lane, slot)];
        memcpy(operands_of(lanes, lane)->d, sums, (size_t)slots * 4);
    }
}

/* What lk_mma does with f16 and bf16 gets code of its own, in which the shape is constant. */
INLINE void dispatch(shape s, const lki_lane *lanes)
{
    bool narrow = s.element_bytes == 2;
    if (s.layout == MFMA && narrow && s.a_elements == 4 && s.count == 2)
        run(shape_of(MFMA, 2, 8, 2), lanes);
    else if (s.layout == MFMA && narrow && s.a_elements == 8)
        run(shape_of(MFMA, 2, 16, 1), lanes);
    else if (s.layout == WMMA_RDNA3 && narrow)
        run(shape_of(WMMA_RDNA3, 2, 32, 1), lanes);
    else if (s.layout == WMMA_RDNA4 && narrow)
        run(shape_of(WMMA_RDNA4, 2, 16, 1), lanes);
    else if (s.layout == MMA_SYNC && narrow && s.count == 2)
        run(shape_of(MMA_SYNC, 2, 16, 2), lanes);
    else
        run(s, lanes);
}

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) static void dispatch_wide(shape s, const lki_lane *lanes)
{
    dispatch(s, lanes);
}
#endif

static layout layout_of(const lki_arch *arch)
{
    switch (arch->isa) {
    case LKI_RDNA3: return WMMA_RDNA3;
    case LKI_RDNA4: return WMMA_RDNA4;
    case LKI_HOPPER: return MMA_SYNC;
    default: return MFMA;
    }
}

static void fail(emu_block *block, const lki_lane *lane, const char *kind, const char *problem,
                 int culprit)
{
    emu_place place = {"matrix instruction", NULL, lane->site, block->number, lane->thread};
    lki_report(block->launch, kind, &place, NULL, "lane %d %s", culprit, problem);
    block->abandoned = true;
}

/* RDNA 3 needs lanes 16 to 31 to repeat the operands of lanes 0 to 15. */
static int first_unlike_its_twin(const lki_lane *lanes, int bytes)
{
    for (int lane = 16; lane < 32; lane++) {
        const lki_matrix_operands *own = operands_of(lanes, lane),
                                  *twin = operands_of(lanes, lane - 16);
        if (memcmp(own->a, twin->a, (size_t)bytes) != 0 ||
            memcmp(own->b, twin->b, (size_t)bytes) != 0)
            return lane;
    }
    return 0;
}

void lki_execute_matrix_instruction(emu_block *block, emu_wave *wave, uint64_t active)
{
    const lki_lane *first = &wave->lanes[lki_lowest_bit(active)];
    if (active != UINT64_MAX >> (64 - block->launch->arch->wave_size)) {
        fail(block, first, "matrix instruction in a partial wave",
             "has returned, or is past the block's end", lki_lowest_bit(~active));
        return;
    }
    const lki_matrix_operands *own = operands_of(wave->lanes, 0);
    shape s = shape_of(layout_of(block->launch->arch), (int)lk_type_bytes((lk_type)own->a_type),
                       own->a_bytes, own->count);
    if (block->check) {
        lki_profile_matrix(block, first->site, s.count);
        int unlike = s.layout == WMMA_RDNA3
                         ? first_unlike_its_twin(wave->lanes, own->a_bytes * own->count)
                         : 0;
        if (unlike)
            fail(block, first, "matrix operands differ between half waves",
                 "does not repeat the lane 16 below it", unlike);
    }
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        dispatch_wide(s, wave->lanes);
        return;
    }
#endif
    dispatch(s, wave->lanes);
}
