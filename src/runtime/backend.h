/* What the runtime asks of HIP, CUDA, the emulator and the simulator. It has checked the arguments.
 */
#ifndef RUNTIME_BACKEND_H
#define RUNTIME_BACKEND_H

#include "runtime/allocations.h"
#include "runtime/handle.h"

#include <lanekit/runtime.h>
#include <lanekit/tensor_map.h>

#include <pthread.h>

typedef struct lki_backend lki_backend;

typedef struct lki_listing {
    lk_device_info info;
    const lki_backend *backend;
    const lki_arch *arch; /* NULL if unsupported */
    int ordinal;
    char name[32], arch_name[64], description[256];
} lki_listing;

struct lk_stream {
    lk_device *device;
    void *native;
    bool owned;
};

struct lk_event {
    lk_device *device;
    void *native;
    _Atomic bool recorded;
};

enum { LKI_QUARANTINE = 1024 };

struct lk_device {
    const lki_listing *listing;
    const lki_backend *backend;
    void *state;  /* the back end's */
    void *tuning; /* one allocation, guarded by src/ops/gemm/tuning.c */
    lk_stream default_stream;
    _Atomic int modelled_units;  /* of the GPU that a sim: device is modelling, or zero */
    pthread_mutex_t memory_lock; /* guards the rest */
    lki_allocations allocations;
    uint64_t allocated, quarantined;
    lki_allocation *quarantine[LKI_QUARANTINE];
};

typedef enum lki_transfer { LKI_UPLOAD, LKI_DOWNLOAD, LKI_ON_DEVICE } lki_transfer;

typedef struct lki_launch {
    const lk_kernel *kernel;
    lki_found_build build;
    lk_grid grid;
    int threads;
    uint32_t shared_bytes;
    const void *arguments;
    size_t argument_bytes;
} lki_launch;

/* What a back end runs of a kernel. */
typedef enum lki_image { LKI_CODE_OBJECT, LKI_HOST_IMAGE } lki_image;

struct lki_backend {
    const char *prefix; /* of its devices' names */
    lki_image image;
    /* If it runs on the CPU, it has a device for each architecture that `models` accepts, named
     * after that. Otherwise it has as many as `count` gives, by number. */
    bool runs_on_cpu;
    bool can_check, can_profile, can_model;

    bool (*models)(const lki_arch *arch);
    /* Counts the devices, or says why there are none. */
    lk_status (*count)(int *count);
    /* Fills in description, compute_units and memory_bytes, and for a GPU arch_name. */
    lk_status (*describe)(lki_listing *listing);
    lk_status (*open)(lk_device *device);
    void (*close)(lk_device *device);

    /* Sets span and span_bytes, with room for `bytes` at the alignment, and sets address. */
    lk_status (*allocate)(lk_device *device, lki_allocation *allocation, size_t alignment);
    /* If it fails with the memory freed nonetheless, it sets span to NULL. */
    lk_status (*release)(lk_device *device, lki_allocation *allocation);
    /* Optional. True if it has freed the memory but holds on to its addresses. */
    bool (*quarantine)(lk_device *device, lki_allocation *allocation);
    /* Optional. On a GPU, freeing waits for every stream; this is how a model of one learns that.
     */
    lk_status (*after_free)(lk_device *device);
    lk_status (*copy)(lk_stream *stream, lki_transfer kind, void *to, const void *from,
                      size_t bytes);
    lk_status (*fill)(lk_stream *stream, void *to, uint8_t byte, size_t bytes);

    lk_status (*stream_create)(lk_stream *stream);
    void (*stream_destroy)(lk_stream *stream);
    lk_status (*stream_synchronize)(lk_stream *stream);
    lk_status (*stream_wait)(lk_stream *stream, lk_event *event);
    lk_status (*event_create)(lk_event *event);
    void (*event_destroy)(lk_event *event);
    lk_status (*event_record)(lk_event *event, lk_stream *stream);
    lk_status (*event_synchronize)(lk_event *event);
    lk_status (*event_seconds)(lk_event *start, lk_event *stop, double *seconds);

    lk_status (*launch)(lk_stream *stream, const lki_launch *launch);
    /* With LKI_CODE_OBJECT: waits for the device, and drops all that it loaded from that code. */
    void (*unload)(lk_device *device, const unsigned char *code);
    /* Optional: fills in lki_encoded for a tensor unit. */
    lk_status (*encode_tensor_map)(lk_device *device, lk_tensor_map *map);
};

enum { LKI_BACKEND_COUNT = 4 };
/* In the order in which their devices are listed, and a default is chosen. */
extern const lki_backend *const lki_backends[LKI_BACKEND_COUNT];

lk_status lki_free_without_waiting(lk_device *device, void *pointer);
void lki_release_all_memory(lk_device *device);

static inline char *lki_align_pointer(char *pointer, size_t alignment)
{
    return pointer + (-(uintptr_t)pointer & (alignment - 1));
}

#endif
