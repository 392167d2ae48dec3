/* A step's weights times its values. */

typedef LK_A_TILE(LK_ATTENTION_TYPE, ATTENTION_WAVE_ROWS, 32, ATTENTION_SIDE)
    ATTENTION_OWN(weights);

typedef LK_B_TILE(LK_ATTENTION_TYPE, ATTENTION_CHUNK, 32, ATTENTION_SIDE)
    ATTENTION_OWN(value_piece);

LK_DEVICE void ATTENTION_OWN(load_values)(ATTENTION_OWN(value_piece) * piece, attention_lds values,
                                          int half, int chunk)
{
    const lk_tile tile = ATTENTION_OWN(value_tile)();
    const int column = ATTENTION_OWN(wave_corner)().column + chunk * ATTENTION_CHUNK;
    /* A window's start becomes an immediate offset. */
    if (LK_HAS_TRANSPOSING_READS)
        lk_operand_load_transposed(piece,
                                   lk_window(values, half * 32 * LK_ATTENTION_DIM, ATTENTION_TILE),
                                   tile, column, 0);
    else
        lk_operand_load(piece, values, tile, column, 32 * half);
}

/* Adds the weighted values to the sums, with the next pieces of V on their way. The second 32
 * keys are weighed bit by bit, between the products of the first. */
LK_DEVICE void ATTENTION_OWN(add_values)(attention_softmax *state, attention_scores *scores,
                                         attention_lds values, float unit, int v_dim)
{
    enum { PIECES = ATTENTION_HALVES * ATTENTION_CHUNKS, AHEAD = ATTENTION_VALUES_AHEAD };
    enum { HALF = LK_LANE_COLUMNS(*scores) / ATTENTION_HALVES, SHARE = HALF / ATTENTION_CHUNKS };
    ATTENTION_OWN(value_piece) ring[AHEAD + 1];
    ATTENTION_OWN(weights) weights;
    LK_UNROLLED_FOR (n, PIECES + AHEAD) {
        const int due = (n + PIECES - AHEAD) % PIECES, chunk = due % ATTENTION_CHUNKS;
        if (n < PIECES)
            ATTENTION_OWN(load_values)(&ring[n % (AHEAD + 1)], values, n / ATTENTION_CHUNKS,
                                       n % ATTENTION_CHUNKS);
        if (n < AHEAD)
            continue;
        lk_schedule_barrier();
        const int half = due / ATTENTION_CHUNKS;
        if (due == 0)
            ATTENTION_OWN(weigh)(state, scores, 0, HALF, unit);
        if (chunk == 0)
            lk_sums_to_operand_fast(&weights, scores, 32 * half);
        lk_sums_multiply(&state->sums[chunk], &weights, &ring[(n + 1) % (AHEAD + 1)]);
        if (half == 0 && ATTENTION_HALVES == 2)
            ATTENTION_OWN(weigh)(state, scores, HALF + chunk * SHARE, SHARE, unit);
        if (ATTENTION_HALVES == 2)
            ATTENTION_OWN(tally)(state, scores, half * HALF + chunk * SHARE, SHARE);
        else if (chunk == 0)
            ATTENTION_OWN(tally)(state, scores, 0, HALF);
        lk_schedule_barrier();
        /* A V of 128 goes with heads of 192. Such a step has only one half. */
        if ((chunk + 1) * ATTENTION_CHUNK == 128 && ATTENTION_WAVE_COLUMNS > 128 && v_dim <= 128)
            break;
    }
    /* gfx908 copies the sums out of its AGPRs between steps. Across the loop's branch, clang 22 may
     * do that a wait state too soon, so the copies are made here. */
    if (LK_VECTOR_REGISTERS < 256 && LK_IS_CDNA)
        LK_UNROLLED_FOR (chunk, ATTENTION_CHUNKS)
            lk_await_registers(&state->sums[chunk]);
}
