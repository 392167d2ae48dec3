/* A wave fetches each step's K and V from a slab: a few neighbouring keys, in one page. */

/* The first key of the wave's slab, within a step. */
LK_DEVICE int ATTENTION_OWN(slab_start)(int wave)
{
    return wave / (ATTENTION_SLAB_THREADS / LK_WAVE_SIZE) * ATTENTION_SLAB;
}

/* A prefill's loop has no registers to spare for widening fp8. */
LK_DEVICE bool ATTENTION_OWN(fetches_fp8)(attention_plan plan)
{
    return ATTENTION_DECODES && ATTENTION_OWN(has_fp8)(plan);
}

/* Other tensors take `copy`. */
LK_DEVICE bool ATTENTION_OWN(can_fetch)(attention_plan plan)
{
    const bool has_whole_vectors = ATTENTION_DECODES & ((plan->dim | plan->v_dim) % 16 == 0);
    return (plan->alignment >= LK_LOOSE_ALIGNMENT) & (plan->page_size.value % ATTENTION_SLAB == 0) &
           (has_whole_vectors | !ATTENTION_OWN(has_fp8)(plan));
}

/* Returns the wave's slabs in the step that begins at this key. Where the plan allows no prefetch,
 * they are empty. */
LK_DEVICE attention_slabs ATTENTION_OWN(find_slabs)(attention_plan plan, attention_job job,
                                                    int first_key)
{
    const int start = ATTENTION_OWN(slab_start)(job.wave);
    const attention_slot slot = attention_slot_of(plan, job, first_key + start, true);
    const int keys = ATTENTION_OWN(can_fetch)(plan) ? lk_min(slot.count, ATTENTION_SLAB) : 0;
    const int shift = 1 + ATTENTION_OWN(fetches_fp8)(plan);
    attention_slabs slabs = {slot.k, slot.v,
                             attention_slab_size(plan->k.row_stride, keys, plan->dim >> shift),
                             attention_slab_size(plan->v.row_stride, keys, plan->v_dim >> shift),
                             plan->page_table ? 0 : job.steps.end - start - ATTENTION_SLAB + 1};
    return slabs;
}

/* Moves the slabs on by a step, to the one that begins at this key. */
LK_DEVICE void ATTENTION_OWN(move_slabs)(attention_slabs *slabs, attention_plan plan,
                                         attention_job job, int first_key)
{
    slabs->k += ATTENTION_KEYS * plan->k.row_stride;
    slabs->v += ATTENTION_KEYS * plan->v.row_stride;
    if (__builtin_expect(first_key < slabs->whole_until, 1))
        return;
    slabs->k_size = slabs->v_size = 0;
    if (first_key < job.steps.end) {
        const lki_attention_plan here = attention_read_plan(job.plan);
        *slabs = ATTENTION_OWN(find_slabs)(&here, job, first_key);
    }
}
