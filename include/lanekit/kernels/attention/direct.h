/* The next step's keys and values go straight into one stage of LDS, while the block works on those
 * in the other. Each copy is one instruction, so that they can start between the products. */

typedef LK_STAGE(uint32_t, 1, 4 * LK_WAVE_SIZE, LK_WAVE_SIZE) ATTENTION_OWN(copy_of_rows);

typedef struct ATTENTION_OWN(stream) {
    LK_STATIC_BUFFER(ATTENTION_OWN(copy_of_rows), ATTENTION_VECTORS) copies;
    lk_global_u32 slab;
} ATTENTION_OWN(stream);

typedef struct attention_fetched {
    ATTENTION_OWN(stream) keys, values;
    attention_lds lds;
    int stage; /* They arrive in the stage that starts at this element. */
    int slab;  /* The wave's slab starts at this element of a tile. */
} attention_fetched;

/* A copy fills LDS in order, so the swizzle picks where each vector comes from. */
LK_DEVICE void ATTENTION_OWN(aim)(ATTENTION_OWN(stream) * stream, lk_tile tile, int first_row,
                                  int64_t row_stride, int dim)
{
    const lk_distribution rows = lk_distribute(LK_WAVE_SIZE, ATTENTION_SLAB, LK_ATTENTION_DIM);
    const uint32_t pitch = (uint32_t)row_stride / 4;
    LK_STATIC_FOR (v, ATTENTION_VECTORS) {
        lk_point at = lk_distribution_at(rows, 8, lk_lane_id(), v);
        uint32_t from = (uint32_t)lk_tile_offset(tile, (first_row & 15) + at.row, at.column) - (first_row & 15) * LK_ATTENTION_DIM;
        uint32_t row = from / LK_ATTENTION_DIM, column = from % LK_ATTENTION_DIM;
        lk_stage_aim_vector(&LK_AT(stream->copies, v), 0, row * pitch + column / 2, (int)column < dim);
    }
}

LK_DEVICE void ATTENTION_OWN(open)(attention_fetched *fetched, attention_lds lds, attention_plan plan, attention_job job)
{
    const int first_row = ATTENTION_OWN(slab_start)(job.wave);
    fetched->lds = lds;
    fetched->stage = 0;
    fetched->slab = first_row * LK_ATTENTION_DIM;
    ATTENTION_OWN(aim)(&fetched->keys, ATTENTION_OWN(key_tile)(), first_row, plan->k.row_stride, plan->dim);
    ATTENTION_OWN(aim)(&fetched->values, ATTENTION_OWN(value_tile)(), first_row, plan->v.row_stride, plan->v_dim);
}

/* Where the plan allows no prefetch, the copies find no keys, and write zeros. */
LK_DEVICE void ATTENTION_OWN(seek)(attention_fetched *fetched, attention_plan plan,
                                   attention_job job, int key, bool prefetches)
{
    job.steps.end = prefetches ? job.steps.end : 0;
    const attention_slot slab = ATTENTION_OWN(find_slab)(plan, job, key);
    fetched->keys.slab = ATTENTION_OWN(bind_slab)(slab.k, plan->k.row_stride, slab.count, plan->dim >> 1);
    fetched->values.slab = ATTENTION_OWN(bind_slab)(slab.v, plan->v.row_stride, slab.count, plan->v_dim >> 1);
}

/* Starts the copy with this number, if there is one: first those of K, and then those of V. */
LK_DEVICE void ATTENTION_OWN(refill)(attention_fetched *fetched, int number)
{
    LK_STATIC_FOR (n, 2 * ATTENTION_VECTORS) {
        const int v = n % ATTENTION_VECTORS, is_value = n / ATTENTION_VECTORS;
        ATTENTION_OWN(stream) *stream = is_value ? &fetched->values : &fetched->keys;
        LK_ATTENTION_TYPE *rows = lk_pointer(fetched->lds) + fetched->stage + fetched->slab + is_value * ATTENTION_TILE + v * 8 * LK_WAVE_SIZE;
        if (n == number)
            lk_stage_start(&LK_AT(stream->copies, v), lk_bind_shared((uint32_t *)rows, 4 * LK_WAVE_SIZE), stream->slab);
    }
}

/* Starts the loads of a job's first step. */
LK_DEVICE void ATTENTION_OWN(prefetch)(attention_fetched *fetched, attention_plan plan,
                                       attention_job job, bool prefetches)
{
    ATTENTION_OWN(seek)(fetched, plan, job, job.steps.first, prefetches);
    LK_STATIC_FOR (n, 2 * ATTENTION_VECTORS)
        ATTENTION_OWN(refill)(fetched, n);
}

/* Returns the LDS in which the step that begins at `key` is ready. `refill` then loads the next. */
LK_DEVICE attention_lds ATTENTION_OWN(advance)(attention_fetched *fetched,
                                               attention_plan plan, attention_job job, int key,
                                               bool prefetches)
{
    const attention_lds ready = lk_window(fetched->lds, fetched->stage, 2 * ATTENTION_TILE);
    ATTENTION_OWN(seek)(fetched, plan, job, key + ATTENTION_KEYS, prefetches);
    lk_async_wait();
    if (__builtin_expect(!prefetches, 0)) {
        lk_shared_barrier();
        ATTENTION_OWN(copy)(ready, plan, job, key);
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
