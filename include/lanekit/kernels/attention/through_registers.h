/* The next step's keys and values wait in registers while the block works on those in LDS. */

/* A thread's share of a step's keys, or of its values. */
typedef struct ATTENTION_OWN(share) {
    ATTENTION_OWN(words) of[ATTENTION_VECTORS];
} ATTENTION_OWN(share);

typedef LK_STATIC_BUFFER(attention_vector, ATTENTION_VECTORS) ATTENTION_OWN(vectors);

typedef struct attention_fetched {
    ATTENTION_OWN(share) keys, values;
    attention_slabs from;
    attention_lds lds;
} attention_fetched;

/* NVIDIA has no registers to spare for the addresses that follow from this, so it computes them in
 * each step. */
LK_DEVICE unsigned ATTENTION_OWN(thread)(void)
{
    return (unsigned)(LK_IS_NVIDIA ? lk_from_here(lk_thread_id()) : lk_thread_id());
}

/* Where in the slab the thread's vector number `v` lies. To transpose its vectors, a thread takes
 * them from consecutive keys. Eight neighbouring lanes still read one line of the cache. */
LK_DEVICE lk_point ATTENTION_OWN(place_in_slab)(int v, bool transposes)
{
    const unsigned thread = ATTENTION_OWN(thread)() % ATTENTION_SLAB_THREADS;
    const unsigned cells = ATTENTION_SLAB / ATTENTION_VECTORS;
    lk_point in_cell = {(int)(thread / 8 % cells) * ATTENTION_VECTORS + v,
                        (int)(thread / 8 / cells * 8 + thread % 8) * 8};
    lk_distribution rows = lk_distribute(ATTENTION_SLAB_THREADS, ATTENTION_SLAB, LK_ATTENTION_DIM);
    return transposes ? in_cell : lk_distribution_at(rows, 8, (int)thread, v);
}

/* Each load takes 16 bytes, whatever the type: a branch around the loads would make the compiler
 * wait for them. So two neighbouring lanes load the same 16 elements of fp8, and each keeps half.
 */
LK_DEVICE void ATTENTION_OWN(fetch)(ATTENTION_OWN(share) * share, lk_global_u32 slab,
                                    int64_t row_stride, int dim, bool is_narrow, bool transposes)
{
    const int pitch = attention_pitch(row_stride);
    const lk_point first = ATTENTION_OWN(place_in_slab)(0, transposes);
    const int row = first.column < dim ? first.row : ATTENTION_SLAB;
    const int own = lk_from_here(row * pitch + (first.column >> (1 + is_narrow) & -4));
    LK_UNROLLED_FOR (v, ATTENTION_VECTORS)
        lk_load_loose(&share->of[v], slab,
                      own + (ATTENTION_OWN(place_in_slab)(v, transposes).row - first.row) * pitch);
}

/* Waits for the fetched vectors, and returns their elements. */
LK_DEVICE ATTENTION_OWN(vectors)
    ATTENTION_OWN(arrived)(ATTENTION_OWN(share) share, attention_plan plan)
{
    if (ATTENTION_OWN(fetches_fp8)(plan)) {
        LK_STATIC_FOR (v, ATTENTION_VECTORS)
            LK_STATIC_FOR (i, 2) {
                const uint32_t first = LK_AT(share.of[v], i), second = LK_AT(share.of[v], i + 2);
                LK_AT(share.of[v], i) = lk_lane_id() % 2 ? second : first;
            }
        if (plan->kv_type == LK_E4M3FNUZ)
            LK_UNROLLED_FOR (v, ATTENTION_VECTORS)
                ATTENTION_OWN(widen)(&share.of[v], true);
        else
            LK_UNROLLED_FOR (v, ATTENTION_VECTORS)
                ATTENTION_OWN(widen)(&share.of[v], false);
    }
    ATTENTION_OWN(vectors) rows;
    LK_STATIC_FOR (v, ATTENTION_VECTORS)
        LK_AT(rows, v) = ATTENTION_OWN(elements_of)(share.of[v]);
    return rows;
}

LK_DEVICE lk_point ATTENTION_OWN(place_in_step)(int v, bool transposes)
{
    lk_point at = ATTENTION_OWN(place_in_slab)(v, transposes);
    at.row += ATTENTION_OWN(slab_start)((int)(ATTENTION_OWN(thread)() / LK_WAVE_SIZE));
    return at;
}

LK_DEVICE void ATTENTION_OWN(store_rows)(attention_lds lds, lk_tile tile,
                                         ATTENTION_OWN(vectors) rows)
{
    LK_STATIC_FOR (v, ATTENTION_VECTORS) {
        lk_point at = ATTENTION_OWN(place_in_step)(v, false);
        lk_store_fast(lds, lk_tile_offset(tile, at.row, at.column), 0, &LK_AT(rows, v));
    }
}

LK_DEVICE void ATTENTION_OWN(store_columns)(attention_lds lds, lk_tile tile,
                                            ATTENTION_OWN(vectors) rows)
{
    typedef LK_STATIC_BUFFER(LK_ATTENTION_TYPE, ATTENTION_VECTORS) column;
    LK_STATIC_BUFFER(column, 8) columns;
    lk_tile_transpose(&columns, &rows);
    lk_point cell = ATTENTION_OWN(place_in_step)(0, true);
    LK_STATIC_FOR (i, 8)
        lk_store_fast(lds, lk_tile_offset(tile, cell.column + i, cell.row), 0, &LK_AT(columns, i));
}

LK_DEVICE void ATTENTION_OWN(fetch_keys)(attention_fetched *fetched, attention_plan plan)
{
    ATTENTION_OWN(fetch)(&fetched->keys, attention_bind_slab(fetched->from.k, fetched->from.k_size),
                         plan->k.row_stride, plan->dim, ATTENTION_OWN(fetches_fp8)(plan), false);
}

LK_DEVICE void ATTENTION_OWN(fetch_values)(attention_fetched *fetched, attention_plan plan)
{
    ATTENTION_OWN(fetch)(&fetched->values,
                         attention_bind_slab(fetched->from.v, fetched->from.v_size),
                         plan->v.row_stride, plan->v_dim, ATTENTION_OWN(fetches_fp8)(plan),
                         !LK_HAS_TRANSPOSING_READS);
}

LK_DEVICE void ATTENTION_OWN(open)(attention_fetched *fetched, attention_lds lds,
                                   attention_plan plan, attention_job job)
{
    (void)plan, (void)job;
    fetched->lds = lds;
}

/* Returns the LDS in which the step that begins at `key` is ready, and starts the loads of the
 * next. Those of K start before V is awaited, so that some loads are always in flight. */
LK_DEVICE attention_lds ATTENTION_OWN(advance)(attention_fetched *fetched, attention_plan plan,
                                               attention_job job, int key, bool prefetches)
{
    const attention_lds keys = ATTENTION_OWN(keys_in)(fetched->lds),
                        values = ATTENTION_OWN(values_in)(fetched->lds);
    ATTENTION_OWN(move_slabs)(&fetched->from, plan, job, key + ATTENTION_KEYS);
    lk_shared_barrier();
    ATTENTION_OWN(store_rows)(keys, ATTENTION_OWN(key_tile)(),
                              ATTENTION_OWN(arrived)(fetched->keys, plan));
    ATTENTION_OWN(fetch_keys)(fetched, plan);
    lk_schedule_barrier();
    const ATTENTION_OWN(vectors) rows = ATTENTION_OWN(arrived)(fetched->values, plan);
    if (LK_HAS_TRANSPOSING_READS)
        ATTENTION_OWN(store_rows)(values, ATTENTION_OWN(value_tile)(), rows);
    else
        ATTENTION_OWN(store_columns)(values, ATTENTION_OWN(value_tile)(), rows);
    ATTENTION_OWN(fetch_values)(fetched, plan);
    if (__builtin_expect(!prefetches, 0)) {
        /* The slabs were empty, so zeros have been stored. */
        lk_shared_barrier();
        ATTENTION_OWN(copy)(fetched->lds, job, key);
    }
    lk_shared_barrier();
    return fetched->lds;
}

/* `advance` has started every load, and none of them writes to LDS. */
LK_DEVICE void ATTENTION_OWN(refill)(attention_fetched *fetched, int piece)
{
    (void)fetched, (void)piece;
}

LK_DEVICE void ATTENTION_OWN(drain)(void)
{
}
