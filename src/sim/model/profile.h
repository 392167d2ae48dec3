/* Where the cycles of a unit's waves went. */
#ifndef SIM_MODEL_PROFILE_H
#define SIM_MODEL_PROFILE_H

#include <stddef.h>
#include <stdint.h>

typedef enum activity {
    ISSUING,
    AWAITING_MATRIX,
    AWAITING_VECTOR,
    AWAITING_LDS,
    AWAITING_MEMORY,
    AWAITING_BARRIER,
    ACTIVITIES
} activity;

typedef struct timeline_span {
    float start, end;
    int32_t index; /* of its first instruction */
    uint8_t activity;
} timeline_span;

enum { MOST_TRACKS = 64, MOST_SPANS = 1 << 18 };

/* A place for a wave, which the waves of later blocks take over. */
typedef struct track {
    timeline_span *spans;
    size_t count, capacity;
    int simd;
} track;

typedef struct unit_profile {
    double (*cycles)[ACTIVITIES]; /* by instruction, and by weight */
    track tracks[MOST_TRACKS];
    int track_count, block_waves;
    size_t span_count; /* The timeline ends early if this reaches MOST_SPANS. */
} unit_profile;

#endif
