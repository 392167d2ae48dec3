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

/* A stage of LDS holds a step's keys, and then its values. */
LK_DEVICE attention_lds ATTENTION_OWN(keys_in)(attention_lds stage)
{
    return lk_window(stage, 0, ATTENTION_TILE);
}

LK_DEVICE attention_lds ATTENTION_OWN(values_in)(attention_lds stage)
{
    return lk_window(stage, ATTENTION_TILE, ATTENTION_TILE);
}

/* The first key of the wave's slab, within a step. */
LK_DEVICE int ATTENTION_OWN(slab_start)(int wave)
{
    return wave / (ATTENTION_SLAB_THREADS / LK_WAVE_SIZE) * ATTENTION_SLAB;
}

/* The bits of eight elements. Those of an fp8 fill the first two words. */
typedef LK_STATIC_BUFFER(uint32_t, 4) ATTENTION_OWN(words);
LK_DEVICE bool ATTENTION_OWN(has_fp8)(attention_plan plan)
{
    return plan->kv_type != LK_TYPE_OF(LK_ATTENTION_TYPE);
}

/* Other tensors take `copy`. A prefill's loop has no registers to spare for widening fp8. */
LK_DEVICE bool ATTENTION_OWN(can_fetch)(attention_plan plan)
{
    bool is_narrow = ATTENTION_OWN(has_fp8)(plan);
    return (plan->alignment >= lk_min(LK_LOOSE_ALIGNMENT, is_narrow ? 8 : 16)) &
           (plan->page_size.value % ATTENTION_SLAB == 0) & (ATTENTION_DECODES || !is_narrow);
}

/* Returns the wave's slabs in the step that begins at this key. Where the plan allows no prefetch,
 * they are empty. */
LK_DEVICE attention_slabs ATTENTION_OWN(find_slabs)(attention_plan plan, attention_job job, int first_key)
{
    const bool prefetches = ATTENTION_OWN(can_fetch)(plan);
    const int start = ATTENTION_OWN(slab_start)(job.wave), shift = 1 + (ATTENTION_DECODES && ATTENTION_OWN(has_fp8)(plan));
    const attention_slot slot = attention_slot_of(plan, job, first_key + start, true);
    const int keys = prefetches ? lk_min(slot.count, ATTENTION_SLAB) : 0;
    attention_slabs slabs = {slot.k, slot.v,
        attention_slab_size(plan->k.row_stride, keys, plan->dim >> shift),
        attention_slab_size(plan->v.row_stride, keys, plan->v_dim >> shift),
        plan->page_table ? 0 : job.steps.end - start - ATTENTION_SLAB + 1};
    return slabs;
}

/* Moves the slabs on by a step, to the one that begins at this key. */
LK_DEVICE void ATTENTION_OWN(move_slabs)(attention_slabs *slabs, attention_plan plan, attention_job job, int first_key)
{
    slabs->k += ATTENTION_KEYS * plan->k.row_stride;
    slabs->v += ATTENTION_KEYS * plan->v.row_stride;
    if (__builtin_expect(first_key >= slabs->whole_until, 0)) {
        const lki_attention_plan here = attention_read_plan(job.plan);
        *slabs = ATTENTION_OWN(find_slabs)(&here, job, first_key);
    }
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

/* Does the work of `advance` for any address, pitch, type and size of page. */
LK_DEVICE void ATTENTION_OWN(copy)(attention_lds stage, attention_job job, int first_key)
{
    const lki_attention_plan here = attention_read_plan(job.plan), *plan = &here;
    const lk_distribution rows = lk_distribute(ATTENTION_THREADS, ATTENTION_KEYS, LK_ATTENTION_DIM);
    const attention_lds keys = ATTENTION_OWN(keys_in)(stage), values = ATTENTION_OWN(values_in)(stage);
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
