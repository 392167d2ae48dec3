/* Streams and events, and the order that HIP promises between them. */
#ifndef EXEC_STREAMS_H
#define EXEC_STREAMS_H

#include "exec/graph.h"

struct hip_stream {
    hip_stream *next;
    lk_stream *queue;
    unsigned flags;
    int priority;
    struct capture *capture; /* NULL unless its work goes into a graph */
    node_list latest;        /* the nodes that its next work there depends on */
};

struct hip_event {
    lk_event *mark;
    unsigned flags;
    uint64_t capture_id; /* zero unless it was last recorded in a capture */
    node_list latest;
};

/* Every stream, the null stream last. */
hip_stream *first_stream(void);
/* Replaces the null, legacy and per-thread handles with their streams, and refuses a stale one. */
hip_error find_stream(hip_stream **stream);
/* Orders the stream's next work after what HIP makes it wait for: the null stream and the blocking
 * streams wait for each other. */
hip_error begin_work(hip_stream *stream);
hip_error order_after(lk_stream *later, lk_stream *earlier);

HIP_API hipStreamSynchronize(hip_stream *stream);
HIP_API hipDeviceSynchronize(void);
HIP_API hipEventRecord(hip_event *event, hip_stream *stream);

#endif
