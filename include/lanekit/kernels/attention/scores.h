/* A wave's scores: its queries times a step's keys. */

typedef LK_B_TILE(LK_ATTENTION_TYPE, 32, ATTENTION_DEPTH, ATTENTION_SIDE) ATTENTION_OWN(key_piece);

/* The swizzle repeats after 16 rows and after the banks, so those offsets can be immediate. */
#define ATTENTION_LOAD_SLICE(operand, lds, tile, row, k)                                          \
    lk_operand_load(                                                                              \
        operand,                                                                                  \
        lk_window(lds, (row) * LK_ATTENTION_DIM + ((k) & -2 * LK_SHARED_BANKS), INT32_MAX), tile, \
        0, (k) % (2 * LK_SHARED_BANKS))

/* Pieces are numbered across the step's keys first. */
LK_DEVICE void ATTENTION_OWN(load_keys)(ATTENTION_OWN(key_piece) * piece, attention_lds keys, int n)
{
    ATTENTION_LOAD_SLICE(piece, keys, ATTENTION_OWN(key_tile)(), n % ATTENTION_HALVES * 32,
                         n / ATTENTION_HALVES * ATTENTION_DEPTH);
}

/* Multiplies the slices from `first` to before `end`, with the next pieces of K on their way. */
LK_DEVICE void ATTENTION_OWN(score_slices)(attention_scores *scores, attention_queries *queries,
                                           attention_lds keys, attention_fetched *fetched,
                                           int first, int end)
{
    /* The copies of the next step start between the products, one in every SPREAD. */
    enum {
        PIECES = ATTENTION_SLICES * ATTENTION_HALVES,
        AHEAD = ATTENTION_KEYS_AHEAD,
        SPREAD = LK_ATTENTION_DIM == 128 ? 2 : 1
    };
    ATTENTION_OWN(key_piece) ring[AHEAD + 1];
    LK_UNROLLED_FOR (n, PIECES + AHEAD) {
        if (n >= first * ATTENTION_HALVES && n < end * ATTENTION_HALVES)
            ATTENTION_OWN(load_keys)(&ring[n % (AHEAD + 1)], keys, n);
        const int due = n - AHEAD, slice = (due + PIECES) % PIECES / ATTENTION_HALVES;
        if (due < first * ATTENTION_HALVES || due >= end * ATTENTION_HALVES)
            continue;
        if (ATTENTION_PARKS_QUERIES && due % ATTENTION_HALVES == 0)
            ATTENTION_LOAD_SLICE(&queries->slices[slice], queries->lds, ATTENTION_OWN(query_tile)(),
                                 ATTENTION_OWN(wave_corner)().row, slice * ATTENTION_DEPTH);
        lk_schedule_barrier();
        lk_sums_multiply_at(scores, 0, due % ATTENTION_HALVES * 32, &queries->slices[slice],
                            &ring[(n + 1) % (AHEAD + 1)]);
        lk_schedule_barrier();
        ATTENTION_OWN(refill)(fetched, due % SPREAD ? -1 : due / SPREAD);
    }
}

LK_DEVICE void ATTENTION_OWN(score)(attention_scores *scores, attention_queries *queries,
                                    attention_lds keys, attention_fetched *fetched, int dim)
{
    /* Heads of 192 are common enough to skip their padding. */
    enum { USUAL = (LK_ATTENTION_DIM == 256 ? 192 : LK_ATTENTION_DIM) / ATTENTION_DEPTH };
    LK_CLEAR(*scores);
    /* These products go first, and the SIMD's other wave fits its softmax between them. */
    lk_set_priority(1);
    ATTENTION_OWN(score_slices)(scores, queries, keys, fetched, 0, USUAL);
    if (LK_ATTENTION_DIM == 256 && dim > 192)
        ATTENTION_OWN(score_slices)(scores, queries, keys, fetched, USUAL, ATTENTION_SLICES);
    lk_set_priority(0);
}
