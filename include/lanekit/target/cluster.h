/* The instructions of clusters, real or modelled. Where there are none, nothing can reach these. */
#ifndef LANEKIT_TARGET_CLUSTER_H
#define LANEKIT_TARGET_CLUSTER_H

#include <lanekit/target/target.h>

#if !LK_HAS_CLUSTERS

#define LKI_CLUSTER_BLOCKS(blocks) \
    (LKI_AMD_HAS_NO_CLUSTERS, LKI_FACT(CLUSTER_BLOCKS, lki_this_AMD_target_has_no_clusters))
#define LKI_AMD_HAS_NO_CLUSTERS __attribute__((aligned(lki_this_AMD_target_has_no_clusters)))
#define lki_cluster_rank() 0
#define lki_cluster_barrier(site) ((void)0)
#define lki_map_to_rank(address, rank, site) (address)

#elif defined(LKI_EMULATE)

#define LKI_CLUSTER_BLOCKS(blocks) \
    (, LKI_FACT(CLUSTER_BLOCKS, sizeof(char[(blocks) >= 1 && (blocks) <= 8 ? (blocks) : -1])))
#define lki_cluster_rank lk_emu_cluster_rank
#define lki_cluster_barrier lk_emu_cluster_barrier
#define lki_map_to_rank lk_emu_map_to_rank

#else

#define LKI_CLUSTER_BLOCKS(blocks) \
    (__cluster_dims__(blocks, 1, 1), LKI_FACT(CLUSTER_BLOCKS, blocks))

LK_DEVICE int lki_cluster_rank(void)
{
    int rank;
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
    return rank;
}

LK_DEVICE void lki_cluster_barrier(const char *site)
{
    (void)site;
    asm volatile("barrier.cluster.arrive.release; barrier.cluster.wait.acquire;" ::: "memory");
}

/* A generic address, which plain loads, stores and atomics take. */
LK_DEVICE char *lki_map_to_rank(char *address, int rank, const char *site)
{
    (void)site;
    asm("mapa.u64 %0, %0, %1;" : "+l"(address) : "r"(rank));
    return address;
}

#endif

#endif
