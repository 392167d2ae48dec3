/* A step's keys and values on their way from global memory into LDS. What lies past the last key or
 * the head's size becomes zero. */

LK_DEVICE lk_tile ATTENTION_OWN(key_tile)(void)
{
    return lk_mma_operand_tile(LK_ATTENTION_TYPE, ATTENTION_KEYS, LK_ATTENTION_DIM);
}

/* The matrix cores sum along the keys, so V is transposed as it is stored, unless LDS can transpose
 * as it is read. The swizzle's upper digits spread the stores of neighbouring lanes, which are 8
 * rows apart, over the banks. Its lower digits then do so for the operands' loads. */
LK_DEVICE lk_tile ATTENTION_OWN(value_tile)(void)
{
    if (LK_HAS_TRANSPOSING_READS)
        return lk_transposed_operand_tile(LK_ATTENTION_TYPE, ATTENTION_KEYS, LK_ATTENTION_DIM);
    uint32_t first = ATTENTION_KEYS == 64 ? 4 : 0; /* Two rows of 32 keys span the banks. */
    uint32_t low = LK_IS_CDNA         ? 0x20 | first
                   : LK_IS_NVIDIA     ? first
                   : LK_MMA_RUNS == 2 ? 0x12
                                      : 0x120 | first;
    return lk_tile_swizzled(LK_ATTENTION_DIM, ATTENTION_KEYS, 2, 0x124000 | low);
}

/* The first key of the wave's slab, within a step. */
LK_DEVICE int ATTENTION_OWN(slab_start)(int wave)
{
    return wave / (ATTENTION_SLAB_THREADS / LK_WAVE_SIZE) * ATTENTION_SLAB;
}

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

/* The bits of eight elements. Those of an fp8 fill the first two words. */
typedef LK_STATIC_BUFFER(uint32_t, 4) ATTENTION_OWN(words);
typedef LK_STATIC_BUFFER(ATTENTION_OWN(words), ATTENTION_VECTORS) ATTENTION_OWN(share);
typedef LK_STATIC_BUFFER(attention_vector, ATTENTION_VECTORS) ATTENTION_OWN(vectors);

typedef struct attention_fetched {
    ATTENTION_OWN(share) keys, values;
} attention_fetched;

LK_DEVICE bool ATTENTION_OWN(has_fp8)(attention_plan plan)
{
    return plan->kv_type != LK_TYPE_OF(LK_ATTENTION_TYPE);
}

/* Other tensors take `copy`. A prefill's loop has no registers to spare for widening fp8. */
LK_DEVICE bool ATTENTION_OWN(can_fetch)(attention_plan plan)
{
    bool is_narrow = ATTENTION_OWN(has_fp8)(plan);
    return plan->alignment >= lk_min(LK_LOOSE_ALIGNMENT, is_narrow ? 8 : 16) &&
           plan->page_size.value % ATTENTION_SLAB == 0 && (ATTENTION_DECODES || !is_narrow);
}

/* The buffer ends with the slab's last key, so its range check does the masking. */
LK_DEVICE void ATTENTION_OWN(fetch_slab)(ATTENTION_OWN(share) * share, lki_attention_tensor tensor,
                                         int64_t start, int keys, int dim, bool is_narrow,
                                         bool transposes)
{
    const int per_word = is_narrow ? 4 : 2, pitch = (int)(tensor.row_stride >> (1 + is_narrow));
    const int size = keys > 0 ? (keys - 1) * pitch + (int)((unsigned)dim / per_word) : 0;
    LK_GLOBAL(uint32_t) slab =
        lk_bind_global((uint32_t *)((const char *)tensor.data + start * (is_narrow ? 1 : 2)), size);
    LK_STATIC_FOR (v, ATTENTION_VECTORS) {
        lk_point at = ATTENTION_OWN(place_in_slab)(v, transposes);
        int word = at.column < dim ? at.row * pitch + at.column / per_word : ATTENTION_SLAB * pitch;
        if (is_narrow) {
            LK_STATIC_BUFFER(uint32_t, 2) bytes;
            lk_load_loose(&bytes, slab, word);
            LK_SET_RUN(LK_AT(*share, v), 0, bytes);
        } else {
            lk_load_loose(&LK_AT(*share, v), slab, word);
        }
    }
}

LK_DEVICE void ATTENTION_OWN(fetch_as)(attention_fetched *fetched, attention_plan plan,
                                       attention_job job, attention_slot slot, int keys,
                                       bool is_narrow)
{
    ATTENTION_OWN(fetch_slab)(&fetched->keys, plan->k,
                              attention_offset(plan->k, slot.batch, job.kv_head, slot.row), keys,
                              plan->dim, is_narrow, false);
    ATTENTION_OWN(fetch_slab)(&fetched->values, plan->v,
                              attention_offset(plan->v, slot.batch, job.kv_head, slot.row), keys,
                              plan->v_dim, is_narrow, !LK_HAS_TRANSPOSING_READS);
}

/* Starts the loads of the step that begins at this key. */
LK_DEVICE void ATTENTION_OWN(fetch)(attention_fetched *fetched, attention_plan plan,
                                    attention_job job, int first_key, int wave)
{
    int key = first_key + ATTENTION_OWN(slab_start)(wave);
    attention_slot slot = attention_slot_of(plan, job, key, true);
    int keys = slot.valid ? lk_min(job.steps.end - key, ATTENTION_SLAB) : 0;
    if (ATTENTION_DECODES && ATTENTION_OWN(has_fp8)(plan))
        ATTENTION_OWN(fetch_as)(fetched, plan, job, slot, keys, true);
    else
        ATTENTION_OWN(fetch_as)(fetched, plan, job, slot, keys, false);
}

/* Every fp8 value is exact in f16 and in bf16. */
LK_DEVICE void ATTENTION_OWN(widen)(ATTENTION_OWN(words) * words, bool is_fnuz)
{
    LK_STATIC_BUFFER(lk_e4m3, 8) ocp;
    LK_STATIC_BUFFER(lk_e4m3fnuz, 8) fnuz;
    LK_STATIC_FOR (i, 8)
        LK_AT(ocp, i).bits = LK_AT(fnuz, i).bits = (uint8_t)(LK_AT(*words, i / 4) >> i % 4 * 8);
    attention_vector wide;
    if (is_fnuz)
        LK_CONVERT_EACH(wide, fnuz);
    else
        LK_CONVERT_EACH(wide, ocp);
    LK_STATIC_FOR (i, 4)
        LK_AT(*words, i) = LK_AT(wide, 2 * i).bits | (uint32_t)LK_AT(wide, 2 * i + 1).bits << 16;
}

LK_DEVICE attention_vector ATTENTION_OWN(elements_of)(ATTENTION_OWN(words) words)
{
    attention_vector elements;
    LK_STATIC_FOR (i, 8)
        LK_AT(elements, i).bits = (uint16_t)(LK_AT(words, i / 2) >> i % 2 * 16);
    return elements;
}

/* Waits for the fetched step, and stores it. */
LK_DEVICE void ATTENTION_OWN(stash)(attention_lds keys, attention_lds values,
                                    attention_fetched fetched, attention_plan plan)
{
    if (ATTENTION_DECODES && ATTENTION_OWN(has_fp8)(plan))
        LK_STATIC_FOR (v, ATTENTION_VECTORS) {
            ATTENTION_OWN(widen)(&LK_AT(fetched.keys, v), plan->kv_type == LK_E4M3FNUZ);
            ATTENTION_OWN(widen)(&LK_AT(fetched.values, v), plan->kv_type == LK_E4M3FNUZ);
        }
    const int slab = ATTENTION_OWN(slab_start)((int)((unsigned)lk_thread_id() / LK_WAVE_SIZE));
    const lk_tile key_tile = ATTENTION_OWN(key_tile)(), value_tile = ATTENTION_OWN(value_tile)();
    ATTENTION_OWN(vectors) rows;
    LK_STATIC_FOR (v, ATTENTION_VECTORS) {
        lk_point at = ATTENTION_OWN(place_in_slab)(v, false);
        attention_vector key = ATTENTION_OWN(elements_of)(LK_AT(fetched.keys, v));
        lk_store_fast(keys, lk_tile_offset(key_tile, slab + at.row, at.column), 0, &key);
        LK_AT(rows, v) = ATTENTION_OWN(elements_of)(LK_AT(fetched.values, v));
        if (LK_HAS_TRANSPOSING_READS)
            lk_store_fast(values, lk_tile_offset(value_tile, slab + at.row, at.column), 0,
                          &LK_AT(rows, v));
    }
    if (LK_HAS_TRANSPOSING_READS)
        return;
    typedef LK_STATIC_BUFFER(LK_ATTENTION_TYPE, ATTENTION_VECTORS) column;
    LK_STATIC_BUFFER(column, 8) columns;
    lk_tile_transpose(&columns, &rows);
    lk_point cell = ATTENTION_OWN(place_in_slab)(0, true);
    LK_STATIC_FOR (i, 8)
        lk_store_fast(values, lk_tile_offset(value_tile, cell.column + i, slab + cell.row), 0,
                      &LK_AT(columns, i));
}

LK_DEVICE attention_vector ATTENTION_OWN(read_vector)(attention_plan plan,
                                                      lki_attention_tensor tensor, int64_t at,
                                                      bool valid)
{
    attention_vector read;
    if (!ATTENTION_OWN(has_fp8)(plan)) {
        lk_load_from(&read, (const LK_ATTENTION_TYPE *)tensor.data + at, valid ? 8 : 0);
        return read;
    }
    LK_STATIC_BUFFER(uint8_t, 8) bytes;
    lk_load_from(&bytes, (const uint8_t *)tensor.data + at, valid ? 8 : 0);
    ATTENTION_OWN(words) words;
    LK_CLEAR(words);
    LK_STATIC_FOR (i, 8)
        LK_AT(words, i / 4) |= (uint32_t)LK_AT(bytes, i) << i % 4 * 8;
    ATTENTION_OWN(widen)(&words, plan->kv_type == LK_E4M3FNUZ);
    return ATTENTION_OWN(elements_of)(words);
}

/* Does the work of `fetch` and `stash` for any address, pitch, type and size of page. */
LK_DEVICE void ATTENTION_OWN(copy)(attention_lds keys, attention_lds values, attention_plan plan,
                                   attention_job job, int first_key)
{
    const lk_distribution rows = lk_distribute(ATTENTION_THREADS, ATTENTION_KEYS, LK_ATTENTION_DIM);
    const lk_tile value_tile = ATTENTION_OWN(value_tile)();
    LK_NO_UNROLL
    for (int v = 0; v < ATTENTION_VECTORS; v++) {
        lk_point at = lk_distribution_at(rows, 8, lk_from_here(lk_thread_id()), v);
        attention_slot slot = attention_slot_of(plan, job, first_key + at.row, false);
        attention_vector key = ATTENTION_OWN(read_vector)(
            plan, plan->k, attention_offset(plan->k, slot.batch, job.kv_head, slot.row) + at.column,
            slot.valid && at.column < plan->dim);
        attention_vector value = ATTENTION_OWN(read_vector)(
            plan, plan->v, attention_offset(plan->v, slot.batch, job.kv_head, slot.row) + at.column,
            slot.valid && at.column < plan->v_dim);
        lk_store_fast(keys, lk_tile_offset(ATTENTION_OWN(key_tile)(), at.row, at.column), 0, &key);
        if (LK_HAS_TRANSPOSING_READS)
            lk_store_fast(values, lk_tile_offset(value_tile, at.row, at.column), 0, &value);
        else
            LK_STATIC_FOR (i, 8)
                lk_set(values, lk_tile_offset(value_tile, at.column + i, at.row), LK_AT(value, i));
    }
}
