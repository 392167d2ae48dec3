/* The next step's keys and values wait in registers while the block works on those in LDS. */

typedef LK_STATIC_BUFFER(ATTENTION_OWN(words), ATTENTION_VECTORS) ATTENTION_OWN(share);
typedef LK_STATIC_BUFFER(attention_vector, ATTENTION_VECTORS) ATTENTION_OWN(vectors);

typedef struct attention_fetched {
    ATTENTION_OWN(share) keys, values;
    attention_slabs from;
    attention_lds lds;
} attention_fetched;

/* Where in the slab the thread's vector number `v` lies. To transpose its vectors, a thread takes
 * them from consecutive keys. Eight neighbouring lanes still read one line of the cache. */
LK_DEVICE lk_point ATTENTION_OWN(place_in_slab)(int v, bool transposes)
{
    const unsigned thread = (unsigned)lk_thread_id() % ATTENTION_SLAB_THREADS;
    const unsigned cells = ATTENTION_SLAB / ATTENTION_VECTORS;
    lk_point in_cell = {(int)(thread / 8 % cells) * ATTENTION_VECTORS + v,
                        (int)(thread / 8 / cells * 8 + thread % 8) * 8};
    lk_distribution rows = lk_distribute(ATTENTION_SLAB_THREADS, ATTENTION_SLAB, LK_ATTENTION_DIM);
    return transposes ? in_cell : lk_distribution_at(rows, 8, (int)thread, v);
}

LK_DEVICE void ATTENTION_OWN(fetch_slab)(ATTENTION_OWN(share) * share, const char *start,
                                         int size, int64_t row_stride, int dim, bool is_narrow,
                                         bool transposes)
{
    const int shift = is_narrow ? 2 : 1, pitch = (int)((uint32_t)row_stride / 4);
    const lk_global_u32 slab = attention_bind_slab(start, size);
    const lk_point first = ATTENTION_OWN(place_in_slab)(0, transposes);
    const int row = first.column < dim ? first.row : ATTENTION_SLAB;
    const int own = lk_from_here(row * pitch + (first.column >> shift));
    LK_STATIC_FOR (v, ATTENTION_VECTORS) {
        int word = own + (ATTENTION_OWN(place_in_slab)(v, transposes).row - first.row) * pitch;
        if (is_narrow) {
            LK_STATIC_BUFFER(uint32_t, 2) bytes;
            lk_load_loose(&bytes, slab, word);
            LK_SET_RUN(LK_AT(*share, v), 0, bytes);
        } else {
            lk_load_loose(&LK_AT(*share, v), slab, word);
        }
    }
}

/* Waits for the fetched vectors, and returns their elements. */
LK_DEVICE ATTENTION_OWN(vectors) ATTENTION_OWN(arrived)(ATTENTION_OWN(share) share, attention_plan plan,
                                                        bool is_narrow)
{
    ATTENTION_OWN(vectors) rows;
    LK_STATIC_FOR (v, ATTENTION_VECTORS) {
        if (is_narrow)
            ATTENTION_OWN(widen)(&LK_AT(share, v), plan->kv_type == LK_E4M3FNUZ);
        LK_AT(rows, v) = ATTENTION_OWN(elements_of)(LK_AT(share, v));
    }
    return rows;
}

LK_DEVICE lk_point ATTENTION_OWN(place_in_step)(int v, bool transposes)
{
    lk_point at = ATTENTION_OWN(place_in_slab)(v, transposes);
    at.row += ATTENTION_OWN(slab_start)((int)((unsigned)lk_thread_id() / LK_WAVE_SIZE));
    return at;
}

LK_DEVICE void ATTENTION_OWN(store_rows)(attention_lds lds, lk_tile tile, ATTENTION_OWN(vectors) rows)
{
    LK_STATIC_FOR (v, ATTENTION_VECTORS) {
        lk_point at = ATTENTION_OWN(place_in_step)(v, false);
        lk_store_fast(lds, lk_tile_offset(tile, at.row, at.column), 0, &LK_AT(rows, v));
    }
}

LK_DEVICE void ATTENTION_OWN(store_columns)(attention_lds lds, lk_tile tile, ATTENTION_OWN(vectors) rows)
{
    typedef LK_STATIC_BUFFER(LK_ATTENTION_TYPE, ATTENTION_VECTORS) column;
    LK_STATIC_BUFFER(column, 8) columns;
    lk_tile_transpose(&columns, &rows);
    lk_point cell = ATTENTION_OWN(place_in_step)(0, true);
    LK_STATIC_FOR (i, 8)
        lk_store_fast(lds, lk_tile_offset(tile, cell.column + i, cell.row), 0, &LK_AT(columns, i));
}

LK_DEVICE void ATTENTION_OWN(fetch_keys)(attention_fetched *fetched, attention_plan plan,
                                         bool is_narrow)
{
    ATTENTION_OWN(fetch_slab)(&fetched->keys, fetched->from.k, fetched->from.k_size, plan->k.row_stride, plan->dim,
                              is_narrow, false);
}

LK_DEVICE void ATTENTION_OWN(fetch_values)(attention_fetched *fetched, attention_plan plan,
                                           bool is_narrow)
{
    ATTENTION_OWN(fetch_slab)(&fetched->values, fetched->from.v, fetched->from.v_size, plan->v.row_stride, plan->v_dim,
                              is_narrow, !LK_HAS_TRANSPOSING_READS);
}

LK_DEVICE void ATTENTION_OWN(open)(attention_fetched *fetched, attention_lds lds, attention_plan plan, attention_job job)
{
    (void)plan, (void)job;
    fetched->lds = lds;
}

/* Starts the loads of a job's first step. */
LK_DEVICE void ATTENTION_OWN(prefetch)(attention_fetched *fetched, attention_plan plan,
                                       attention_job job)
{
    LK_CLEAR(fetched->keys);
    LK_CLEAR(fetched->values);
    const bool is_narrow = ATTENTION_DECODES && ATTENTION_OWN(has_fp8)(plan);
    fetched->from = ATTENTION_OWN(find_slabs)(plan, job, job.steps.first);
    if (is_narrow) {
        ATTENTION_OWN(fetch_keys)(fetched, plan, true);
        ATTENTION_OWN(fetch_values)(fetched, plan, true);
    } else {
        ATTENTION_OWN(fetch_keys)(fetched, plan, false);
        ATTENTION_OWN(fetch_values)(fetched, plan, false);
    }
}

/* The next loads of K start before V is awaited, so that some loads are always in flight. */
LK_DEVICE void ATTENTION_OWN(exchange)(attention_fetched *fetched, attention_lds lds,
                                       attention_plan plan, bool is_narrow)
{
    ATTENTION_OWN(store_rows)(ATTENTION_OWN(keys_in)(lds), ATTENTION_OWN(key_tile)(), ATTENTION_OWN(arrived)(fetched->keys, plan, is_narrow));
    ATTENTION_OWN(fetch_keys)(fetched, plan, is_narrow);
    lk_schedule_barrier();
    ATTENTION_OWN(vectors) rows = ATTENTION_OWN(arrived)(fetched->values, plan, is_narrow);
    if (LK_HAS_TRANSPOSING_READS)
        ATTENTION_OWN(store_rows)(ATTENTION_OWN(values_in)(lds), ATTENTION_OWN(value_tile)(), rows);
    else
        ATTENTION_OWN(store_columns)(ATTENTION_OWN(values_in)(lds), ATTENTION_OWN(value_tile)(), rows);
    ATTENTION_OWN(fetch_values)(fetched, plan, is_narrow);
}

/* Starts the loads of the step after the one that begins at `key`, and returns the LDS in which that
 * one is ready. */
LK_DEVICE attention_lds ATTENTION_OWN(advance)(attention_fetched *fetched,
                                               attention_plan plan, attention_job job, int key,
                                               bool prefetches)
{
    const attention_lds lds = fetched->lds;
    ATTENTION_OWN(move_slabs)(&fetched->from, plan, job, key + ATTENTION_KEYS);
    const bool is_narrow = ATTENTION_DECODES && ATTENTION_OWN(has_fp8)(plan);
    lk_shared_barrier();
    if (__builtin_expect(prefetches && !is_narrow, 1))
        ATTENTION_OWN(exchange)(fetched, lds, plan, false);
    else if (prefetches && is_narrow)
        ATTENTION_OWN(exchange)(fetched, lds, plan, true);
    else
        ATTENTION_OWN(copy)(lds, job, key);
    lk_shared_barrier();
    return lds;
}

/* `advance` has started every load, and none of them writes to LDS. */
LK_DEVICE void ATTENTION_OWN(refill)(attention_fetched *fetched, int piece)
{
    (void)fetched, (void)piece;
}

LK_DEVICE void ATTENTION_OWN(drain)(void) {}
