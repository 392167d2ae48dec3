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
/* A wave fetches from a slab of this many neighbouring keys, which lie in one page. */
#define ATTENTION_SLAB (ATTENTION_KEYS / ATTENTION_WAVES == 16 ? 16 : 8)
#define ATTENTION_SLAB_THREADS (ATTENTION_THREADS * ATTENTION_SLAB / ATTENTION_KEYS)
/* Each thread moves this many vectors of 8 elements of K in a step, and as many of V. */
#define ATTENTION_VECTORS (ATTENTION_TILE / 8 / ATTENTION_THREADS)

/* Small matrix instructions draw less power. But on gfx950 each holds up the vector ALU for half of
 * its time, and the softmax needs that time. */
#define ATTENTION_SIDE (LK_HAS_TRANSPOSING_READS && !ATTENTION_DECODES ? 32 : 16)
#define ATTENTION_DEPTH LK_TILE_DEPTH(LK_ATTENTION_TYPE, ATTENTION_SIDE)
/* A wave's columns of the output are tiles of this many. */
#define ATTENTION_CHUNK (ATTENTION_DECODES ? 16 : 32)
#define ATTENTION_CHUNKS (ATTENTION_WAVE_COLUMNS / ATTENTION_CHUNK)

/* LDS holds the keys and values of two steps where it has room for two blocks even so. */
#define ATTENTION_STAGES (LK_IS_CDNA && 16 * ATTENTION_TILE <= LK_MAX_SHARED_BYTES ? 2 : 1)
#define ATTENTION_STAGES_SIZE (ATTENTION_STAGES * 2 * ATTENTION_TILE)
/* The queries pass through LDS. They stay there if they would take half of the registers. */
#define ATTENTION_QUERIES_STAY (LK_IS_RDNA && LK_MMA_RUNS == 2 && LK_ATTENTION_DIM == 256)
#define ATTENTION_QUERIES_AT (ATTENTION_QUERIES_STAY * ATTENTION_STAGES_SIZE)
#define ATTENTION_QUERIES_END (ATTENTION_QUERIES_AT + ATTENTION_ROWS * LK_ATTENTION_DIM)
#define ATTENTION_LDS_SIZE \
    (ATTENTION_QUERIES_END > ATTENTION_STAGES_SIZE ? ATTENTION_QUERIES_END : ATTENTION_STAGES_SIZE)

#define ATTENTION_WAVES_PER_SIMD                                                                   \
    (ATTENTION_WAVE_ROWS * ATTENTION_WAVE_COLUMNS / LK_WAVE_SIZE > 64 || LK_VECTOR_REGISTERS < 256 \
         ? 1                                                                                       \
         : 2)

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
