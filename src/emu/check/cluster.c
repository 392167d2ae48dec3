/* The order that cluster barriers give, and accesses to the LDS of a block that may not be running.
 */
#include "emu/check/checker.h"

bool lki_is_ordered_in_cluster(const emu_block *block, record earlier)
{
    uint64_t size = (uint64_t)block->launch->cluster_blocks;
    if (block->cluster_barriers == 0)
        return false;
    uint64_t other = lki_block_at_clock(block->launch->checker, clock_of(earlier));
    return other / size == block->number / size &&
           clock_of(earlier) < block->check->peer_clocks[other % size];
}

static void report_absent(const emu_block *owner, emu_place visit, const char *kind,
                          const char *missing)
{
    lki_report(
        owner->launch, kind, &visit, NULL,
        "no lk_cluster_barrier lies between the access and the %s of block %d of the cluster",
        missing, (int)(owner->number % (uint64_t)owner->launch->cluster_blocks));
}

emu_block *lki_owner_of_lds(emu_block *block, const char *address, emu_place visit)
{
    for (int rank = 0; rank < block->launch->cluster_blocks; rank++) {
        emu_block *peer = block->peers[rank];
        if ((uintptr_t)address - (uintptr_t)peer->mapping >= EMU_SHARED_SPAN)
            continue;
        if (peer == block)
            return block;
        if (peer->finished || block->cluster_barriers == 0) {
            report_absent(peer, visit,
                          block->cluster_barriers ? "access to a block that has exited"
                                                  : "access to a block that has not started",
                          block->cluster_barriers ? "end" : "start");
            lki_abandon();
        }
        peer->check->last_visit = visit;
        peer->check->last_visit_after = block->cluster_barriers;
        return peer;
    }
    return NULL;
}

/* The visitor happened to run first, but nothing made it. */
void lki_check_block_end(emu_block *block)
{
    const block_check *check = block->check;
    if (check->last_visit_after != 0 && check->last_visit_after >= block->cluster_barriers)
        report_absent(block, check->last_visit, "access to a block that has exited", "end");
}
