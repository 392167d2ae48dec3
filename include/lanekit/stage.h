/* A block's copy of a tile from global memory into LDS, which is in flight while the block works.
 *
 *     LK_STAGE(lk_bf16, 128, 64, 256) stage;
 *     lk_stage_aim(&stage, shared_tile, global_tile);
 *     lk_stage_start(&stage, shared, global);
 *     ...
 *     lk_stage_finish(&stage, shared, 0);
 *     lk_shared_barrier();
 *
 * A stage keeps each thread's offsets, so the next step along k only binds `global` further on.
 * Each thread moves vectors of 16 bytes. In global memory a vector is aligned to LK_LOOSE_ALIGNMENT
 * bytes, and lies wholly inside or outside its tile and its buffer; one outside becomes zeros. The
 * tile in LDS has packed rows, swizzled or not, and is aligned to 16 bytes. */
#ifndef LANEKIT_STAGE_H
#define LANEKIT_STAGE_H

#include <lanekit/async.h>

/* Whether lk_stage_start copies straight into LDS, as on gfx950 and NVIDIA. Elsewhere it loads
 * into the stage's registers, and lk_stage_finish stores them. */
#define LK_STAGE_IS_DIRECT (LK_DIRECT_COPY_BYTES == 16)

/* The tile has whole vectors for each of the `threads`. Those are the block's, or one wave's: each
 * wave then makes a copy of its own, and may have its own buffers. */
#define LK_STAGE(T, rows, columns, threads)                                                      \
    struct {                                                                                     \
        LK_STATIC_ASSERT((rows) * (columns) * sizeof(T) % (16 * (threads)) == 0 &&               \
                             (columns) * sizeof(T) % 16 == 0 && (threads) % LK_WAVE_SIZE == 0,   \
                         "a stage is whole vectors of 16 bytes for each thread of whole waves"); \
        lki_staged lki_vectors[(rows) * (columns) * sizeof(T) / 16 / (threads)];                 \
        LKI_TAG(T, LK_TYPE_OF(T), LK_SPACE_LOCAL, threads, true);                                \
    }

/* How many vectors each thread moves. */
#define LK_STAGE_VECTORS(stage) ((int)(sizeof(stage).lki_vectors / sizeof(lki_staged)))

/* Sets the offsets to those of a tile at the start of a global buffer. */
#define lk_stage_aim(stage, shared_tile, global_tile) \
    lki_stage_aim(LKI_STAGE(stage), shared_tile, global_tile)
/* For gathers: where the thread's vector number `v` lies in the tile, and the element of the global
 * buffer that it comes from. `v` is a compile-time index. */
#define lk_stage_point(stage, shared_tile, v) lki_stage_point(LKI_STAGE(stage), shared_tile, v)
#define lk_stage_aim_vector(stage, v, at, valid) \
    lki_stage_aim_vector(LKI_STAGE(stage), v, at, valid)

/* For a short last step: the vectors from this column on become zeros. */
#define lk_stage_trim(stage, shared_tile, columns) \
    lki_stage_trim(LKI_STAGE(stage), shared_tile, columns)

/* Starts the copy. Until it is finished, `shared` is neither read nor written, and the stage is not
 * started again; a direct one may be, into other LDS. */
#define lk_stage_start(stage, shared, global)                                         \
    lki_stage_start(LKI_STAGE(stage), LKI_STAGE_VIEW(stage, shared, LK_SPACE_SHARED), \
                    LKI_STAGE_VIEW(stage, global, LK_SPACE_GLOBAL))
/* Completes this thread's part of the copy, and a barrier after it the block's. `later`, a
 * constant, is the sum of the LK_STAGE_VECTORS of the copies started since, which stay in flight.
 */
#define lk_stage_finish(stage, shared, later) \
    lki_stage_finish(LKI_STAGE(stage), LKI_STAGE_VIEW(stage, shared, LK_SPACE_SHARED), later)

/* The same through registers on every target, so that LDS stays in use between the two. */
#define lk_stage_load(stage, global) \
    lki_stage_load(LKI_STAGE(stage), LKI_STAGE_VIEW(stage, global, LK_SPACE_GLOBAL))
#define lk_stage_store(stage, shared) \
    lki_stage_store(LKI_STAGE(stage), LKI_STAGE_VIEW(stage, shared, LK_SPACE_SHARED))

typedef struct lki_staged {
    lki_words data;
    uint32_t offset;
    int wave_start; /* in LDS. Compilers do not lift lk_wave_id out of a loop */
} lki_staged;

typedef struct lki_stage {
    lki_staged *vectors;
    int count, threads, element;
} lki_stage;

LK_DEVICE lki_stage lki_stage_of(lki_staged *vectors, int count, int threads, int element)
{
    lki_stage stage = {vectors, count, threads, element};
    return stage;
}

#define LKI_STAGE(stage)                                                                       \
    lki_stage_of((stage)->lki_vectors, LK_STAGE_VECTORS(*(stage)), LKI_TAG_OF(*(stage), size), \
                 (int)sizeof(LK_ELEMENT(*(stage))))
#define LKI_STAGE_VIEW(stage, buffer, space)                                                  \
    LKI_VALUE(({                                                                              \
        LKI_BUFFER(lki_staged_buffer, buffer);                                                \
        LK_STATIC_ASSERT(LK_SPACE_OF(lki_staged_buffer) == (space) &&                         \
                             LK_ELEMENT_TYPE(lki_staged_buffer) == LK_ELEMENT_TYPE(*(stage)), \
                         "a stage copies its own element type from global memory to LDS");    \
        LKI_VIEW(lki_staged_buffer);                                                          \
    }))

LK_DEVICE int lki_stage_thread(lki_stage stage)
{
    return stage.threads == LK_WAVE_SIZE ? lk_lane_id() : lk_thread_id();
}

/* CDNA writes a wave's vectors to LDS one after another. So LDS is walked in order, and the
 * swizzle, which is its own inverse, picks the source. */
LK_DEVICE lk_point lki_stage_point(lki_stage stage, lk_tile tile, int v)
{
    unsigned width = 16U / (unsigned)stage.element, columns = (unsigned)tile.columns;
    unsigned own = (unsigned)lki_stage_thread(stage) * width, pass = (unsigned)stage.threads * width;
    /* Where each pass is whole periods of the swizzle, a thread's vectors share their column. */
    bool repeats = tile.lki_swizzle <= 0xFFFF && pass % (16 * columns) == 0;
    unsigned position = repeats ? own : own + (unsigned)v * pass;
    position = (unsigned)lk_tile_offset(tile, (int)(position / columns), (int)(position % columns));
    lk_point point = {(int)(position / columns + (repeats ? (unsigned)v * (pass / columns) : 0)),
                      (int)(position % columns)};
    return point;
}

LK_DEVICE void lki_stage_aim_vector(lki_stage stage, int v, int64_t at, bool valid)
{
    stage.vectors[v].offset = valid ? (uint32_t)at * (uint32_t)stage.element : LKI_OUT_OF_RANGE;
    int wave = stage.threads == LK_WAVE_SIZE ? 0 : lk_wave_id();
    stage.vectors[v].wave_start = 16 * (v * stage.threads + wave * LK_WAVE_SIZE);
}

LK_DEVICE void lki_stage_trim(lki_stage stage, lk_tile tile, int columns)
{
    LKI_WHEN_CHECKED(
        LKI_REQUIRE(columns >= tile.columns || columns <= 0 || columns * stage.element % 16 == 0,
                    "\"a staged vector is wholly inside or outside its tile\""));
    LKI_UNROLL_ON_GPU
    for (int v = 0; v < stage.count; v++)
        if (lki_stage_point(stage, tile, v).column >= columns)
            stage.vectors[v].offset = LKI_OUT_OF_RANGE;
}

LK_DEVICE void lki_stage_aim(lki_stage stage, lk_tile to, lk_tile from)
{
    LKI_REQUIRE(to.pitch == to.columns &&
                    to.rows * to.columns * stage.element == 16 * stage.count * stage.threads,
                "\"the tile in LDS has the stage's size, and packed rows\"");
    LKI_UNROLL_ON_GPU
    for (int v = 0; v < stage.count; v++) {
        lk_point at = lki_stage_point(stage, to, v);
        lki_stage_aim_vector(stage, v, lk_tile_offset(from, at.row, at.column), at.row < from.rows);
    }
    lki_stage_trim(stage, to, from.columns);
}

LK_DEVICE void lki_check_staged_source(lki_stage stage, lki_range range, int v)
{
    (void)stage, (void)range, (void)v;
    LKI_WHEN_CHECKED(LKI_REQUIRE(stage.vectors[v].offset >= range.bytes ||
                                     range.bytes - stage.vectors[v].offset >= 16,
                                 "\"a staged vector is wholly inside or outside its buffer\""));
}

LK_DEVICE void lki_check_staged_target(lki_stage stage, lki_view shared)
{
    (void)stage, (void)shared;
    LKI_WHEN_CHECKED(LKI_REQUIRE(stage.threads == lk_block_threads() || stage.threads == LK_WAVE_SIZE,
                                 "\"the block has the threads of the stage\""));
    LKI_WHEN_CHECKED(lk_emu_check_access(LK_SPACE_SHARED, shared.base, shared.size, stage.element,
                                         0, 16 * stage.count * stage.threads / stage.element));
}

LK_DEVICE void lki_stage_load(lki_stage stage, lki_view global)
{
    lki_range range = lki_range_of(global, stage.element);
    LKI_UNROLL_ON_GPU
    for (int v = 0; v < stage.count; v++) {
        lki_check_staged_source(stage, range, v);
        lki_global_load(&stage.vectors[v].data, 16, range, stage.vectors[v].offset, 0,
                        global.cache);
    }
}

LK_DEVICE void lki_stage_store(lki_stage stage, lki_view shared)
{
    lki_check_staged_target(stage, shared);
    LKI_UNROLL_ON_GPU
    for (int v = 0; v < stage.count; v++)
        lki_write(LK_SPACE_SHARED, shared.base + 16 * lki_stage_thread(stage) + 16 * v * stage.threads,
                  &stage.vectors[v].data, 16, 16);
}

LK_DEVICE void lki_stage_start(lki_stage stage, lki_view shared, lki_view global)
{
    if (!LK_STAGE_IS_DIRECT) {
        lki_stage_load(stage, global);
        return;
    }
    lki_check_staged_target(stage, shared);
    lki_range range = lki_range_of(global, stage.element);
    LKI_UNROLL_ON_GPU
    for (int v = 0; v < stage.count; v++) {
        lki_check_staged_source(stage, range, v);
        lki_copy_async(shared.base + stage.vectors[v].wave_start, lk_lane_id(), range,
                       stage.vectors[v].offset);
    }
}

LK_DEVICE void lki_stage_finish(lki_stage stage, lki_view shared, int later)
{
    if (LK_STAGE_IS_DIRECT)
        lk_async_wait_until(later);
    else
        lki_stage_store(stage, shared);
}

#endif
