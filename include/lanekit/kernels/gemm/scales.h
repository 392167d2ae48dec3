/* Block scales on their way to LDS.
 *
 * A step takes only a few bytes from each row of scales, and each row has a cache line of its own.
 * So a row's scales are fetched for a group of steps at once, by neighbouring lanes, and a wave's
 * rows take turns: one share of them in each step. LDS holds the group that is in use and the next
 * one, so the main loop's own barriers are enough. */

#if LK_GEMM_SCALE_BLOCK == LK_MX_BLOCK
typedef lk_e8m0 GEMM_OWN(scale);
#else
typedef float GEMM_OWN(scale);
#endif

LK_STATIC_ASSERT(GEMM_LOWER_M == GEMM_IS_STAGGERED * GEMM_UPPER_M,
                 "with block scales, a staggered wave has an even number of fragments of rows");
LK_STATIC_ASSERT(GEMM_SCALE_BYTES == 4 || (GEMM_SCALE_BYTES == 8 && LK_LOOSE_ALIGNMENT == 4),
                 "a step of an MX GEMM is 128 values, or on AMD 256");

enum {
    GEMM_OWN(scale_passes) = GEMM_SCALE_ROWS / LK_GEMM_THREADS,
    GEMM_OWN(share_rows) = LK_WAVE_SIZE / GEMM_SCALE_GROUP,
    GEMM_OWN(scale_words) = GEMM_SCALE_BYTES / 4,
    /* Rows of MX scales may start at any byte, and then a step of them reaches into one more word.
     */
    GEMM_OWN(has_spare_word) = sizeof(GEMM_OWN(scale)) < 4,
};

/* The words that a thread has in flight. */
typedef struct GEMM_OWN(fetched) {
    LK_STATIC_BUFFER(uint32_t, GEMM_OWN(scale_words)) words;
    LK_STATIC_BUFFER(uint32_t, 1) spare;
} GEMM_OWN(fetched);

/* A wave's copy of as many rows as it has lanes, which all belong to one operand. */
typedef struct GEMM_OWN(scale_copy) {
    lk_global_u32 memory;
    uint32_t pitch, offset; /* in bytes; the offset is that of the lane's row in the first share */
    int rows_below;         /* how many valid ones follow that row; negative if it is invalid */
    int lds_row;
    GEMM_OWN(fetched) fetched;
} GEMM_OWN(scale_copy);
typedef LK_STATIC_BUFFER(GEMM_OWN(scale_copy), GEMM_OWN(scale_passes)) GEMM_OWN(scales);

LK_DEVICE char *GEMM_OWN(scales_of_step)(char *lds, int step)
{
    return lds + LK_GEMM_STAGES * GEMM_STAGE_BYTES +
           (step & (2 * GEMM_SCALE_GROUP - 1)) * GEMM_STEP_SCALE_BYTES;
}

/* Which of a group's steps this lane fetches. */
LK_DEVICE int GEMM_OWN(step_in_group)(void)
{
    return lk_lane_id() & (GEMM_SCALE_GROUP - 1);
}

/* The bytes of one row's scales. */
LK_DEVICE int GEMM_OWN(scale_pitch)(lk_gemm_arguments args)
{
    return (int)(((unsigned)args.k + LK_GEMM_SCALE_BLOCK - 1) / LK_GEMM_SCALE_BLOCK *
                 sizeof(GEMM_OWN(scale)));
}

/* The bytes of a row's scales before the element at `k`. */
LK_DEVICE int GEMM_OWN(scale_bytes_before)(int k)
{
    return (int)((unsigned)k / (LK_GEMM_SCALE_BLOCK / GEMM_PACKING) * sizeof(GEMM_OWN(scale)));
}

/* Moves the scales on to those of one matrix of a batch. Returns whether the fast loads can take
 * them: those read whole words, which must not reach outside. */
LK_DEVICE bool GEMM_OWN(find_scales)(lk_gemm_arguments *args, int matrix)
{
    int64_t pitch = GEMM_OWN(scale_pitch)(*args);
    int64_t a_bytes = (GEMM_GATHERS_ROWS ? args->a_rows : args->m) * pitch;
    int64_t b_bytes = ((args->n - 1) / GEMM_SCALE_COLUMNS + 1) * pitch;
    args->a_block_scales =
        (const char *)args->a_block_scales + (args->a_stride ? matrix * a_bytes : 0);
    args->b_block_scales =
        (const char *)args->b_block_scales + (args->b_stride ? matrix * b_bytes : 0);
    return !GEMM_OWN(has_spare_word) ||
           (lk_is_aligned(args->a_block_scales, 4) && lk_is_aligned(args->b_block_scales, 4) &&
            (a_bytes | b_bytes) % 4 == 0);
}

/* The rows of scales that a wave may read: from `first` on, up to `last` more. The lane's own
 * counts from there too, and is negative if it has none. */
typedef struct GEMM_OWN(scale_source) {
    const char *matrix;
    int first, last, own;
} GEMM_OWN(scale_source);

LK_DEVICE GEMM_OWN(scale_source) GEMM_OWN(scale_source_of)(lk_gemm_arguments args, gemm_panel a,
                                                           gemm_panel b, bool is_b, int lds_row)
{
    GEMM_OWN(scale_source)
    source = {(const char *)args.a_block_scales, a.first_row, a.rows - 1, lds_row};
    if (is_b) {
        source.matrix = (const char *)args.b_block_scales;
        source.first = b.first_row / GEMM_SCALE_COLUMNS;
        source.last = (b.rows - 1) / GEMM_SCALE_COLUMNS;
        source.own = lds_row - GEMM_B_SCALES_ROW;
    }
    source.own = source.own <= source.last ? source.own : -1;
#ifdef LK_GEMM_ROW_OF_A
    if (!is_b) {
        int64_t gathered = source.own < 0 ? -1 : (int64_t)LK_GEMM_ROW_OF_A((a.first_row + lds_row));
        source.first = 0;
        source.last = (int)args.a_rows - 1;
        source.own = gathered >= 0 && gathered < args.a_rows ? (int)gathered : -1;
    }
#endif
    return source;
}

/* Whether the first step's scales are copied one by one. Past a short step's end, whole words would
 * hold the next row's, and a NaN among those would spoil the zeros that it scales. */
LK_DEVICE bool GEMM_OWN(scales_start_ragged)(gemm_steps steps)
{
    return steps.starts_ragged || (GEMM_OWN(has_spare_word) && steps.first_depth < LK_GEMM_K);
}

/* Where the fast loads are used, the offsets fit 31 bits, as those of the larger operands do. */
LK_DEVICE void GEMM_OWN(aim_scales)(GEMM_OWN(scale_copy) * copy, GEMM_OWN(scale_source) source,
                                    gemm_panel a, gemm_steps steps)
{
    int whole = steps.count - GEMM_OWN(scales_start_ragged)(steps);
    int64_t first = (int64_t)source.first * copy->pitch + GEMM_OWN(scale_bytes_before)(a.first_k);
    uint32_t skipped = (uint32_t)first % 4;
    uint32_t bytes = skipped + (uint32_t)source.last * copy->pitch + GEMM_SCALE_BYTES +
                     (uint32_t)GEMM_OWN(scale_bytes_before)((whole - 1) * LK_GEMM_K);
    copy->memory =
        lk_bind_global((const uint32_t *)(source.matrix + first - skipped),
                       whole > 0 && source.last >= 0 ? (bytes + 3) % GEMM_OUTSIDE / 4 : 0);
    copy->offset = skipped + (uint32_t)source.own * copy->pitch;
    copy->rows_below = source.own < 0 ? -1 : source.last - source.own;
}

/* Starts to load a share of the rows. Shares are numbered through all groups. A branch here would
 * split the main loop, and the compiler would move products across it. */
LK_DEVICE GEMM_OWN(fetched) GEMM_OWN(fetch_scales)(const GEMM_OWN(scale_copy) * copy,
                                                   gemm_steps steps, int share, bool is_first_group)
{
    int rows = (share & (GEMM_SCALE_GROUP - 1)) * GEMM_OWN(share_rows);
    int step = (share & -GEMM_SCALE_GROUP) + GEMM_OWN(step_in_group)();
    bool is_first = is_first_group && step == 0;
    bool is_fast = is_first ? !GEMM_OWN(scales_start_ragged)(steps) : step < steps.count;
    int k = is_first ? steps.first_k : (step - 1) * LK_GEMM_K;
    uint32_t offset =
        copy->offset + (uint32_t)rows * copy->pitch + (uint32_t)GEMM_OWN(scale_bytes_before)(k);
    offset = is_fast && rows <= copy->rows_below ? offset : GEMM_OUTSIDE;
    GEMM_OWN(fetched) fetched;
    LK_CLEAR(fetched.spare);
    lk_load_loose(&fetched.words, copy->memory, offset / 4);
    if (GEMM_OWN(has_spare_word))
        lk_load_fast_if(&fetched.spare, copy->memory, offset / 4 + GEMM_OWN(scale_words), 0,
                        offset % 4 != 0);
    return fetched;
}

/* Where in LDS the lane's scales of a share belong. */
LK_DEVICE int GEMM_OWN(scale_byte_of)(const GEMM_OWN(scale_copy) * copy, int share)
{
    int own = GEMM_OWN(step_in_group)() * GEMM_STEP_SCALE_BYTES + copy->lds_row * GEMM_SCALE_BYTES;
    return own + ((share & GEMM_SCALE_GROUP) * GEMM_STEP_SCALE_BYTES +
                  (share & (GEMM_SCALE_GROUP - 1)) * GEMM_OWN(share_rows) * GEMM_SCALE_BYTES);
}

LK_DEVICE void GEMM_OWN(stash_scales)(const GEMM_OWN(scale_copy) * copy, char *lds,
                                      GEMM_OWN(fetched) fetched, int share)
{
    enum { WORDS = GEMM_OWN(scale_words) };
    uint32_t shift = GEMM_OWN(has_spare_word) ? copy->offset % 4 * 8 : 0;
    LK_STATIC_FOR (i, WORDS) {
        uint64_t next =
            i + 1 < WORDS ? LK_AT(fetched.words, (i + 1) % WORDS) : LK_AT(fetched.spare, 0);
        LK_AT(fetched.words, i) = (uint32_t)((next << 32 | LK_AT(fetched.words, i)) >> shift);
    }
    lk_store_fast(
        lk_bind_shared((uint32_t *)GEMM_OWN(scales_of_step)(lds, 0), GEMM_SCALES_BYTES / 4),
        (unsigned)GEMM_OWN(scale_byte_of)(copy, share) / 4, 0, &fetched.words);
}

/* Copies the scales of a step of any depth and alignment. Those that k lacks have zero bits. */
LK_DEVICE void GEMM_OWN(copy_ragged_scales)(const GEMM_OWN(scale_copy) * copy, char *lds,
                                            GEMM_OWN(scale_source) source, gemm_panel a, int k,
                                            int share)
{
    enum { SIZE = sizeof(GEMM_OWN(scale)) };
    int count = source.own < 0 ? 0 : (a.depth - k - 1) / (LK_GEMM_SCALE_BLOCK / GEMM_PACKING) + 1;
    int64_t first = (int64_t)(source.first + source.own) * copy->pitch +
                    GEMM_OWN(scale_bytes_before)(a.first_k + k);
    LK_STATIC_BUFFER(GEMM_OWN(scale), GEMM_SCALE_BYTES / SIZE) row;
    lk_load_from(&row, (const GEMM_OWN(scale) *)(source.matrix + (count > 0 ? first : 0)), count);
    lk_store_fast(lk_bind_shared((GEMM_OWN(scale) *)GEMM_OWN(scales_of_step)(lds, 0),
                                 GEMM_SCALES_BYTES / SIZE),
                  GEMM_OWN(scale_byte_of)(copy, share) / SIZE, 0, &row);
}

/* Stores the first group's scales, and starts to load the second's. */
LK_DEVICE void GEMM_OWN(prime_scales)(GEMM_OWN(scales) * scales, char *lds, lk_gemm_arguments args,
                                      gemm_panel a, gemm_panel b, gemm_steps steps)
{
    LK_STATIC_FOR (pass, GEMM_OWN(scale_passes)) {
        GEMM_OWN(scale_copy) *copy = &LK_AT(*scales, pass);
        int top = pass * LK_GEMM_THREADS + lk_wave_id() * LK_WAVE_SIZE;
        bool is_b = top >= GEMM_B_SCALES_ROW;
        copy->pitch = (uint32_t)GEMM_OWN(scale_pitch)(args);
        copy->lds_row = top + (int)((unsigned)lk_lane_id() / GEMM_SCALE_GROUP);
        GEMM_OWN(aim_scales)(copy, GEMM_OWN(scale_source_of)(args, a, b, is_b, copy->lds_row), a,
                             steps);

        LK_STATIC_BUFFER(GEMM_OWN(fetched), GEMM_SCALE_GROUP) first;
        LK_STATIC_FOR (share, GEMM_SCALE_GROUP)
            LK_AT(first, share) = GEMM_OWN(fetch_scales)(copy, steps, share, true);
        copy->fetched = GEMM_OWN(fetch_scales)(copy, steps, GEMM_SCALE_GROUP, false);
        LK_STATIC_FOR (share, GEMM_SCALE_GROUP)
            GEMM_OWN(stash_scales)(copy, lds, LK_AT(first, share), share);
        if (!GEMM_OWN(scales_start_ragged)(steps) || GEMM_OWN(step_in_group)() != 0)
            continue;
        LK_NO_UNROLL
        for (int share = 0; share < GEMM_SCALE_GROUP; share++) {
            int row = copy->lds_row + share * GEMM_OWN(share_rows);
            GEMM_OWN(copy_ragged_scales)(copy, lds,
                                         GEMM_OWN(scale_source_of)(args, a, b, is_b, row), a,
                                         steps.first_k, share);
        }
    }
}

/* Stores this step's share of the next group, and starts to load the share after it. */
LK_DEVICE void GEMM_OWN(advance_scales)(GEMM_OWN(scales) * scales, char *lds, gemm_steps steps,
                                        int step)
{
    LK_STATIC_FOR (pass, GEMM_OWN(scale_passes)) {
        GEMM_OWN(scale_copy) *copy = &LK_AT(*scales, pass);
        GEMM_OWN(stash_scales)(copy, lds, copy->fetched, step + GEMM_SCALE_GROUP);
        /* A load that moved up would need registers of its own, and then a wait to copy them. */
        lk_schedule_barrier();
        copy->fetched = GEMM_OWN(fetch_scales)(copy, steps, step + GEMM_SCALE_GROUP + 1, false);
    }
}
