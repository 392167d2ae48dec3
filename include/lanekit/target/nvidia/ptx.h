/* NVIDIA hardware: ids, barriers, lane exchange and matrix instructions. */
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

LK_DEVICE void lki_mma_m16n8k16_f16(int count, void *d, const uint32_t *a, const uint32_t *b,
                                    const char *site)
{
    (void)site;
    float sum[4];
    memcpy(sum, d, sizeof sum);
    LKI_UNROLL
    for (int i = 0; i < count; i++, a += 4, b += 2)
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                     "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                     : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    memcpy(d, sum, sizeof sum);
}

#endif
