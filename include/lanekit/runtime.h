/* Devices, memory, streams and launches.
 *
 * Every call is thread-safe, but for closing or destroying what another thread still uses. None
 * aborts: a failure is a status, and lk_last_error() names its cause. */
#ifndef LANEKIT_RUNTIME_H
#define LANEKIT_RUNTIME_H

#include <lanekit/alignment.h>
#include <lanekit/status.h>

LKI_BEGIN_C

typedef struct lk_device lk_device;
typedef struct lk_stream lk_stream;
typedef struct lk_event lk_event;
typedef struct lk_kernel lk_kernel;

/* The library owns each of these, and may add members at the end. */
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

/* GPUs come first, then the emu: and the sim: devices. Past the last, lk_device_at gives NULL. */
LK_API int lk_device_count(void);
LK_API const lk_device_info *lk_device_at(int index);

/* NULL opens the default: $LANEKIT_DEVICE, else the first GPU, else emu:gfx942. */
LK_API lk_status lk_device_open(const char *name, lk_device **device);
/* Also frees the memory that is left. Destroy the device's streams and events first. */
LK_API void lk_device_close(lk_device *device);
LK_API const lk_device_info *lk_device_describe(const lk_device *device);

/* Zero bytes give NULL, which lk_free accepts. */
LK_API lk_status lk_malloc(lk_device *device, size_t bytes, lk_alignment alignment, void **pointer);
LK_API lk_status lk_free(lk_device *device, void *pointer);

/* The device owns its default stream. */
LK_API lk_stream *lk_default_stream(lk_device *device);
LK_API lk_status lk_stream_create(lk_device *device, lk_stream **stream);
/* Uses an application's hipStream_t or CUstream, which lk_stream_destroy leaves alive. */
LK_API lk_status lk_stream_wrap(lk_device *device, void *native, lk_stream **stream);
LK_API void lk_stream_destroy(lk_stream *stream);
LK_API lk_device *lk_stream_device(const lk_stream *stream);
LK_API lk_status lk_stream_synchronize(lk_stream *stream);
LK_API lk_status lk_stream_wait(lk_stream *stream, lk_event *event);

/* All four are ordered on the stream. The two that touch host memory return once they are done. */
LK_API lk_status lk_upload(lk_stream *stream, void *to, const void *from_host, size_t bytes);
LK_API lk_status lk_download(lk_stream *stream, void *to_host, const void *from, size_t bytes);
LK_API lk_status lk_memcpy(lk_stream *stream, void *to, const void *from, size_t bytes);
LK_API lk_status lk_memset(lk_stream *stream, void *to, uint8_t byte, size_t bytes);

LK_API lk_status lk_event_create(lk_device *device, lk_event **event);
LK_API void lk_event_destroy(lk_event *event);
LK_API lk_status lk_event_record(lk_event *event, lk_stream *stream);
LK_API lk_status lk_event_synchronize(lk_event *event);
/* Waits for both. */
LK_API lk_status lk_event_seconds(lk_event *start, lk_event *stop, double *seconds);

/* Makes the kernel that LK_KERNEL(name, ...) defined known to host code, as `name`. */
#define LK_DECLARE_KERNEL(name) LKI_EXTERN const lk_kernel name __asm__("lk_kernel_" #name)

/* In blocks. x times the block's threads is below 2^32; y and z are at most LK_MAX_GRID_YZ. */
typedef struct lk_grid {
    int64_t x, y, z;
} lk_grid;

#define LK_MAX_GRID_YZ 65535

LK_HOST_DEVICE lk_grid lk_grid_3d(int64_t x, int64_t y, int64_t z)
{
    lk_grid grid = {x, y, z};
    return grid;
}

LK_HOST_DEVICE lk_grid lk_grid_1d(int64_t x)
{
    return lk_grid_3d(x, 1, 1);
}

/* At least this many blocks, for lk_flat_block_id, where x alone might not hold them. */
LK_HOST_DEVICE lk_grid lk_grid_flat(int64_t blocks)
{
    return blocks <= LKI_FLAT_GRID_WIDTH
               ? lk_grid_1d(blocks)
               : lk_grid_3d(LKI_FLAT_GRID_WIDTH, (blocks - 1) / LKI_FLAT_GRID_WIDTH + 1, 1);
}

/* Copies the arguments, so they need not outlive the call. */
LK_API lk_status lk_launch(lk_stream *stream, const lk_kernel *kernel, lk_grid grid,
                           const void *arguments, size_t argument_bytes);
/* The same, with this much LDS for lk_launch_arena. */
LK_API lk_status lk_launch_shared(lk_stream *stream, const lk_kernel *kernel, lk_grid grid,
                                  size_t shared_bytes, const void *arguments,
                                  size_t argument_bytes);

LK_API const char *lk_kernel_name(const lk_kernel *kernel);
/* The block size and the LK_LAUNCH_SHARED bytes on a device. Either pointer may be NULL. */
LK_API lk_status lk_kernel_sizes(const lk_kernel *kernel, const lk_device *device, int *threads,
                                 size_t *shared_bytes);

LKI_END_C

#endif
