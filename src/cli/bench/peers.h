/* Finds the vendors' libraries that can do a job. */
#ifndef CLI_BENCH_PEERS_H
#define CLI_BENCH_PEERS_H

#include "cli/bench/peer.h"
#include "cli/operation.h"

enum { MAX_PEERS = 8, NAME_BYTES = 96 };

typedef struct peer {
    char name[NAME_BYTES];
    const peer_module *module;
} peer;

/* Loads FAMILY-NAME.so, as in cuda-cublas.so, from $LANEKIT_PEERS or else from peers/ beside the
 * command. Says which it could not load, and returns how many support the problem. */
int find_peers(const lk_device_info *info, const peer_problem *problem, peer found[MAX_PEERS]);

#endif
