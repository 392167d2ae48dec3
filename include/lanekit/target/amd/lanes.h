/* Exchange between the lanes of an AMD wave. */
#ifndef LANEKIT_TARGET_AMD_LANES_H
#define LANEKIT_TARGET_AMD_LANES_H

#include <lanekit/target/amd/instructions.h>

/* DPP controls. A row is 16 lanes. RDNA has no row broadcasts. */
enum {
    LKI_DPP_SWAP_1 = 0xB1, /* quad_perm:[1,0,3,2] */
    LKI_DPP_SWAP_2 = 0x4E, /* quad_perm:[2,3,0,1] */
    LKI_DPP_ROW_SHR = 0x110,
    LKI_DPP_ROW_MIRROR = 0x140,
    LKI_DPP_ROW_HALF_MIRROR = 0x141,
    LKI_DPP_ROW_BCAST_15 = 0x142,
    LKI_DPP_ROW_BCAST_31 = 0x143,
};

LK_DEVICE int lki_lane_id(void)
{
    return lki_thread_id() & (LK_WAVE_SIZE - 1);
}

LK_DEVICE uint32_t lki_shuffle(uint32_t word, int lane, uint64_t members, const char *site)
{
    return lki_ds_bpermute(lane * 4, word, members, site);
}

/* `lane` is the same across the wave, and the result is a scalar register. */
LK_DEVICE uint32_t lki_broadcast(uint32_t word, int lane, const char *site)
{
    return lki_readlane(word, lane, UINT64_MAX, site);
}

LK_DEVICE uint32_t lki_first_lane(uint32_t word, const char *site)
{
    return lki_readfirstlane(word, UINT64_MAX, site);
}

/* A reduction combines each lane's value with this one, for step = 1, 2, 4 ... width / 2. By then
 * the lanes of each run of `step` agree, so any lane of the neighbouring run will do. */
LK_DEVICE uint32_t lki_reduce_partner(uint32_t word, int step, int width, uint64_t members,
                                      const char *site)
{
    (void)width;
    switch (step) {
    case 1: return LKI_DPP(LKI_DPP_SWAP_1, word, members, site);
    case 2: return LKI_DPP(LKI_DPP_SWAP_2, word, members, site);
    case 4: return LKI_DPP(LKI_DPP_ROW_HALF_MIRROR, word, members, site);
    case 8: return LKI_DPP(LKI_DPP_ROW_MIRROR, word, members, site);
#if LK_IS_RDNA
    default: return lki_permlanex16(word, 0, members, site);
#else
    case 16:
        return width == 64 ? LKI_DPP(LKI_DPP_ROW_BCAST_15, word, members, site)
                           : lki_shuffle(word, lki_lane_id() ^ 16, members, site);
    default: return LKI_DPP(LKI_DPP_ROW_BCAST_31, word, members, site);
#endif
    }
}

/* The row broadcasts leave the total of 64 lanes in the last row only. */
LK_DEVICE uint32_t lki_reduce_result(uint32_t word, int width, const char *site)
{
    return width == 64 ? lki_broadcast(word, 63, site) : word;
}

/* A scan puts this value before the lane's own where lki_scan_takes says so: first a scan within
 * each row, then the totals of earlier rows. */
LK_DEVICE uint32_t lki_scan_source(uint32_t word, int step, uint64_t members, const char *site)
{
    switch (step) {
    case 1: return LKI_DPP(LKI_DPP_ROW_SHR + 1, word, members, site);
    case 2: return LKI_DPP(LKI_DPP_ROW_SHR + 2, word, members, site);
    case 4: return LKI_DPP(LKI_DPP_ROW_SHR + 4, word, members, site);
    case 8: return LKI_DPP(LKI_DPP_ROW_SHR + 8, word, members, site);
#if LK_IS_RDNA
    default: return lki_permlanex16(word, 15, members, site);
#else
    case 16: return LKI_DPP(LKI_DPP_ROW_BCAST_15, word, members, site);
    default: return LKI_DPP(LKI_DPP_ROW_BCAST_31, word, members, site);
#endif
    }
}

LK_DEVICE bool lki_scan_takes(int rank, int step)
{
    return step < 16 ? rank % 16 >= step : (rank & step) != 0;
}

#endif
