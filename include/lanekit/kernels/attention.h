/* An attention kernel for lk_attention to launch. An instance defines these macros, then includes
 * this file, which undefines them again so that another instance may follow.
 *
 *     LK_ATTENTION_NAME       the kernel's name
 *     LK_ATTENTION_TYPE       lk_f16 or lk_bf16
 *     LK_ATTENTION_DIM        64, 128 or 256: the largest head that it takes
 *
 * These are optional:
 *
 *     LK_ATTENTION_DECODING   gives a block 16 rows of queries, where it otherwise has up to 128
 *     LK_ATTENTION_SCORE(score, sequence, head, query, key)
 *                             the float that enters the softmax
 *
 * The hook's `score` has the problem's scale, soft cap and bias. It sees the lk_attention_arguments
 * as `args`, and runs only for the keys that the problem's own mask lets through.
 *
 * As in FlashAttention, a block walks through the keys with a running softmax, so the scores never
 * leave the registers. Names that start with attention_ or ATTENTION_ are this header's. */
/* clang-format off */
#include <lanekit/kernels/attention/config.h>
#include <lanekit/kernels/attention/tiles.h>
#include <lanekit/kernels/attention/elements.h>
#include <lanekit/kernels/attention/slabs.h>
#include <lanekit/kernels/attention/copy.h>
#if ATTENTION_IS_DIRECT
#include <lanekit/kernels/attention/direct.h>
#else
#include <lanekit/kernels/attention/through_registers.h>
#endif
#include <lanekit/kernels/attention/queries.h>
#include <lanekit/kernels/attention/scores.h>
#include <lanekit/kernels/attention/revise.h>
#include <lanekit/kernels/attention/softmax.h>
#include <lanekit/kernels/attention/values.h>
#include <lanekit/kernels/attention/store.h>
/* clang-format on */

/* Attends from the job's rows to its steps of keys, and stores the result. */
LK_DEVICE void ATTENTION_OWN(attend)(const lk_attention_arguments *args, attention_job job,
                                     attention_fetched *fetched, attention_lds parked)
{
    const lki_attention_plan here = attention_read_plan(job.plan), *plan = &here;
    const bool prefetches = __builtin_expect(ATTENTION_OWN(can_fetch)(plan), 1);
    job.steps = attention_steps_of(plan, job, ATTENTION_ROWS, ATTENTION_KEYS,
                                   prefetches ? ATTENTION_SLAB : 1);
    /* The queries' addresses are worked out while the first keys are on their way. */
    fetched->from = ATTENTION_OWN(find_slabs)(plan, job, job.steps.first);
    ATTENTION_OWN(fetch_keys)(fetched, plan);
    attention_queries queries;
    ATTENTION_OWN(load_queries)(&queries, parked, plan, job);
    ATTENTION_OWN(fetch_values)(fetched, plan);

    /* A job without steps takes one, in which all is masked. */
    job.keys.length = job.steps.first < job.steps.end ? job.keys.length : 0;
    const attention_range seen_by_all =
        attention_sight_of(plan, job, ATTENTION_OWN(wave_corner)().row, ATTENTION_WAVE_ROWS).all;
    const attention_range plain = {seen_by_all.first, plan->adjusts ? 0 : seen_by_all.end};
    attention_softmax state;
    ATTENTION_OWN(begin_softmax)(&state);
    ATTENTION_OWN(await_queries)(&queries);

    int key = job.steps.first;
    LK_NO_UNROLL
    do {
        const attention_lds stage = ATTENTION_OWN(advance)(fetched, plan, job, key, prefetches);
        attention_scores scores;
        ATTENTION_OWN(score)(&scores, &queries, ATTENTION_OWN(keys_in)(stage), fetched, plan->dim);
        if (__builtin_expect(attention_step_leaves(plain, key, ATTENTION_KEYS), 0))
            ATTENTION_OWN(revise)(&scores, args, job, key, seen_by_all);
        ATTENTION_OWN(make_room)(&state, &scores, plan);
        ATTENTION_OWN(add_values)(&state, &scores, ATTENTION_OWN(values_in)(stage), plan->unit,
                                  plan->v_dim);
        key += ATTENTION_KEYS;
    } while (key < job.steps.end);
    ATTENTION_OWN(drain)();
    ATTENTION_OWN(store)(&state, job);
}

LK_KERNEL(LK_ATTENTION_NAME, lk_attention_arguments, args, ATTENTION_THREADS,
          LK_WAVES_PER_SIMD(ATTENTION_WAVES_PER_SIMD), (, ATTENTION_FACTS))
{
    LK_SHARED_BUFFER(LK_ATTENTION_TYPE, lds, ATTENTION_STAGES_SIZE + ATTENTION_PARKED_SIZE);
    attention_job job = attention_job_in_grid(&args, ATTENTION_ROWS, !ATTENTION_DECODES);
    const lki_attention_plan plan = attention_read_plan(job.plan);
    if (plan.has_tables && attention_row_at(&plan, job, 0).query >= job.queries.rows)
        return;
    attention_fetched fetched;
    ATTENTION_OWN(open)(&fetched, lds, &plan, job);
    LK_NO_UNROLL
    do {
        ATTENTION_OWN(attend)(&args, job, &fetched,
                              lk_window(lds, ATTENTION_STAGES_SIZE, ATTENTION_PARKED_SIZE));
    } while (!ATTENTION_DECODES && attention_take_counterpart(&job, ATTENTION_ROWS));
}

#undef LK_ATTENTION_NAME
#undef LK_ATTENTION_TYPE
#undef LK_ATTENTION_DIM
#undef LK_ATTENTION_SCORE
#undef LK_ATTENTION_DECODING
#undef ATTENTION_HAS_HOOK
#undef ATTENTION_DECODES
