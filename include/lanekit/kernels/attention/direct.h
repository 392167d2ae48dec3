/* The next step's keys and values go straight into one stage of LDS, while the block works on those
 * in the other. Each copy is one instruction, so that they can start between the products. */

typedef LK_STAGE(uint32_t, 1, 4 * LK_WAVE_SIZE, LK_WAVE_SIZE) ATTENTION_OWN(copy_of_rows);

typedef struct attention_fetched {
    ATTENTION_OWN(copy_of_rows) keys[ATTENTION_VECTORS], values[ATTENTION_VECTORS];
    attention_slabs from;
    attention_lds lds;
    int stage; /* They arrive in the stage that starts at this element. */
    int slab;  /* The wave's slab starts at this element of a tile. */
} attention_fetched;

/* A copy fills LDS in order, so the swizzle picks where each vector comes from. */
LK_DEVICE void ATTENTION_OWN(aim)(ATTENTION_OWN(copy_of_rows) * copies, lk_tile tile, int first_row,
                                  int64_t row_stride, int dim)
{
    const lk_distribution rows = lk_distribute(LK_WAVE_SIZE, ATTENTION_SLAB, LK_ATTENTION_DIM);
    const uint32_t pitch = (uint32_t)attention_pitch(row_stride);
    LK_UNROLLED_FOR (v, ATTENTION_VECTORS) {
        lk_point at = lk_distribution_at(rows, 8, lk_lane_id(), v);
        uint32_t from = (uint32_t)lk_tile_offset(tile, (first_row & 15) + at.row, at.column) -
                        (first_row & 15) * LK_ATTENTION_DIM;
        uint32_t row = from / LK_ATTENTION_DIM, column = from % LK_ATTENTION_DIM;
        lk_stage_aim_vector(&copies[v], 0, row * pitch + column / 2, (int)column < dim);
    }
}

LK_DEVICE void ATTENTION_OWN(open)(attention_fetched *fetched, attention_lds lds,
                                   attention_plan plan, attention_job job)
{
    const int first_row = ATTENTION_OWN(slab_start)(job.wave);
    fetched->lds = lds;
    fetched->stage = 0;
    fetched->slab = first_row * LK_ATTENTION_DIM;
    ATTENTION_OWN(aim)(fetched->keys, ATTENTION_OWN(key_tile)(), first_row, plan->k.row_stride,
                       plan->dim);
    ATTENTION_OWN(aim)(fetched->values, ATTENTION_OWN(value_tile)(), first_row, plan->v.row_stride,
                       plan->v_dim);
}

/* Starts the copy with this number, if there is one: first those of K, and then those of V. */
LK_DEVICE void ATTENTION_OWN(refill)(attention_fetched *fetched, int number)
{
    if (number < 0 || number >= 2 * ATTENTION_VECTORS)
        return;
    const int v = number % ATTENTION_VECTORS, is_value = number / ATTENTION_VECTORS;
    const attention_slabs from = fetched->from;
    LK_ATTENTION_TYPE *rows = lk_pointer(fetched->lds) + fetched->stage + fetched->slab +
                              is_value * ATTENTION_TILE + v * 8 * LK_WAVE_SIZE;
    lk_stage_start(
        is_value ? &fetched->values[v] : &fetched->keys[v],
        lk_bind_shared((uint32_t *)rows, 4 * LK_WAVE_SIZE),
        attention_bind_slab(is_value ? from.v : from.k, is_value ? from.v_size : from.k_size));
}

LK_DEVICE void ATTENTION_OWN(fetch_keys)(attention_fetched *fetched, attention_plan plan)
{
    (void)plan;
    LK_UNROLLED_FOR (n, ATTENTION_VECTORS)
        ATTENTION_OWN(refill)(fetched, n);
}

LK_DEVICE void ATTENTION_OWN(fetch_values)(attention_fetched *fetched, attention_plan plan)
{
    (void)plan;
    LK_UNROLLED_FOR (n, ATTENTION_VECTORS)
        ATTENTION_OWN(refill)(fetched, ATTENTION_VECTORS + n);
}

/* Returns the LDS in which the step that begins at `key` is ready. `refill` then loads the next. */
LK_DEVICE attention_lds ATTENTION_OWN(advance)(attention_fetched *fetched, attention_plan plan,
                                               attention_job job, int key, bool prefetches)
{
    const attention_lds ready = lk_window(fetched->lds, fetched->stage, 2 * ATTENTION_TILE);
    ATTENTION_OWN(move_slabs)(&fetched->from, plan, job, key + ATTENTION_KEYS);
    lk_async_wait();
    if (__builtin_expect(!prefetches, 0)) {
        /* The copies of empty slabs have written zeros there. */
        lk_shared_barrier();
        ATTENTION_OWN(copy)(ready, job, key);
    }
    lk_shared_barrier();
    fetched->stage ^= 2 * ATTENTION_TILE;
    return ready;
}

/* The last step of a job starts copies too. */
LK_DEVICE void ATTENTION_OWN(drain)(void)
{
    lk_async_wait();
}
