/* The instructions that one block's waves issue, with what each access touches. */
#ifndef SIM_MODEL_TRACE_H
#define SIM_MODEL_TRACE_H

#include "sim/model/footprint.h"
#include "sim/model/walk.h"

typedef struct event {
    int32_t index; /* of the instruction */
    float weight;  /* how many it stands for; above one only in a loop's window */
    uint32_t first_line;
    uint16_t bytes; /* of all lanes */
    uint16_t bank_cycles;
    uint8_t lines, stream;
} event;

typedef struct wave_trace {
    event *events;
    size_t count, capacity;
} wave_trace;

/* A touch of a cache line. */
typedef union touch {
    uint64_t line;
    /* Once the trace is whole: the bytes that the block has fetched since it last touched the
     * line, or infinity. */
    double distance;
} touch;

typedef struct block_trace {
    wave_trace waves[EMU_MAX_WAVES];
    int wave_count;
    touch *touches;
    size_t touch_count, touch_capacity;
    /* Counts of events: outside the windows, in all, and by their weights. */
    double outside_windows, recorded, weighed;
    uint64_t executed;         /* what it cost to walk */
    double new_bytes[STREAMS]; /* of the lines that the block is first to touch, by weight */
} block_trace;

/* The trace starts as zeros, and is to be freed even after a failure. */
lk_status lki_trace_block(walker *guide, stream_table *streams, uint64_t number,
                          block_trace *trace);
void lki_free_trace(block_trace *trace);

#endif
