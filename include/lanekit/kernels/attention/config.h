/* The defaults of an attention's macros, and the types that follow from them. */
#include <lanekit/convert.h>
#include <lanekit/kernels/attention/result.h>
#include <lanekit/kernels/attention/sizes.h>
#include <lanekit/operators.h>
#include <lanekit/pointer.h>
#include <lanekit/schedule.h>
#include <lanekit/shared.h>
#include <lanekit/stage.h>
#include <lanekit/sums.h>
#include <lanekit/tile_copy.h>
#include <lanekit/transposed_operand.h>

#ifdef LK_ATTENTION_SCORE
#include <lanekit/device.h>
#define ATTENTION_HAS_HOOK 1
#else
#define ATTENTION_HAS_HOOK 0
#endif

#ifdef LK_ATTENTION_DECODING
#define ATTENTION_DECODES 1
#else
#define ATTENTION_DECODES 0
#endif

LK_STATIC_ASSERT(LK_TYPE_OF(LK_ATTENTION_TYPE) == LK_F16 ||
                     LK_TYPE_OF(LK_ATTENTION_TYPE) == LK_BF16,
                 "LK_ATTENTION_TYPE is lk_f16 or lk_bf16");
LK_STATIC_ASSERT(LK_ATTENTION_DIM == 64 || LK_ATTENTION_DIM == 128 || LK_ATTENTION_DIM == 256,
                 "LK_ATTENTION_DIM is 64, 128 or 256: smaller heads are padded to it");

typedef LK_STATIC_BUFFER(LK_ATTENTION_TYPE, 8) attention_vector;
typedef LK_SHARED(LK_ATTENTION_TYPE) attention_lds;
typedef LK_SUM_TILE(float, ATTENTION_WAVE_ROWS, ATTENTION_KEYS, ATTENTION_SIDE) attention_scores;
typedef LK_SUM_TILE(float, ATTENTION_WAVE_ROWS, ATTENTION_CHUNK, ATTENTION_SIDE) attention_sums;
typedef LK_ROW_VALUES(float, ATTENTION_WAVE_ROWS, ATTENTION_SIDE) attention_row_values;

/* Where the wave's part of the block's output starts. */
LK_DEVICE lk_point ATTENTION_OWN(wave_corner)(void)
{
    lk_point corner = {
        ATTENTION_DECODES ? 0 : lk_wave_id() / ATTENTION_COLUMN_WAVES * ATTENTION_WAVE_ROWS,
        lk_wave_id() % ATTENTION_COLUMN_WAVES * ATTENTION_WAVE_COLUMNS};
    return corner;
}
