/* The next step's keys and values go straight into one stage of LDS, while the block works on those
 * in the other. */

typedef LK_STAGE(uint32_t, ATTENTION_SLAB, LK_ATTENTION_DIM / 2, LK_WAVE_SIZE) ATTENTION_OWN(slab);

typedef struct attention_fetched {
    ATTENTION_OWN(slab) keys, values;
    int stage; /* They arrive in the stage that starts at this element. */
} attention_fetched;

/* The wave's slab is contiguous in LDS, and the swizzle picks where each vector comes from. */
LK_DEVICE void ATTENTION_OWN(aim)(ATTENTION_OWN(slab) * slab, lk_tile tile, int first_row,
                                  int64_t row_stride, int dim)
{
    const lk_distribution rows = lk_distribute(LK_WAVE_SIZE, ATTENTION_SLAB, LK_ATTENTION_DIM);
    LK_STATIC_FOR (v, LK_STAGE_VECTORS(*slab)) {
        lk_point at = lk_distribution_at(rows, 8, lk_lane_id(), v);
        uint32_t from = (uint32_t)lk_tile_offset(tile, (first_row & 15) + at.row, at.column) - (first_row & 15) * LK_ATTENTION_DIM;
        uint32_t column = from % LK_ATTENTION_DIM;
        lk_stage_aim_vector(slab, v, from / LK_ATTENTION_DIM * ((uint32_t)row_stride / 4) + column / 2, (int)column < dim);
    }
}

LK_DEVICE void ATTENTION_OWN(start)(attention_fetched *fetched, attention_lds lds, attention_plan plan,
                                    attention_job job, attention_slot slab)
{
    uint32_t *first = (uint32_t *)(lk_pointer(lds) + fetched->stage + ATTENTION_OWN(slab_start)(job.wave) * LK_ATTENTION_DIM);
    lk_stage_start(&fetched->keys, lk_bind_shared(first, ATTENTION_SLAB * LK_ATTENTION_DIM / 2),
                   ATTENTION_OWN(bind_slab)(slab.k, plan->k.row_stride, slab.count, plan->dim >> 1));
    lk_stage_start(&fetched->values, lk_bind_shared(first + ATTENTION_TILE / 2, ATTENTION_SLAB * LK_ATTENTION_DIM / 2),
                   ATTENTION_OWN(bind_slab)(slab.v, plan->v.row_stride, slab.count, plan->v_dim >> 1));
}

/* Starts the loads of the block's first step. */
LK_DEVICE void ATTENTION_OWN(prefetch)(attention_fetched *fetched, attention_lds lds, attention_plan plan,
                                       attention_job job, bool prefetches)
{
    const int first_row = ATTENTION_OWN(slab_start)(job.wave);
    fetched->stage = 0;
    ATTENTION_OWN(aim)(&fetched->keys, ATTENTION_OWN(key_tile)(), first_row, plan->k.row_stride, plan->dim);
    ATTENTION_OWN(aim)(&fetched->values, ATTENTION_OWN(value_tile)(), first_row, plan->v.row_stride, plan->v_dim);
    if (prefetches && job.steps.first < job.steps.end)
        ATTENTION_OWN(start)(fetched, lds, plan, job, ATTENTION_OWN(find_slab)(plan, job, job.steps.first));
}

/* Starts the loads of the step after the one that begins at `key`, and returns the LDS in which that
 * one is ready. */
LK_DEVICE attention_lds ATTENTION_OWN(advance)(attention_fetched *fetched, attention_lds lds,
                                               attention_plan plan, attention_job job, int key,
                                               bool prefetches)
{
    const attention_lds ready = lk_window(lds, fetched->stage, 2 * ATTENTION_TILE);
    const attention_slot next = ATTENTION_OWN(find_slab)(plan, job, key + ATTENTION_KEYS);
    if (__builtin_expect(!prefetches, 0))
        ATTENTION_OWN(copy)(ready, plan, job, key);
    lk_async_wait();
    lk_shared_barrier();
    fetched->stage ^= 2 * ATTENTION_TILE;
    if (__builtin_expect(prefetches && key + ATTENTION_KEYS < job.steps.end, 1))
        ATTENTION_OWN(start)(fetched, lds, plan, job, next);
    return ready;
}
