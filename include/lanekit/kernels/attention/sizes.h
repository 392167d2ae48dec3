/* The sizes and names that follow from an attention's macros. They are expanded where they are
 * used, so they serve each attention of a file in turn. */
#ifndef LANEKIT_KERNELS_ATTENTION_SIZES_H
#define LANEKIT_KERNELS_ATTENTION_SIZES_H

#define ATTENTION_OWN(name) LKI_JOIN(LK_ATTENTION_NAME, _##name)
#define attention_vector ATTENTION_OWN(vector)
#define attention_lds ATTENTION_OWN(lds)
#define attention_scores ATTENTION_OWN(scores)
#define attention_sums ATTENTION_OWN(sums)
#define attention_row_values ATTENTION_OWN(row_values)
#define attention_softmax ATTENTION_OWN(softmax)
#define attention_queries ATTENTION_OWN(queries)
#define attention_fetched ATTENTION_OWN(fetched)

/* Waves divide the block's rows. Where there are too few rows, or a row's sums would not fit in the
 * registers, several waves compute the same scores, and each takes some of V's columns. */
#define ATTENTION_WAVES (ATTENTION_DECODES ? 4 : 256 / LK_WAVE_SIZE)
#define ATTENTION_THREADS (ATTENTION_WAVES * LK_WAVE_SIZE)
#define ATTENTION_COLUMN_WAVES \
    (ATTENTION_DECODES ? 4 : 1 + (LK_ATTENTION_DIM == 256 && !LK_IS_CDNA))
#define ATTENTION_WAVE_ROWS (ATTENTION_DECODES || !LK_IS_CDNA ? 16 : 32)
#define ATTENTION_WAVE_COLUMNS (LK_ATTENTION_DIM / ATTENTION_COLUMN_WAVES)
#define ATTENTION_ROWS (ATTENTION_WAVES / ATTENTION_COLUMN_WAVES * ATTENTION_WAVE_ROWS)

/* A step takes this many keys. */
#define ATTENTION_KEYS (LK_ATTENTION_DIM == 256 ? 32 : 64)
#define ATTENTION_TILE (ATTENTION_KEYS * LK_ATTENTION_DIM)
#define ATTENTION_HALVES (ATTENTION_KEYS / 32)
/* A wave fetches from a slab of this many neighbouring keys, which lie in one page. */
#define ATTENTION_SLAB (ATTENTION_KEYS / ATTENTION_WAVES == 16 ? 16 : 8)
#define ATTENTION_SLAB_THREADS (ATTENTION_THREADS * ATTENTION_SLAB / ATTENTION_KEYS)
/* Each thread moves this many vectors of 8 elements of K in a step, and as many of V. */
#define ATTENTION_VECTORS (ATTENTION_TILE / 8 / ATTENTION_THREADS)

/* Small matrix instructions draw less power. But on gfx950 each holds up the vector ALU for half of
 * its time, and the softmax needs that time. */
#define ATTENTION_SIDE (LK_HAS_TRANSPOSING_READS && !ATTENTION_DECODES ? 32 : 16)
#define ATTENTION_DEPTH LK_TILE_DEPTH(LK_ATTENTION_TYPE, ATTENTION_SIDE)
#define ATTENTION_SLICES (LK_ATTENTION_DIM / ATTENTION_DEPTH)
/* This many pieces of K, or of V, are read from LDS ahead of their products. */
#ifndef ATTENTION_KEYS_AHEAD
#define ATTENTION_KEYS_AHEAD (ATTENTION_SIDE == 32 || ATTENTION_DECODES && LK_IS_CDNA ? 3 : 1)
#define ATTENTION_VALUES_AHEAD (ATTENTION_DECODES && LK_IS_CDNA ? 2 : LK_IS_CDNA)
#endif
/* A wave's columns of the output are tiles of this many. */
#define ATTENTION_CHUNK (ATTENTION_DECODES ? 16 : 32)
#define ATTENTION_CHUNKS (ATTENTION_WAVE_COLUMNS / ATTENTION_CHUNK)

/* Copies straight into LDS cannot transpose V or widen fp8, and they need a second stage. */
#define ATTENTION_IS_DIRECT (LK_STAGE_IS_DIRECT && LK_HAS_TRANSPOSING_READS && !ATTENTION_DECODES)
#define ATTENTION_STAGES (1 + ATTENTION_IS_DIRECT)
#define ATTENTION_STAGES_SIZE (ATTENTION_STAGES * 2 * ATTENTION_TILE)
/* The queries stay in LDS where they would take half of the registers. */
#define ATTENTION_PARKS_QUERIES (LK_IS_RDNA && LK_MMA_RUNS == 2 && LK_ATTENTION_DIM == 256)
#define ATTENTION_PARKED_SIZE (ATTENTION_PARKS_QUERIES * ATTENTION_ROWS * LK_ATTENTION_DIM)

#define ATTENTION_WAVES_PER_SIMD                                                                   \
    (ATTENTION_WAVE_ROWS * ATTENTION_WAVE_COLUMNS / LK_WAVE_SIZE > 64 || LK_VECTOR_REGISTERS < 256 \
         ? 1                                                                                       \
         : LK_ATTENTION_DIM == 64 && LK_IS_CDNA ? 3 : 2)

/* What an instance tells lk_attention about itself, through its handle. */
/* clang-format off */
#define ATTENTION_FACTS                                      \
    LKI_FACT(ATTENTION_TYPE, LK_TYPE_OF(LK_ATTENTION_TYPE))  \
    LKI_FACT(ATTENTION_DIM, LK_ATTENTION_DIM)                \
    LKI_FACT(ATTENTION_BLOCK_ROWS, ATTENTION_ROWS)           \
    LKI_FACT(ATTENTION_STEP_KEYS, ATTENTION_KEYS)            \
    LKI_FACT(ATTENTION_HOOKED, ATTENTION_HAS_HOOK)
/* clang-format on */

#endif
