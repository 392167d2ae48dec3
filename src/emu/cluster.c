/* Clusters, whose blocks one worker holds from the first one's start to the last one's end. */
#include "emu/check/check.h"
#include "emu/report.h"
#include "emu/scheduler.h"

#include <lanekit/target/emu/fiber.h>

int lk_emu_cluster_rank(void)
{
    const emu_block *block = lki_running_block();
    return (int)(block->number % (uint64_t)block->launch->cluster_blocks);
}

/* The blocks of a cluster place their arrays together, so an offset means the same in each. */
char *lk_emu_map_to_rank(char *address, int rank, const char *site)
{
    emu_block *block = lki_running_block();
    if (rank < 0 || rank >= block->launch->cluster_blocks) {
        emu_place place = lki_here("binding", NULL, site);
        lki_report(block->launch, "rank outside the cluster", &place, NULL, "rank %d of %d", rank,
                   block->launch->cluster_blocks);
        lki_abandon();
    }
    return block->peers[rank]->mapping + (address - block->mapping);
}

/* Between two barriers of the block, whichever lane comes first waits for the other blocks. */
void lk_emu_cluster_barrier(const char *site)
{
    emu_block *block = lki_running_block();
    lki_suspend(LKI_OPERATION(LKI_WAIT_BARRIER, 1), site);
    if (!block->at_cluster_barrier) {
        block->at_cluster_barrier = block->progressed = true;
        block->cluster_barriers++;
        if (block->check)
            lki_check_cluster_arrival(block);
        for (int rank = 0; rank < block->launch->cluster_blocks; rank++)
            while (!block->peers[rank]->finished &&
                   block->peers[rank]->cluster_barriers < block->cluster_barriers)
                lki_poll(block->cluster_barriers, CALLER);
        if (block->check)
            lki_check_cluster_departure(block);
    }
    lki_suspend(LKI_OPERATION(LKI_WAIT_BARRIER, 2), site);
    block->at_cluster_barrier = false;
}
