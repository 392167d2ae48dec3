/* What the rest of the emulator tells the checker. A checked launch runs on one host thread. */
#ifndef EMU_CHECK_CHECK_H
#define EMU_CHECK_CHECK_H

#include "emu/emu.h"

/* Between the two, the device's allocations cannot change. The first is false without memory. */
bool lki_check_begin(emu_launch *launch);
void lki_check_end(emu_launch *launch, lk_stream *stream);

void lki_check_block_start(emu_block *block);
void lki_check_block_resume(emu_block *block);
void lki_check_block_end(emu_block *block);
void lki_check_cluster_arrival(emu_block *block);
void lki_check_cluster_departure(emu_block *block);
void lki_check_block_release(emu_block *block);
/* The ready lanes of one wave have each run to their next wait. */
void lki_check_wave_pass(emu_block *block);
void lki_check_barrier(emu_block *block);
/* A barrier that orders accesses to LDS only. */
void lki_check_shared_barrier(emu_block *block);
void lki_check_wave_barrier(emu_block *block, int wave);
/* A fence is both of these, in this order. */
void lki_check_acquire(emu_block *block, lk_scope scope);
void lki_check_release(emu_block *block, lk_scope scope);
void lki_check_atomic(emu_block *block, const lki_atomic *atomic, const void *code);

/* The lanes of a wave are about to exchange values. */
void lki_check_sources(emu_block *block, int wave, uint64_t active);

/* True the first time in a launch that a finding involves these two sites, or this one. */
bool lki_is_new_finding(emu_block *block, const void *site, const void *other);
bool lki_is_known_finding(const emu_block *block, const void *site, const void *other);

/* Bytes of an allocation are now as written as those copied from `source`, or all written if that
 * is NULL. The caller holds the device's memory_lock. */
void lki_mark_written(const lki_allocation *target, const char *to, const lki_allocation *source,
                      const char *from, size_t bytes);

void lki_profile_barrier(emu_block *block);
void lki_profile_matrix(emu_block *block, const char *site, int instructions);
void lki_clear_profile(emu_device *device);

#endif
