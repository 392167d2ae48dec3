/* Reductions and scans over a group of lanes, a block, or a team of a block's threads.
 *
 * Every member takes part, so none may have returned. `op` is a function or macro that combines two
 * values, such as lk_add or lk_max. It must be associative, and for a reduction also commutative.
 * Values are combined in a fixed order, so results repeat bit for bit. */
#ifndef LANEKIT_REDUCE_H
#define LANEKIT_REDUCE_H

#include <lanekit/access.h>
#include <lanekit/operators.h>
#include <lanekit/shared.h>
#include <lanekit/target/debug.h>
#include <lanekit/wave.h>

/* Combines the values of all the lanes of the group, and gives each lane the result. */
#define lk_reduce(group, op, value)                                  \
    LKI_VALUE(({                                                     \
        lk_group lki_group = (group);                                \
        LKI_AUTO lki_total = (value);                                \
        if (lki_group.lki_is_masked)                                 \
            LKI_FOLD_MASKED(lki_group, op, lki_total, LK_WAVE_SIZE); \
        else                                                         \
            LKI_REDUCE(lki_group, op, lki_total);                    \
        lki_total;                                                   \
    }))

/* Combines the values of the group's lanes up to and including the caller. */
#define lk_scan(group, op, identity, value)                          \
    LKI_VALUE(({                                                     \
        lk_group lki_group = (group);                                \
        LKI_AUTO lki_total = (value);                                \
        lki_total = op(identity, lki_total);                         \
        if (lki_group.lki_is_masked)                                 \
            LKI_FOLD_MASKED(lki_group, op, lki_total, lk_lane_id()); \
        else                                                         \
            LKI_SCAN(lki_group, op, lki_total);                      \
        lki_total;                                                   \
    }))
/* Combines the values of the lanes before the caller. The first lane gets `identity`. */
#define lk_scan_exclusive(group, op, identity, value)                                       \
    LKI_VALUE(({                                                                            \
        lk_group lki_lanes = (group);                                                       \
        LKI_AUTO lki_upto = lk_scan(lki_lanes, op, identity, value);                        \
        int lki_below = lki_member_below(lki_lanes);                                        \
        lki_exchange_value(&lki_upto, sizeof lki_upto, lki_lanes, LKI_FROM_LANE, lki_below, \
                           LKI_SITE);                                                       \
        if (lki_below == lk_lane_id())                                                      \
            lki_upto = (identity);                                                          \
        lki_upto;                                                                           \
    }))

/* Waves exchange values of up to 16 bytes through this LDS. Calls alternate between its two
 * halves, so each call needs only one barrier, and the next may follow at once. */
typedef struct lk_block_scratch {
    char *lki_halves;
    int lki_waves, lki_half;
} lk_block_scratch;

/* Declares an lk_block_scratch in a kernel whose blocks have this many threads. */
#define LK_BLOCK_SCRATCH(name, threads)                                                    \
    LK_STATIC_ASSERT((threads) % LK_WAVE_SIZE == 0, "block collectives need whole waves"); \
    LKI_SHARED_ARRAY(char, lki_array_##name, #name, (threads) / LK_WAVE_SIZE * 32, 16);    \
    lk_block_scratch name = {lki_array_##name, (threads) / LK_WAVE_SIZE, 0}

/* Combines the values of all the block's threads, and gives each thread the result. */
#define lk_block_reduce(scratch, op, value)                      \
    LKI_VALUE(({                                                 \
        LKI_AUTO lki_whole = (value);                            \
        LKI_REDUCE(LK_WAVE, op, lki_whole);                      \
        LKI_SHARE_WAVE_TOTALS(scratch, lki_whole);               \
        lki_whole = lki_totals[0];                               \
        LK_STATIC_FOR (lki_wave, lki_waves - 1)                  \
            lki_whole = op(lki_whole, lki_totals[lki_wave + 1]); \
        lki_whole;                                               \
    }))

/* These scan in thread order, and store the block's total through the pointer `total`. */
#define lk_block_scan(scratch, op, identity, value, total) \
    LKI_BLOCK_SCAN(scratch, op, identity, value, total, false)
#define lk_block_scan_exclusive(scratch, op, identity, value, total) \
    LKI_BLOCK_SCAN(scratch, op, identity, value, total, true)

/* A team is an aligned run of `threads` threads, such as those that share a row. Its size is a
 * power of two that divides the block's, and may be chosen at run time. Every thread of the block
 * makes the call with the same size, and gets its own team's result. Only a team of several waves
 * waits at a barrier. */
#define lk_team_reduce(scratch, threads, op, value)                                     \
    LKI_VALUE(({                                                                        \
        const int lki_team = (threads);                                                 \
        LKI_AUTO lki_whole = (value);                                                   \
        LKI_CHECK_TEAM(lki_team);                                                       \
        if (lki_team >= LK_WAVE_SIZE)                                                   \
            LKI_REDUCE(LK_WAVE, op, lki_whole);                                         \
        else                                                                            \
            for (int lki_bit = 1; lki_bit < lki_team; lki_bit *= 2) {                   \
                LKI_AUTO lki_other = lk_shuffle_xor(LK_WAVE, lki_whole, lki_bit);       \
                lki_whole = op(lki_other, lki_whole);                                   \
            }                                                                           \
        if (lki_team > LK_WAVE_SIZE) {                                                  \
            LKI_SHARE_WAVE_TOTALS(scratch, lki_whole);                                  \
            lki_totals += lki_first_wave_of(lki_team);                                  \
            lki_whole = op(lki_totals[0], lki_totals[1]);                               \
            for (int lki_wave = 2; lki_wave < lki_team / LK_WAVE_SIZE; lki_wave += 2) { \
                LKI_AUTO lki_pair = op(lki_totals[lki_wave], lki_totals[lki_wave + 1]); \
                lki_whole = op(lki_whole, lki_pair);                                    \
            }                                                                           \
        }                                                                               \
        lki_whole;                                                                      \
    }))

/* Combines the values of the team's threads before the caller, and stores the team's total through
 * the pointer `total`. The first thread gets `identity`. */
#define lk_team_scan_exclusive(scratch, threads, op, identity, value, total)             \
    LKI_VALUE(({                                                                         \
        const int lki_team = (threads), lki_lanes = lk_min(lki_team, LK_WAVE_SIZE);      \
        const int lki_lane = lk_lane_id() & (lki_lanes - 1);                             \
        LKI_AUTO lki_own = (value);                                                      \
        LKI_CHECK_TEAM(lki_team);                                                        \
        if (lki_team >= LK_WAVE_SIZE) {                                                  \
            LKI_SCAN(LK_WAVE, op, lki_own);                                              \
        } else {                                                                         \
            for (int lki_step = 1; lki_step < lki_team; lki_step *= 2) {                 \
                LKI_AUTO lki_other = lk_shuffle_up(LK_WAVE, lki_own, lki_step);          \
                if (lki_lane >= lki_step)                                                \
                    lki_own = op(lki_other, lki_own);                                    \
            }                                                                            \
        }                                                                                \
        LKI_AUTO lki_all = lk_shuffle(LK_WAVE, lki_own, lk_lane_id() | (lki_lanes - 1)); \
        LKI_AUTO lki_before = lk_shuffle_up(LK_WAVE, lki_own, 1);                        \
        if (lki_lane == 0)                                                               \
            lki_before = (identity);                                                     \
        if (lki_team > LK_WAVE_SIZE) {                                                   \
            LKI_SHARE_WAVE_TOTALS(scratch, lki_own);                                     \
            const int lki_first = lki_first_wave_of(lki_team);                           \
            lki_all = lki_totals[lki_first];                                             \
            for (int lki_wave = 1; lki_wave < lki_team / LK_WAVE_SIZE; lki_wave++) {     \
                if (lki_first + lki_wave == lk_wave_id())                                \
                    lki_before = op(lki_all, lki_before);                                \
                lki_all = op(lki_all, lki_totals[lki_first + lki_wave]);                 \
            }                                                                            \
        }                                                                                \
        *(total) = lki_all;                                                              \
        lki_before;                                                                      \
    }))

#define LKI_CHECK_TEAM(threads)                                                         \
    LKI_WHEN_CHECKED(LKI_REQUIRE((threads) > 0 && ((threads) & ((threads) - 1)) == 0 && \
                                     lk_block_threads() % (threads) == 0,               \
                                 "\"a team's size is a power of two that divides the block's\""))

#define LKI_BLOCK_SCAN(scratch, op, identity, value, total, exclusive)           \
    LKI_VALUE(({                                                                 \
        LKI_AUTO lki_own = lk_scan(LK_WAVE, op, identity, value);                \
        LKI_SHARE_WAVE_TOTALS(scratch, lki_own);                                 \
        __typeof__(lki_own) lki_before = (identity), lki_all = lki_before;       \
        if (exclusive)                                                           \
            lki_own = lk_shuffle_up(LK_WAVE, lki_own, 1);                        \
        LK_STATIC_FOR (lki_wave, lki_waves) {                                    \
            lki_before = lki_wave == lk_wave_id() ? lki_all : lki_before;        \
            lki_all = op(lki_all, lki_totals[lki_wave]);                         \
        }                                                                        \
        *(total) = lki_all;                                                      \
        (exclusive) && lk_lane_id() == 0 ? lki_before : op(lki_before, lki_own); \
    }))

#define LKI_SCRATCH_RULE "\"the block has the threads that LK_BLOCK_SCRATCH was given\""

/* Declares lki_totals[lki_waves], which holds the value of each wave's last lane. */
#define LKI_SHARE_WAVE_TOTALS(scratch, x)                                                 \
    LK_STATIC_ASSERT(sizeof(x) <= 16, "block collectives take values of up to 16 bytes"); \
    lk_block_scratch *lki_scratch = (scratch);                                            \
    const int lki_waves = lki_scratch->lki_waves;                                         \
    LKI_REQUIRE(lk_thread_id() < lki_waves * LK_WAVE_SIZE, LKI_SCRATCH_RULE);             \
    LKI_WHEN_CHECKED(                                                                     \
        LKI_REQUIRE(lki_waves *LK_WAVE_SIZE <= lk_block_threads(), LKI_SCRATCH_RULE));    \
    __typeof__(x) *lki_totals = (__typeof__(x) *)lki_next_half(lki_scratch);              \
    if (lk_lane_id() == LK_WAVE_SIZE - 1)                                                 \
        lki_totals[lk_thread_id() / LK_WAVE_SIZE] = (x);                                  \
    lk_barrier()

#define LKI_EACH_STEP(group)                            \
    LKI_UNROLL                                          \
    for (int lki_level = 0; lki_level < 6; lki_level++) \
        if (1 << lki_level < (group).lki_width)

#define LKI_REDUCE(group, op, x)                                                                  \
    do {                                                                                          \
        LKI_EACH_STEP (group) {                                                                   \
            LKI_AUTO lki_other =                                                                  \
                LKI_EXCHANGED(lki_moved, x, group, LKI_REDUCE_PARTNER, 1 << lki_level, LKI_SITE); \
            (x) = op(lki_other, x);                                                               \
        }                                                                                         \
        lki_exchange_value(&(x), sizeof(x), group, LKI_REDUCE_RESULT, 0, LKI_SITE);               \
    } while (0)

#define LKI_SCAN(group, op, x)                                                             \
    LKI_EACH_STEP (group) {                                                                \
        LKI_AUTO lki_other =                                                               \
            LKI_EXCHANGED(lki_moved, x, group, LKI_SCAN_SOURCE, 1 << lki_level, LKI_SITE); \
        if (lki_scan_takes(lki_rank(group), 1 << lki_level))                               \
            (x) = op(lki_other, x);                                                        \
    }

/* A mask has no regular pattern, so its lanes up to `last` are visited one by one. */
#define LKI_FOLD_MASKED(group, op, x, last)                                                \
    do {                                                                                   \
        LKI_AUTO lki_mine = (x);                                                           \
        uint64_t lki_all_lanes = (group).lki_mask & UINT64_MAX >> (64 - LK_WAVE_SIZE);     \
        for (uint64_t lki_left = lki_all_lanes; lki_left != 0; lki_left &= lki_left - 1) { \
            LKI_AUTO lki_other = lk_shuffle(group, lki_mine, lki_lowest_bit(lki_left));    \
            if (lki_left == lki_all_lanes)                                                 \
                (x) = lki_other;                                                           \
            else if (lki_lowest_bit(lki_left) <= (last))                                   \
                (x) = op(x, lki_other);                                                    \
        }                                                                                  \
    } while (0)

/* Returns the nearest lane of the group below the caller, or the caller if there is none. */
LK_DEVICE int lki_member_below(lk_group group)
{
    if (!group.lki_is_masked)
        return lki_source_by(group, -1);
    uint64_t below = group.lki_mask & ((UINT64_C(1) << lk_lane_id()) - 1);
    return below != 0 ? lki_highest_bit(below) : lk_lane_id();
}

LK_DEVICE int lki_first_wave_of(int team_threads)
{
    return lk_wave_id() & -(team_threads / LK_WAVE_SIZE);
}

LK_DEVICE char *lki_next_half(lk_block_scratch *scratch)
{
    char *half = scratch->lki_halves + scratch->lki_half * scratch->lki_waves * 16;
    scratch->lki_half ^= 1;
    return half;
}

#endif
