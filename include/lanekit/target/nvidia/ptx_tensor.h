/* NVIDIA hardware: TMA and its barriers. */
#ifndef LANEKIT_TARGET_NVIDIA_PTX_TENSOR_H
#define LANEKIT_TARGET_NVIDIA_PTX_TENSOR_H

#include <lanekit/target/nvidia/ptx_memory.h>

LK_DEVICE void lki_fence_proxy_async(void)
{
    asm volatile("fence.proxy.async;" ::: "memory");
}

LK_DEVICE void lki_mbarrier_init(uint64_t *word, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(lki_shared_address(word)),
                 "r"(arrivals)
                 : "memory");
}

LK_DEVICE void lki_mbarrier_arrive_expect_tx(uint64_t *word, uint32_t bytes)
{
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(lki_shared_address(word)),
        "r"(bytes)
        : "memory");
}

LK_DEVICE bool lki_mbarrier_try_wait(uint64_t *word, int phase)
{
    uint32_t done;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 "
                 "%0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(lki_shared_address(word)), "r"(phase)
                 : "memory");
    return done;
}

/* %0 is the tile, %1 the map, %2 the barrier, and the coordinates follow. */
#define LKI_PTX_TENSOR(op, rank, before, coordinates, after)                             \
    asm volatile(op ".tensor." rank before " [%1, {" coordinates "}]" after              \
                    ";" ::"r"(lki_shared_address(tile)),                                 \
                 "l"(map), "r"(barrier), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), \
                 "r"(at[4])                                                              \
                 : "memory")
#define LKI_PTX_BY_RANK(op, before, after)                                         \
    switch (rank) {                                                                \
    case 1: LKI_PTX_TENSOR(op, "1d", before, "%3", after); break;                  \
    case 2: LKI_PTX_TENSOR(op, "2d", before, "%3, %4", after); break;              \
    case 3: LKI_PTX_TENSOR(op, "3d", before, "%3, %4, %5", after); break;          \
    case 4: LKI_PTX_TENSOR(op, "4d", before, "%3, %4, %5, %6", after); break;      \
    default: LKI_PTX_TENSOR(op, "5d", before, "%3, %4, %5, %6, %7", after); break; \
    }

LK_DEVICE void lki_cp_async_bulk_tensor_load(char *tile, uint64_t map, int rank, const int *at,
                                             uint64_t *word)
{
    uint32_t barrier = lki_shared_address(word);
    LKI_PTX_BY_RANK("cp.async.bulk",
                    ".shared::cluster.global.tile.mbarrier::complete_tx::bytes [%0],", ", [%2]")
}

LK_DEVICE void lki_cp_async_bulk_tensor_store(uint64_t map, int rank, const int *at, char *tile,
                                              bool adds)
{
    uint32_t barrier = 0;
    if (adds)
        LKI_PTX_BY_RANK("cp.reduce.async.bulk", ".global.shared::cta.add.tile.bulk_group", ", [%0]")
    else
        LKI_PTX_BY_RANK("cp.async.bulk", ".global.shared::cta.tile.bulk_group", ", [%0]")
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

LK_DEVICE void lki_cp_async_bulk_wait_all(void)
{
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

#endif
