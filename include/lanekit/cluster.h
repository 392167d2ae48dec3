/* Clusters: neighbouring blocks that run together and reach each other's LDS. See LK_HAS_CLUSTERS.
 */
#ifndef LANEKIT_CLUSTER_H
#define LANEKIT_CLUSTER_H

#include <lanekit/buffer.h>
#include <lanekit/target/cluster.h>

/* Attribute of LK_KERNEL: 1 to 8 blocks along x form a cluster, so a grid's x is a multiple of
 * that. */
#define LK_CLUSTER_BLOCKS(blocks) LKI_CLUSTER_BLOCKS(blocks)

#define lk_cluster_rank() LKI_WITH_CLUSTERS(lki_cluster_rank())
/* Waits for every live thread of the cluster, and orders their accesses to all memory. */
#define lk_cluster_barrier() LKI_WITH_CLUSTERS(lki_cluster_barrier(LKI_SITE))

/* The block of that rank's copy of a shared buffer, as an lk_cluster_f32 and so on. Use it only
 * between two cluster barriers, so that its block has started and has not ended. Atomics on it are
 * atomic to the cluster, unlike those on a shared buffer; so bind a block's own rank too. */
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

#define LK_CLUSTER(T) __typeof__(*LKI_FAMILY(T)->cluster)

#define LKI_WITH_CLUSTERS(call)                                                      \
    __extension__({                                                                  \
        LK_STATIC_ASSERT(LK_HAS_CLUSTERS,                                            \
                         "this AMD target has no clusters: its blocks cannot reach " \
                         "each other's LDS. Put LK_ONLY_FOR(sm_90); in the file");   \
        call;                                                                        \
    })

#endif
