/* What the tests of barriers, counted waits and fences share with their kernels. */
#ifndef TESTS_SYNC_H
#define TESTS_SYNC_H

enum { SYNC_THREADS = 128, SYNC_HALF = SYNC_THREADS / 2 };
enum { FULL_BARRIER, SHARED_BARRIER, COUNTED_BARRIER, NO_BARRIER };
enum { STAGGERED, NOT_STAGGERED, LANES_PART, MEETS_LK_BARRIER, MEETS_SHARED_BARRIER };
enum { BOTH_WAYS, ACQUIRE, RELEASE, RELEASE_IN_BLOCK, FENCE_KINDS };
/* A tile has 16 bytes for each thread. */
enum { TILE_ROWS = 16, TILE_COLUMNS = 32, TILE = TILE_ROWS * TILE_COLUMNS, TILES = 5 };

#endif
