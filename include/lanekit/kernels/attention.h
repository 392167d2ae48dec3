/* An attention kernel for lk_attention to launch. An instance defines these macros, then includes
 * this file, which undefines them again so that another instance may follow.
 *
 *     LK_ATTENTION_NAME       the kernel's name
 *     LK_ATTENTION_TYPE       lk_f16 or lk_bf16
 *     LK_ATTENTION_DIM        64, 128 or 256: the largest head that it takes
 *
 * These are optional:
 *
 *     LK_ATTENTION_SCORE(score, sequence, head, query, key)
 *                             the float that enters the softmax. `score` has the problem's scale,
 *                             soft cap and bias. The hook sees the lk_attention_arguments as
 * `args`, and only keys that the problem's own mask lets through LK_ATTENTION_DECODING   gives a
 * block 16 rows of queries, where it otherwise has up to 128
 *
 * As in FlashAttention, a block walks through the keys with a running softmax, so the scores never
 * leave the registers. Names that start with attention_ or ATTENTION_ are this header's. */
#include <lanekit/kernels/attention/config.h>

#include <lanekit/kernels/attention/tiles.h>

#if ATTENTION_IS_DIRECT
#include <lanekit/kernels/attention/direct.h>
#else
#include <lanekit/kernels/attention/through_registers.h>
#endif

#include <lanekit/kernels/attention/queries.h>

#include <lanekit/kernels/attention/scores.h>

#include <lanekit/kernels/attention/softmax.h>

#include <lanekit/kernels/attention/store.h>

LK_KERNEL(LK_ATTENTION_NAME, lk_attention_arguments, args, ATTENTION_THREADS,
          LK_WAVES_PER_SIMD(ATTENTION_WAVES_PER_SIMD), (, ATTENTION_FACTS))
{
    LK_SHARED_BUFFER(LK_ATTENTION_TYPE, lds, ATTENTION_STAGES_SIZE + ATTENTION_PARKED_SIZE);
    lki_attention_plan kept, *plan = &kept;
    attention_begin_plan(plan, &args.lki_plan);
    const bool prefetches = __builtin_expect(ATTENTION_OWN(can_fetch)(plan), 1);
    const attention_job job = attention_job_in_grid(plan, ATTENTION_ROWS, ATTENTION_KEYS,
                                                    prefetches ? ATTENTION_SLAB : 1);
    if (attention_row_at(plan, job, 0).query >= job.queries.rows)
        return;

    attention_queries queries;
    ATTENTION_OWN(load_queries)(
        &queries, lk_window(lds, ATTENTION_STAGES_SIZE, ATTENTION_PARKED_SIZE), plan, job);
    attention_fetched fetched;
    ATTENTION_OWN(prefetch)(&fetched, lds, plan, job, prefetches);
    attention_finish_plan(plan, &args.lki_plan);
    const attention_sight sight =
        attention_sight_of(plan, job, ATTENTION_OWN(wave_corner)().row, ATTENTION_WAVE_ROWS);
    const attention_range needed = attention_steps_in(sight.any, ATTENTION_KEYS, false);
    attention_range plain = attention_steps_in(sight.all, ATTENTION_KEYS, true);
    plain.end = plan->adjusts ? plain.first : plain.end;
    attention_softmax state;
    ATTENTION_OWN(begin_softmax)(&state);

    if (!ATTENTION_PARKS_QUERIES)
        lk_await_registers(&queries.slices);
    LK_NO_UNROLL
    for (int key = job.steps.first; key < job.steps.end; key += ATTENTION_KEYS) {
        const attention_lds stage = ATTENTION_OWN(advance)(&fetched, lds, plan, job, key, prefetches);
        const attention_lds keys = ATTENTION_OWN(keys_in)(stage), values = ATTENTION_OWN(values_in)(stage);
        if (attention_is_in(needed, key)) {
            attention_scores scores;
            ATTENTION_OWN(score)(&scores, &queries, keys, plan->dim);
            if (__builtin_expect(!attention_is_in(plain, key), 0)) {
            if (plan->adjusts)
                ATTENTION_OWN(adjust)(&scores, plan, job, key);
#ifdef LK_ATTENTION_SCORE
            ATTENTION_OWN(apply_hook)(&scores, &args, plan, job, key);
#endif
            if (key < sight.all.first)
                ATTENTION_OWN(mask)(&scores, plan, job, key, false);
            if (key + ATTENTION_KEYS > sight.all.end)
                ATTENTION_OWN(mask)(&scores, plan, job, key, true);
            }
            ATTENTION_OWN(make_room)(&state, &scores, attention_log2_unit(plan));
            ATTENTION_OWN(add_values)(&state, &scores, values, attention_log2_unit(plan), plan->v_dim);
        }
    }
    ATTENTION_OWN(store)(&state, plan, job);
}

#undef LK_ATTENTION_NAME
#undef LK_ATTENTION_TYPE
#undef LK_ATTENTION_DIM
#undef LK_ATTENTION_SCORE
#undef LK_ATTENTION_DECODING
#undef ATTENTION_HAS_HOOK
#undef ATTENTION_DECODES
