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

#include <lanekit/kernels/attention/scores.h>

#include <lanekit/kernels/attention/softmax.h>

#include <lanekit/kernels/attention/store.h>

LK_KERNEL(LK_ATTENTION_NAME, lk_attention_arguments, args, ATTENTION_THREADS,
          LK_WAVES_PER_SIMD(ATTENTION_WAVES_PER_SIMD), (, ATTENTION_FACTS))
{
    LK_SHARED_BUFFER(LK_ATTENTION_TYPE, lds, ATTENTION_LDS_SIZE);
    attention_plan plan = &args.lki_plan;
    const bool prefetches = ATTENTION_OWN(can_fetch)(plan);
    const attention_job job = attention_job_in_grid(plan, ATTENTION_ROWS, ATTENTION_KEYS,
                                                    prefetches ? ATTENTION_SLAB : 1);
    if (attention_row_at(plan, job, 0).query >= job.queries.rows)
        return;
    const attention_sight sight =
        attention_sight_of(plan, job, ATTENTION_OWN(wave_corner)().row, ATTENTION_WAVE_ROWS);
    const int wave = lk_wave_id();

    attention_fetched fetched;
    LK_CLEAR(fetched.keys);
    LK_CLEAR(fetched.values);
    if (prefetches)
        ATTENTION_OWN(fetch)(&fetched, plan, job, job.steps.first, wave);
    attention_queries queries;
    ATTENTION_OWN(load_queries)(
        &queries, lk_window(lds, ATTENTION_QUERIES_AT, ATTENTION_ROWS * LK_ATTENTION_DIM), plan,
        job);
    attention_softmax state;
    ATTENTION_OWN(begin_softmax)(&state);

    int stage = 0;
    LK_NO_UNROLL
    for (int key = job.steps.first; key < job.steps.end; key += ATTENTION_KEYS) {
        attention_lds keys = lk_window(lds, stage, ATTENTION_TILE);
        attention_lds values = lk_window(lds, stage + ATTENTION_TILE, ATTENTION_TILE);
        if (prefetches) {
            ATTENTION_OWN(stash)(keys, values, fetched, plan);
            ATTENTION_OWN(fetch)(&fetched, plan, job, key + ATTENTION_KEYS, wave);
        } else {
            ATTENTION_OWN(copy)(keys, values, plan, job, key);
        }
        lk_shared_barrier();

        if (key < sight.any.end && key + ATTENTION_KEYS > sight.any.first) {
            attention_scores scores;
            ATTENTION_OWN(score)(&scores, &queries, keys, plan->dim);
            if (plan->adjusts)
                ATTENTION_OWN(adjust)(&scores, plan, job, key);
            if (ATTENTION_HAS_HOOK || key < sight.all.first || key + ATTENTION_KEYS > sight.all.end)
                ATTENTION_OWN(mask)(&scores, &args, job, key);
            ATTENTION_OWN(weigh)(&scores, &state, attention_log2_unit(plan));
            ATTENTION_OWN(add_values)(&state, &scores, values, plan->v_dim);
        }
        if (ATTENTION_STAGES == 1)
            lk_shared_barrier();
        else
            stage ^= 2 * ATTENTION_TILE;
    }
    ATTENTION_OWN(store)(&state, &args, job);
}

#undef LK_ATTENTION_NAME
#undef LK_ATTENTION_TYPE
#undef LK_ATTENTION_DIM
#undef LK_ATTENTION_SCORE
#undef LK_ATTENTION_DECODING
#undef ATTENTION_HAS_HOOK
#undef ATTENTION_DECODES
