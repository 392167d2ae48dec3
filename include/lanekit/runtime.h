/* Devices, memory, streams and launches.
 *
 * Every call is thread-safe, except for closing or destroying what another thread still uses. No
 * call aborts: a failure returns a status, and lk_last_error() names its cause. */
#ifndef LANEKIT_RUNTIME_H
#define LANEKIT_RUNTIME_H

#include <lanekit/alignment.h>
#include <lanekit/status.h>

LKI_BEGIN_C

typedef struct lk_device lk_device;
typedef struct lk_stream lk_stream;
typedef struct lk_event lk_event;
typedef struct lk_kernel lk_kernel;

/* Describes a device. The library owns this struct, and may add members at its end. */
typedef struct lk_device_info {
    const char *name; /* "hip:0", "cuda:0", "emu:gfx942" or "sim:gfx942" */
    const char *arch; /* "gfx942" */
    const char *description;
    bool emulated;  /* it runs on the CPU, as emu: and sim: devices do */
    bool supported; /* false for a GPU whose architecture lanekit does not know */
    int wave_size;
    int compute_units;
    size_t max_shared_bytes;
    uint64_t memory_bytes;
} lk_device_info;

/* Returns the number of devices. GPUs come first, then the emu: and the sim: devices. */
LK_API int lk_device_count(void);
/* Describes the device with this index, or returns NULL past the last. */
LK_API const lk_device_info *lk_device_at(int index);

/* Opens a device by name. NULL opens the default: $LANEKIT_DEVICE, else the first supported GPU,
 * else emu:gfx942. */
LK_API lk_status lk_device_open(const char *name, lk_device **device);
/* Closes the device, and frees any memory still allocated on it. Destroy its streams and events
 * first. */
LK_API void lk_device_close(lk_device *device);
/* Describes an open device. */
LK_API const lk_device_info *lk_device_describe(const lk_device *device);

/* Allocates device memory. A request for zero bytes gives NULL. */
LK_API lk_status lk_malloc(lk_device *device, size_t bytes, lk_alignment alignment, void **pointer);
/* Frees memory from lk_malloc, and may wait for the device. It accepts NULL. */
LK_API lk_status lk_free(lk_device *device, void *pointer);

/* Returns the device's default stream, which the device owns. */
LK_API lk_stream *lk_default_stream(lk_device *device);
/* Creates a stream, which is a queue whose work runs in order. */
LK_API lk_status lk_stream_create(lk_device *device, lk_stream **stream);
/* Wraps an application's hipStream_t or CUstream, which lk_stream_destroy leaves alive. */
LK_API lk_status lk_stream_wrap(lk_device *device, void *native, lk_stream **stream);
/* Destroys a stream. It ignores NULL and the default stream. */
LK_API void lk_stream_destroy(lk_stream *stream);
/* Returns the stream's device. */
LK_API lk_device *lk_stream_device(const lk_stream *stream);
/* Waits until the stream's work is done. */
LK_API lk_status lk_stream_synchronize(lk_stream *stream);
/* Makes the stream's later work wait for the event. The host does not wait. */
LK_API lk_status lk_stream_wait(lk_stream *stream, lk_event *event);

/* These copy from and to the host. Each is ordered on the stream, and returns once it is done. */
LK_API lk_status lk_upload(lk_stream *stream, void *to, const void *from_host, size_t bytes);
LK_API lk_status lk_download(lk_stream *stream, void *to_host, const void *from, size_t bytes);
/* These queue a copy within device memory, and a fill of it with one byte. */
LK_API lk_status lk_memcpy(lk_stream *stream, void *to, const void *from, size_t bytes);
LK_API lk_status lk_memset(lk_stream *stream, void *to, uint8_t byte, size_t bytes);

/* These create and destroy an event, which marks a point in a stream. */
LK_API lk_status lk_event_create(lk_device *device, lk_event **event);
LK_API void lk_event_destroy(lk_event *event);
/* Makes the event mark the end of the work that is queued on the stream so far. */
LK_API lk_status lk_event_record(lk_event *event, lk_stream *stream);
/* Waits until the work before the event is done. */
LK_API lk_status lk_event_synchronize(lk_event *event);
/* Waits for both events, and gets the time between them. */
LK_API lk_status lk_event_seconds(lk_event *start, lk_event *stop, double *seconds);

/* Declares `name` in host code, as the kernel that LK_KERNEL(name, ...) defined. */
#define LK_DECLARE_KERNEL(name) LKI_EXTERN const lk_kernel name __asm__("lk_kernel_" #name)

/* Holds a grid's size in blocks. x times the block's threads must be below 2^32, and y and z at
 * most LK_MAX_GRID_YZ. */
typedef struct lk_grid {
    int64_t x, y, z;
} lk_grid;

#define LK_MAX_GRID_YZ 65535

/* Returns a grid of x by y by z blocks. */
LK_HOST_DEVICE lk_grid lk_grid_3d(int64_t x, int64_t y, int64_t z)
{
    lk_grid grid = {x, y, z};
    return grid;
}

/* Returns a grid of x blocks along the x axis. */
LK_HOST_DEVICE lk_grid lk_grid_1d(int64_t x)
{
    return lk_grid_3d(x, 1, 1);
}

/* Returns a grid of at least this many blocks, for counts that x alone might not hold. The kernel
 * finds its block with lk_flat_block_id. */
LK_HOST_DEVICE lk_grid lk_grid_flat(int64_t blocks)
{
    return blocks <= LKI_FLAT_GRID_WIDTH
               ? lk_grid_1d(blocks)
               : lk_grid_3d(LKI_FLAT_GRID_WIDTH, (blocks - 1) / LKI_FLAT_GRID_WIDTH + 1, 1);
}

/* Queues a kernel on the stream. It copies the arguments, so they need not outlive the call. */
LK_API lk_status lk_launch(lk_stream *stream, const lk_kernel *kernel, lk_grid grid,
                           const void *arguments, size_t argument_bytes);
/* Queues a kernel as lk_launch does, with `shared_bytes` of LDS for lk_launch_arena. */
LK_API lk_status lk_launch_shared(lk_stream *stream, const lk_kernel *kernel, lk_grid grid,
                                  size_t shared_bytes, const void *arguments,
                                  size_t argument_bytes);

/* Returns the kernel's name. */
LK_API const char *lk_kernel_name(const lk_kernel *kernel);
/* Gets the kernel's block size and its LK_LAUNCH_SHARED bytes on a device. `threads` or
 * `shared_bytes` may be NULL. */
LK_API lk_status lk_kernel_sizes(const lk_kernel *kernel, const lk_device *device, int *threads,
                                 size_t *shared_bytes);

LKI_END_C

#endif
