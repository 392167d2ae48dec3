/* The emulator's state: a device, a launch on it, and a block of that launch. The simulator extends
 * each of the three, and leaves the members for fibers unused. */
#ifndef EMU_EMU_H
#define EMU_EMU_H

#include "emu/host/timelines.h"
#include "emu/map.h"
#include "runtime/backend.h"
#include "runtime/error.h"

#include <lanekit/emulator.h>
#include <lanekit/target/emu/abi.h>

#include <limits.h>
#include <stdatomic.h>

#define LKI_EACH_LANE(lane, mask)                                              \
    for (uint64_t lane##_left = (mask), lane;                                  \
         lane##_left && (lane = (uint64_t)__builtin_ctzll(lane##_left), true); \
         lane##_left &= lane##_left - 1)

enum {
    EMU_MAX_WAVES = LK_MAX_BLOCK_THREADS / 32,
    EMU_STACK_BYTES = 256 << 10,
    /* Room for the largest LDS, with a gap around each array. A gap keeps an address's bank. */
    EMU_SHARED_GAP = 1024,
    EMU_SHARED_SPAN = 1 << 20,
    /* Each lane's stack takes two of the 65,530 mappings that Linux allows a process. */
    EMU_MAX_RESIDENT_LANES = 16384,
    EMU_POLL_HISTORY = 4,
    EMU_MAX_CLUSTER = 8,
};

typedef struct emu_settings {
    bool check, profile;
    uint64_t seed;
    int threads;
} emu_settings;

/* A host thread's stack, innermost first: an address within each call, then NULL. */
typedef struct host_frames {
    const char *code[16];
} host_frames;

typedef struct emu_device {
    pthread_mutex_t lock; /* guards the next two */
    emu_settings settings;
    size_t shadow_bytes;

    void (*on_finding)(void);         /* optional; called for each report that is printed */
    const host_frames *replayed_call; /* optional; where the graph's node that now runs was added */
    _Atomic uintptr_t streams_created;
    timelines order; /* The device's memory_lock guards this and the call sites. */
    lki_map call_sites;
    struct {
        _Atomic bool is_pending;
        lki_allocation allocation;
        ptrdiff_t offset;
        host_frames frames;
    } host_access;

    pthread_mutex_t report_lock; /* guards the rest */
    lki_map locations;           /* code address -> "file:line" */
    lki_map reported;
    lk_profile_line **profile;
    size_t profile_count, profile_capacity;
} emu_device;

/* The file that holds a kernel's code, and where it was loaded. */
typedef struct code_image {
    char path[PATH_MAX];
    uintptr_t bias;
} code_image;

struct emu_launch;

/* How the threads of a block get to their next operation: as fibers, or by their machine code. */
typedef struct emu_engine {
    bool runs_in_step; /* the lanes of a wave do, so that only waves can race */
    /* NULL if there is no memory. One block serves many of the grid's, in turn. */
    struct emu_block *(*acquire)(struct emu_launch *launch);
    void (*release)(struct emu_block *block);
    void (*start)(struct emu_block *block);
    /* Runs until the block has finished, was abandoned, or should give way to others. */
    void (*run)(struct emu_block *block);
    /* From within `run`, makes it return. */
    void (*leave)(struct emu_block *block);
    void (*report_deadlock)(struct emu_block *block);
    bool (*find_image)(const struct emu_launch *launch, code_image *found);
    /* Describes code that has no source line. */
    void (*name_code)(const struct emu_launch *launch, const code_image *image, const void *code,
                      char *text, size_t capacity);
} emu_engine;

typedef struct emu_launch {
    const emu_engine *engine;
    lk_device *device;
    const lki_launch *request;
    lki_lane_runner *run_lanes; /* on the emulator */
    const lki_arch *arch;
    emu_settings settings;
    struct checker *checker; /* NULL in an unchecked launch */
    int cluster_blocks;      /* 1 for a kernel without clusters */
    uint64_t clusters, batch;
    _Atomic int spare_room; /* for how many more clusters, beside each worker's first */
    _Atomic uint64_t next_cluster;
    _Atomic bool stopped;

    pthread_mutex_t lock; /* guards the rest */
    int working, confirmed_stalled;
    uint64_t stall_epoch;
    lk_status status;
    char message[LKI_MESSAGE_BYTES];
} emu_launch;

/* Masks of lanes. A live lane that is in none of the others waits for a wave operation. */
typedef struct emu_wave {
    lki_lane *lanes;
    uint64_t all, live, ready, at_barrier;
    uint64_t
        polling; /* those that have given way in the middle of an atomic that found nothing new */
    uint64_t linked; /* the lanes that `next` chains together at present */
    bool in_step;    /* all its lanes are known to be at one barrier */
} emu_wave;

/* What a lane has found in memory lately, and the last integer atomic that it made. */
typedef struct emu_polls {
    uint64_t history[EMU_POLL_HISTORY];
    const void *address, *code;
    uint32_t changes; /* that it has made there */
    bool has_read;
} emu_polls;

typedef struct emu_shared_array {
    const char *name, *site; /* both NULL for the LDS that the launch sized */
    uint32_t offset, bytes;
    bool is_all; /* machine code does not say where one array ends and the next begins */
} emu_shared_array;

/* A block and the memory of its lanes. One serves many blocks of a launch, in turn. */
typedef struct emu_block {
    lki_block visible; /* first, so that the kernel's pointer to it is ours */
    emu_launch *launch;
    struct emu_block *next;
    uint64_t number; /* x + y * width + z * width * height */
    int capacity, wave_count;
    bool abandoned, progressed, finished, at_cluster_barrier;
    struct emu_block *peers[EMU_MAX_CLUSTER]; /* by rank, itself among them */
    uint64_t cluster_barriers;
    uint64_t stale_polls;
    lki_lane scheduler;
    lki_lane *lanes;
    emu_wave waves[EMU_MAX_WAVES];
    uint8_t wave_order[EMU_MAX_WAVES];
    emu_polls *polls; /* by thread */
    bool has_polled;
    struct {
        const void *code;
        int thread;
    } last_poll, held_back;

    char *mapping; /* LDS, then the arguments, then the stacks */
    size_t mapping_bytes;
    size_t private_bytes; /* from the arguments on */
    emu_shared_array arrays[LKI_MAX_SHARED_ARRAYS + 1];
    int array_count;
    uint32_t shared_end, shared_used;

    struct {
        int signal, thread;
        void *address, *code;
    } fault;
    struct block_check *check;
} emu_block;

static inline emu_block *lki_running_block(void)
{
    return (emu_block *)lk_emu_running.block;
}

static inline emu_device *lki_emu_device(const lk_device *device)
{
    return device->state;
}

static inline bool lki_is_checking(const lk_device *device)
{
    emu_device *state = lki_emu_device(device);
    pthread_mutex_lock(&state->lock);
    bool checking = state->settings.check || state->settings.profile;
    pthread_mutex_unlock(&state->lock);
    return checking;
}

/* In a function that a kernel calls: an address within that call. */
#define CALLER ((const char *)__builtin_return_address(0) - 1)

#endif
