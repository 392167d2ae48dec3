/* Exchange between the lanes of an NVIDIA warp. amd/lanes.h describes each function. */
#ifndef LANEKIT_TARGET_NVIDIA_LANES_H
#define LANEKIT_TARGET_NVIDIA_LANES_H

#include <lanekit/target/nvidia/instructions.h>

LK_DEVICE int lki_lane_id(void)
{
    return lki_thread_id() & 31;
}

LK_DEVICE int lki_known_uniform(int value)
{
    return value;
}

LK_DEVICE uint32_t lki_shuffle(uint32_t word, int lane, uint64_t members, const char *site)
{
    return lki_shfl_idx(word, lane, members, site);
}

LK_DEVICE uint32_t lki_broadcast(uint32_t word, int lane, const char *site)
{
    return lki_shfl_idx(word, lane, UINT64_MAX, site);
}

LK_DEVICE uint32_t lki_first_lane(uint32_t word, const char *site)
{
    uint64_t live = lki_ballot_instruction(true, UINT64_MAX, site);
    return lki_broadcast(word, lki_lowest_bit(live), site);
}

LK_DEVICE uint32_t lki_reduce_partner(uint32_t word, int step, int width, uint64_t members,
                                      const char *site)
{
    (void)width;
    return lki_shfl_idx(word, lki_lane_id() ^ step, members, site);
}

LK_DEVICE uint32_t lki_reduce_result(uint32_t word, int width, const char *site)
{
    (void)width, (void)site;
    return word;
}

/* The last lane of the first half of each run of 2 * step lanes holds that half's total. */
LK_DEVICE uint32_t lki_scan_source(uint32_t word, int step, uint64_t members, const char *site)
{
    return lki_shfl_idx(word, (lki_lane_id() & -2 * step) + step - 1, members, site);
}

LK_DEVICE bool lki_scan_takes(int rank, int step)
{
    return (rank & step) != 0;
}

#endif
