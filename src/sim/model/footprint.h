/* What one memory instruction asks of the caches or of LDS. */
#ifndef SIM_MODEL_FOOTPRINT_H
#define SIM_MODEL_FOOTPRINT_H

#include "sim/memory/access.h"

/* A stream is an allocation. Those past the limit share the last number. */
enum { ARGUMENT_STREAM, SCRATCH_STREAM, FIRST_DATA_STREAM, STREAMS = 32 };

typedef struct stream_table {
    span spans[STREAMS];
    int count;
} stream_table;

int lki_stream_of(stream_table *table, const sim_launch *launch, const char *address);

enum { MOST_LINES = 2 * MAX_LANES };
/* Lists the distinct cache lines of the global lanes, and returns how many there are. */
int lki_list_lines(const lane_places *places, int line_bytes, uint64_t lines[MOST_LINES]);
/* How long the banks take to serve the lanes that are in LDS. */
int lki_bank_cycles(const sim_wave *wave, const lane_places *places, memory_action action);

#endif
