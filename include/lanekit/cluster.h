/* Clusters are groups of neighbouring blocks that run together and can access each other's LDS.
 * LK_HAS_CLUSTERS says whether the target has them. */
#ifndef LANEKIT_CLUSTER_H
#define LANEKIT_CLUSTER_H

#include <lanekit/buffer.h>
#include <lanekit/target/cluster.h>

/* This attribute of LK_KERNEL groups 1 to 8 blocks along x into a cluster. The grid's x must be a
 * multiple of that number. */
#define LK_CLUSTER_BLOCKS(blocks) LKI_CLUSTER_BLOCKS(blocks)

/* Returns this block's index within its cluster. */
#define lk_cluster_rank() LKI_WITH_CLUSTERS(lki_cluster_rank())
/* Waits for every live thread of the cluster, and orders their accesses to all memory. */
#define lk_cluster_barrier() LKI_WITH_CLUSTERS(lki_cluster_barrier(LKI_SITE))

/* Returns the copy of a shared buffer that belongs to block `rank`, as an lk_cluster_f32 or the
 * like. Use it only between two cluster barriers, so that its block has started and has not ended.
 * Atomics on it are atomic across the cluster, and those on a plain shared buffer are not, so a
 * block must use this for atomics on its own copy too. */
#define lk_bind_cluster(shared, rank)                                                   \
    __extension__({                                                                     \
        LKI_AUTO lki_own = (shared);                                                    \
        LK_STATIC_ASSERT(LK_SPACE_OF(lki_own) == LK_SPACE_SHARED,                       \
                         "lk_bind_cluster takes a shared buffer");                      \
        LK_CLUSTER(LK_ELEMENT(lki_own)) lki_remote;                                     \
        LKI_VIEW(lki_remote) = LKI_VIEW(lki_own);                                       \
        LKI_VIEW(lki_remote).base =                                                     \
            LKI_WITH_CLUSTERS(lki_map_to_rank(LKI_VIEW(lki_own).base, rank, LKI_SITE)); \
        lki_remote;                                                                     \
    })

/* Names the type of a cluster buffer of T. */
#define LK_CLUSTER(T) __typeof__(*LKI_FAMILY(T)->cluster)

#define LKI_WITH_CLUSTERS(call)                                                      \
    __extension__({                                                                  \
        LK_STATIC_ASSERT(LK_HAS_CLUSTERS,                                            \
                         "this AMD target has no clusters: its blocks cannot reach " \
                         "each other's LDS. Put LK_ONLY_FOR(sm_90); in the file");   \
        call;                                                                        \
    })

#endif
