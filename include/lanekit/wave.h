/* Exchanges values between the lanes of a wave.
 *
 * Every operation names its group of lanes, and every live lane of that group must reach the same
 * call. A value may be of any type of up to 64 bytes. */
#ifndef LANEKIT_WAVE_H
#define LANEKIT_WAVE_H

#include <lanekit/kernel.h>

typedef struct lk_group {
    int lki_width;
    bool lki_is_masked, lki_is_segment;
    uint64_t lki_mask;
} lk_group;

/* Returns the aligned run of `width` lanes that holds the caller. `width` is a constant power of
 * two, at most LK_WAVE_SIZE. */
#define lk_segment(width)                                                              \
    LKI_VALUE(({                                                                       \
        LK_STATIC_ASSERT((width) >= 1 && (width) <= LK_WAVE_SIZE &&                    \
                             ((width) & ((width) - 1)) == 0,                           \
                         "a segment's width is a power of two, at most LK_WAVE_SIZE"); \
        lki_lanes_in_a_row(width, true);                                               \
    }))
/* This group is the whole wave. */
#define LK_WAVE lki_lanes_in_a_row(LK_WAVE_SIZE, false)

/* Returns the group of the lanes whose bits are set, which must include the caller. In divergent
 * code, pass what lk_ballot returned before the branch. Lanes keep their numbers in the wave. */
LK_DEVICE lk_group lk_masked(uint64_t lanes)
{
    lk_group group = {LK_WAVE_SIZE, true, false, lanes};
    return group;
}

/* Returns the value of the group's lane `source`, modulo the group's width. If every lane of a wave
 * names a lane beyond the wave, in any shuffle, the checker reports that the code was written for a
 * wider wave. */
#define lk_shuffle(group, value, source) LKI_SHUFFLE(group, value, lki_source_at, source)
/* These return the value of the lane that is `delta` above the caller, `delta` below it, or at the
 * caller's number xor `bits`. If that lane is outside the group, the caller keeps its own value. */
#define lk_shuffle_down(group, value, delta) LKI_SHUFFLE(group, value, lki_source_by, delta)
#define lk_shuffle_up(group, value, delta) LKI_SHUFFLE(group, value, lki_source_by, -(int)(delta))
#define lk_shuffle_xor(group, value, bits) LKI_SHUFFLE(group, value, lki_source_xor, bits)

/* lk_ballot returns a mask whose bit i is set if lane i of the wave is in the group and votes true.
 * lk_any and lk_all say whether any or all of the group's lanes vote true. */
#define lk_ballot(group, vote) lki_ballot(group, vote, LKI_SITE)
#define lk_any(group, vote) (lk_ballot(group, vote) != 0)
#define lk_all(group, vote) (lk_ballot(group, !(vote)) == 0)

/* These give the whole wave one lane's value, which AMD keeps in scalar registers. lk_broadcast
 * takes it from `lane`, which must be the same across the wave. lk_uniform takes it from the first
 * live lane. */
#define lk_broadcast(value, lane) \
    LKI_EXCHANGED(lki_sent, value, LK_WAVE, LKI_BROADCAST, lki_source_rank(LK_WAVE, lane), LKI_SITE)
#define lk_uniform(value) \
    LKI_EXCHANGED(lki_first_value, value, LK_WAVE, LKI_FIRST_LANE, 0, LKI_SITE)

#define LKI_SHUFFLE(group, value, pick, operand)                                            \
    LKI_VALUE(({                                                                            \
        lk_group lki_among = (group);                                                       \
        LKI_EXCHANGED(lki_moved, value, lki_among, LKI_FROM_LANE, pick(lki_among, operand), \
                      LKI_SITE);                                                            \
    }))

#define LKI_EXCHANGED(copy, value, group, how, operand, site)                           \
    LKI_VALUE(({                                                                        \
        LKI_AUTO copy = (value);                                                        \
        LK_STATIC_ASSERT(sizeof copy <= 64, "lanes exchange at most 64 bytes at once"); \
        lki_exchange_value(&copy, sizeof copy, group, how, operand, site);              \
        copy;                                                                           \
    }))

enum {
    LKI_FROM_LANE,
    LKI_BROADCAST,
    LKI_FIRST_LANE,
    LKI_REDUCE_PARTNER,
    LKI_REDUCE_RESULT,
    LKI_SCAN_SOURCE,
};

LK_DEVICE lk_group lki_lanes_in_a_row(int width, bool is_segment)
{
    lk_group group = {width, false, is_segment, 0};
    return group;
}

#ifdef LKI_CHECKED
/* A segment states its width, but code for a whole wave may have assumed a wider one. */
LK_DEVICE void lki_note_reach(lk_group group, bool is_too_far, int source)
{
    if (is_too_far && !group.lki_is_segment)
        lk_emu_note_missing_lane(source);
}
#endif

LK_DEVICE int lki_rank(lk_group group)
{
    return lk_lane_id() & (group.lki_width - 1);
}

LK_DEVICE uint64_t lki_members(lk_group group)
{
    if (group.lki_is_masked)
        return group.lki_mask;
    if (group.lki_width == LK_WAVE_SIZE)
        return UINT64_MAX;
    return UINT64_MAX >> (64 - group.lki_width) << (lk_lane_id() - lki_rank(group));
}

/* A caller may name a lane by its thread id, if that thread is in this wave. */
LK_DEVICE int lki_source_rank(lk_group group, int rank)
{
    LKI_WHEN_CHECKED(lki_note_reach(
        group, rank >= LK_WAVE_SIZE && rank / LK_WAVE_SIZE != lk_thread_id() / LK_WAVE_SIZE, rank));
    return rank & (group.lki_width - 1);
}

LK_DEVICE int lki_source_at(lk_group group, int rank)
{
    return lk_lane_id() - lki_rank(group) + lki_source_rank(group, rank);
}

LK_DEVICE int lki_source_by(lk_group group, int delta)
{
    bool inside = (unsigned)lki_rank(group) + (unsigned)delta < (unsigned)group.lki_width;
    LKI_WHEN_CHECKED(lki_note_reach(group, delta >= LK_WAVE_SIZE || delta <= -LK_WAVE_SIZE,
                                    (int)((unsigned)lk_lane_id() + (unsigned)delta)));
    return lk_lane_id() + (inside ? delta : 0);
}

LK_DEVICE int lki_source_xor(lk_group group, int bits)
{
    LKI_WHEN_CHECKED(lki_note_reach(group, bits >= LK_WAVE_SIZE, lk_lane_id() ^ bits));
    return lk_lane_id() ^ ((unsigned)bits < (unsigned)group.lki_width ? bits : 0);
}

LK_DEVICE uint64_t lki_ballot(lk_group group, bool vote, const char *site)
{
    return lki_ballot_instruction(vote, lki_members(group), site) & lki_members(group);
}

LK_DEVICE uint32_t lki_exchange_word(uint32_t word, lk_group group, int how, int operand,
                                     const char *site)
{
    switch (how) {
    case LKI_FROM_LANE: return lki_shuffle(word, operand, lki_members(group), site);
    case LKI_BROADCAST: return lki_broadcast(word, operand, site);
    case LKI_FIRST_LANE: return lki_first_lane(word, site);
    case LKI_REDUCE_PARTNER:
        return lki_reduce_partner(word, operand, group.lki_width, lki_members(group), site);
    case LKI_REDUCE_RESULT: return lki_reduce_result(word, group.lki_width, site);
    default: return lki_scan_source(word, operand, lki_members(group), site);
    }
}

LK_DEVICE void lki_exchange_value(void *value, int bytes, lk_group group, int how, int operand,
                                  const char *site)
{
    LKI_UNROLL
    for (int at = 0; at + 4 <= bytes; at += 4) {
        uint32_t word;
        LKI_COPY(&word, (char *)value + at, 4);
        word = lki_exchange_word(word, group, how, operand, site);
        LKI_COPY((char *)value + at, &word, 4);
    }
    if (bytes % 4 != 0) {
        uint32_t word = 0;
        LKI_COPY(&word, (char *)value + bytes / 4 * 4, bytes % 4);
        word = lki_exchange_word(word, group, how, operand, site);
        LKI_COPY((char *)value + bytes / 4 * 4, &word, bytes % 4);
    }
}

#endif
