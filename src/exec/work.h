/* A piece of work for a stream: it runs at once, or becomes a node of a graph. */
#ifndef EXEC_WORK_H
#define EXEC_WORK_H

#include "exec/call.h"

/* A copy or, with no source, a fill, of slices of rows. */
typedef struct transfer_work {
    const char *name;
    char *to;
    const char *from;
    hip_extent extent; /* its width is in bytes */
    size_t to_pitches[2], from_pitches[2];
    uint32_t pattern;
    size_t pattern_bytes;
} transfer_work;

typedef struct launch_work {
    hip_function *function;
    dim3 grid, block;
    uint32_t shared_bytes;
} launch_work;

typedef struct host_work {
    void (*function)(void *data);
    void (*callback)(hip_stream *stream, hip_error error, void *data); /* the older form */
    hip_stream *stream;
    void *data;
} host_work;

typedef struct work {
    enum { NO_WORK, TRANSFER, LAUNCH, HOST_CALL } kind;
    union {
        transfer_work transfer;
        launch_work launch;
        host_work host;
    };
    char *arguments; /* of a launch, with the hidden ones; the work owns them */
    size_t argument_bytes;
} work;

/* transfers.c. These check their arguments and fill in the work. */
hip_error plan_copy(work *job, void *to, const void *from, size_t bytes, int kind);
hip_error plan_copy_3d(work *job, const hip_copy_3d *copy);
hip_error plan_fill(work *job, const hip_fill_node *fill);
hip_error run_transfer(lk_stream *queue, const transfer_work *transfer);

/* launch.c */
hip_error plan_launch(work *job, launch_work launch, void **parameters, void **extra);
hip_error run_launch(lk_stream *queue, const work *job);

/* work.c */
hip_error run_work(lk_stream *queue, const work *job);
/* Takes over the work's arguments. */
hip_error submit(hip_stream *stream, work *job);

#endif
