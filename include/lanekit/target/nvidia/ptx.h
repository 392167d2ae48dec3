/* NVIDIA hardware: ids, barriers and lane exchange. */
#ifndef LANEKIT_TARGET_NVIDIA_PTX_H
#define LANEKIT_TARGET_NVIDIA_PTX_H

#include <lanekit/target/terms.h>

LK_DEVICE int lki_thread_id(void)
{
    return (int)threadIdx.x;
}

LK_DEVICE int lki_block_id(int axis)
{
    return (int)(axis == 0 ? blockIdx.x : axis == 1 ? blockIdx.y : blockIdx.z);
}

LK_DEVICE int lki_block_threads(void)
{
    return (int)blockDim.x;
}

LK_DEVICE int lki_grid_blocks(int axis)
{
    return (int)(axis == 0 ? gridDim.x : axis == 1 ? gridDim.y : gridDim.z);
}

LK_DEVICE void lki_barrier(const char *site)
{
    (void)site;
    __syncthreads();
}

LK_DEVICE void lki_shared_barrier(const char *site)
{
    lki_barrier(site);
}

/* Unlike __syncthreads, this form does not promise that every warp runs the same instruction. */
LK_DEVICE void lki_counted_barrier(const char *site)
{
    (void)site;
    asm volatile("barrier.sync 0;" ::: "memory");
}

LK_DEVICE void lki_wave_barrier(const char *site)
{
    (void)site;
    __syncwarp();
}

LK_DEVICE uint64_t lki_ballot_instruction(bool vote, uint64_t members, const char *site)
{
    (void)site;
    return __ballot_sync((unsigned)members, vote);
}

LK_DEVICE uint32_t lki_shfl_idx(uint32_t value, int lane, uint64_t members, const char *site)
{
    (void)site;
    return __shfl_sync((unsigned)members, value, lane);
}

#endif
