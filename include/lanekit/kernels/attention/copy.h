/* The slow way into LDS, for keys and values that the slabs cannot describe. */

LK_DEVICE attention_vector ATTENTION_OWN(read_vector)(attention_plan plan, const char *row,
                                                      int column, bool valid)
{
    if (!ATTENTION_OWN(has_fp8)(plan)) {
        attention_vector read;
        lk_load_from(&read, (const LK_ATTENTION_TYPE *)row + column, valid ? 8 : 0);
        return read;
    }
    LK_STATIC_BUFFER(uint8_t, 8) bytes;
    lk_load_from(&bytes, (const uint8_t *)row + column, valid ? 8 : 0);
    ATTENTION_OWN(words) words;
    LK_CLEAR(words);
    LK_STATIC_FOR (i, 8)
        LK_AT(words, i / 4) |= (uint32_t)LK_AT(bytes, i) << i % 4 * 8;
    ATTENTION_OWN(widen)(&words, plan->kv_type == LK_E4M3FNUZ);
    return ATTENTION_OWN(elements_of)(words);
}

/* Fills a stage from any address, pitch, type and size of page. */
LK_DEVICE void ATTENTION_OWN(copy)(attention_lds stage, attention_job job, int first_key)
{
    const lki_attention_plan here = attention_read_plan(job.plan), *plan = &here;
    const lk_distribution rows = lk_distribute(ATTENTION_THREADS, ATTENTION_KEYS, LK_ATTENTION_DIM);
    const attention_lds keys = ATTENTION_OWN(keys_in)(stage),
                        values = ATTENTION_OWN(values_in)(stage);
    const lk_tile value_tile = ATTENTION_OWN(value_tile)();
    LK_NO_UNROLL
    for (int v = 0; v < ATTENTION_VECTORS; v++) {
        lk_point at = lk_distribution_at(rows, 8, lk_from_here(lk_thread_id()), v);
        attention_slot slot = attention_slot_of(plan, job, first_key + at.row, false);
        attention_vector key = ATTENTION_OWN(read_vector)(plan, slot.k, at.column,
                                                          slot.count > 0 && at.column < plan->dim);
        attention_vector value = ATTENTION_OWN(read_vector)(
            plan, slot.v, at.column, slot.count > 0 && at.column < plan->v_dim);
        lk_store_fast(keys, lk_tile_offset(ATTENTION_OWN(key_tile)(), at.row, at.column), 0, &key);
        if (LK_HAS_TRANSPOSING_READS)
            lk_store_fast(values, lk_tile_offset(value_tile, at.row, at.column), 0, &value);
        else
            LK_STATIC_FOR (i, 8)
                lk_set(values, lk_tile_offset(value_tile, at.column + i, at.row), LK_AT(value, i));
    }
}
