/* The checker's own state. */
#ifndef EMU_CHECK_CHECKER_H
#define EMU_CHECK_CHECKER_H

#include "emu/access_kind.h"
#include "emu/check/check.h"
#include "emu/host/calls.h"
#include "emu/report.h"

/* An access, packed into 64 bits. The clock ticks at every barrier, fence and change of block, so
 * it also tells which block made the access. Zero is no access. */
typedef uint64_t record;

enum { CLOCK_BITS = 38, THREAD_BITS = 10, KIND_BITS = 3, MAX_SITES = 1 << 13 };

static inline record record_of(uint64_t clock, int thread, unsigned kind, unsigned site)
{
    return (((uint64_t)site << KIND_BITS | kind) << THREAD_BITS | (uint64_t)thread) << CLOCK_BITS |
           clock;
}

static inline uint64_t clock_of(record access)
{
    return access & ((UINT64_C(1) << CLOCK_BITS) - 1);
}

static inline int thread_of(record access)
{
    return (int)(access >> CLOCK_BITS) & ((1 << THREAD_BITS) - 1);
}

static inline unsigned kind_of(record access)
{
    return (unsigned)(access >> (CLOCK_BITS + THREAD_BITS)) & ((1U << KIND_BITS) - 1);
}

static inline unsigned site_of(record access)
{
    return (unsigned)(access >> (CLOCK_BITS + THREAD_BITS + KIND_BITS));
}

enum { PAGE_BITS = 10, PAGE_BYTES = 1 << PAGE_BITS, COARSEST_GRAIN = 4 };
enum { WRITER, READER, OTHER_READER, PLANES };

/* Records per 2^grain bytes. The grain gets finer, and a plane appears, when an access needs it.
 * Atomics share the readers' planes, since they too can overlap each other. */
typedef struct shadow_page {
    record *planes[PLANES];
    int fineness; /* COARSEST_GRAIN - grain */
    bool has_atomics;
} shadow_page;

/* An allocation or an LDS array, with what the checker knows of its bytes. */
typedef struct region {
    const char *start;
    size_t bytes;
    const char *origin; /* what the two below count from */
    shadow_page *pages;
    uint8_t *written;
    const lki_allocation *allocation;
    const emu_shared_array *array;
} region;

typedef struct byte_range {
    const char *start;
    size_t bytes;
} byte_range;

/* A node in the graph of knowledge.h, by its number. Zero is no knowledge. */
typedef uint32_t knowledge;

/* What a thread has learnt, and can pass on, through fences and atomics. */
typedef struct thread_order {
    knowledge known;
    knowledge read[2], released[2]; /* within its block, and beyond it */
} thread_order;

/* An asynchronous copy into LDS that its thread has not waited for. */
typedef struct copy_in_flight {
    char *address;
    const void *code;
    const void *barrier; /* whose wait ends it; NULL for lk_async_wait */
    int bytes;
} copy_in_flight;

/* One thread's, oldest first. */
typedef struct copy_queue {
    copy_in_flight *entries;
    size_t count, capacity;
} copy_queue;

typedef struct block_check {
    copy_queue *copies; /* by thread; NULL until the first copy */
    size_t copy_count;  /* in all the queues */
    uint64_t start_clock, wave_clocks[EMU_MAX_WAVES];
    /* The last barrier that ordered all memory, and the last of any kind. */
    uint64_t barrier_clock, shared_barrier_clock;
    /* When it came to its last two cluster barriers, and up to when those order each peer's
     * accesses. */
    uint64_t arrival_clocks[2], peer_clocks[EMU_MAX_CLUSTER];
    emu_place last_visit; /* a peer's latest access to its LDS, after this many cluster barriers */
    uint64_t last_visit_after;
    /* The lanes whose next exchange names a lane past the end of the wave, and one such number. */
    uint64_t overreaching[EMU_MAX_WAVES];
    int missing_lanes[EMU_MAX_WAVES];
    thread_order *threads; /* NULL until the block meets a fence */
    shadow_page shared_pages[EMU_SHARED_SPAN / PAGE_BYTES];
    uint8_t shared_written[EMU_SHARED_SPAN / 8];
} block_check;

/* One binding call, and what each lane has bound there since the wave last stopped. */
typedef struct binding_log {
    const void *code;
    uint64_t lanes;
    uint64_t hashes[64];
    uint32_t counts[64];
} binding_log;

typedef struct logged_access {
    uintptr_t address;
    uint32_t turn; /* the lane's how-manieth access at this site */
    uint16_t site;
    uint8_t lane, bytes;
    bool shared, writes;
} logged_access;

typedef struct unwritten_read {
    emu_place place;
    char where[512];
} unwritten_read;

/* A place in the kernel: an address in its code, or the text that a barrier passed. */
typedef struct site_state {
    const void *code;
    const char *text;
    bool raced;
    bool is_in_flight; /* its accesses are those that a barrier did not wait for */
    unwritten_read *unwritten;
    lk_profile_line counts;
    uint32_t turn;
    uint64_t turn_owner;
} site_state;

/* An access in the code, and the region that it last fell in. */
typedef struct site_entry {
    const void *code;
    record site;
    uintptr_t origin;
    size_t first, starts; /* the offsets at which an access of its size lies inside */
    const shadow_page *pages;
    uint8_t *written;
    bool is_shared;
} site_entry;

/* What orders the running block's accesses to global memory, or to LDS, for the quick path. */
typedef struct horizon {
    uint64_t since; /* older records are none, or of an earlier block's LDS */
    uint64_t barrier_clock;
    /* The block has run without a break, and has had no wave barrier since that barrier. */
    bool only_barriers_order;
} horizon;

enum { SITE_CACHE = 256, REGION_CACHE = 4, MAX_BINDINGS = 32 };

typedef struct checker {
    emu_launch *launch;
    int wave_shift;
    uint64_t clock;
    uint64_t run_start; /* when the running block last began or resumed */
    horizon global, shared;
    struct run {
        uint64_t start, block;
    } *runs;
    size_t run_count, run_capacity;

    site_entry site_cache[SITE_CACHE];
    const emu_block *cached_block; /* whose LDS the cached regions are */
    lki_map site_numbers;
    site_state *sites;
    size_t site_count, site_capacity;

    region regions[REGION_CACHE];
    unsigned next_region;
    struct slab *slab;
    size_t shadow_bytes;
    lki_map findings;
    const void *recent_reads[2];
    unsigned repeated_reads, new_addresses;
    int64_t unwatched; /* accesses until the next look for a spin */

    binding_log bindings[MAX_BINDINGS];
    int binding_count, binding_wave;
    logged_access *log;
    size_t log_count, log_capacity;
    uint64_t passes;

    struct order *order;
    byte_range vector; /* all of the latest access to a buffer, which may take several pieces */
    /* What the access in hand will write, where the engine knows. Writing the same is no race. */
    const char *stored;
    size_t stored_bytes;
} checker;

static inline uint64_t lki_block_at_clock(const checker *self, uint64_t clock)
{
    size_t low = 0, high = self->run_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(self->runs[middle].start <= clock ? &low : &high) = middle;
    }
    return self->runs[low].block;
}

/* sites.c */
unsigned lki_site_number(checker *self, const void *key, bool is_text);
void lki_free_sites(checker *self);

/* regions.c */
void lki_forget_regions(checker *self);
extern const char lki_a_binding[]; /* a `what` that is no access */
/* The region that holds all the bytes. If there is none, NULL for memory that needs no checking;
 * anything else is reported, and stops the launch. */
const region *lki_find_region(emu_block *block, const char *address, size_t bytes, const char *what,
                              const void *code);
/* The same for an address that can only be in an allocation. */
const region *lki_find_allocation(emu_block *block, const char *address, size_t bytes,
                                  const char *what, const void *code);
const region *lki_keep_region(emu_block *block, lki_allocation *allocation);
void lki_describe_bytes(const region *where, const char *address, char *text, size_t capacity);

static inline bool lki_region_holds(const region *where, const char *address, size_t bytes)
{
    size_t offset = (uintptr_t)address - (uintptr_t)where->start;
    return offset < where->bytes && bytes <= where->bytes - offset;
}

static inline const region *lki_region_of(emu_block *block, const char *address, size_t bytes,
                                          const char *what, const void *code)
{
    const region *cached = block->launch->checker->regions;
    for (int i = 0; i < REGION_CACHE; i++)
        if (lki_region_holds(&cached[i], address, bytes))
            return &cached[i];
    return lki_find_region(block, address, bytes, what, code);
}

/* shadow.c: looks for races with earlier accesses, and records this one. */
void lki_shadow_access(emu_block *block, const region *where, const char *address, size_t bytes,
                       record access);
/* The latest plain write to the byte in this launch, or zero. */
record lki_last_writer(const region *where, const char *address);

static inline bool in_one_wave(const checker *self, record a, record b)
{
    return thread_of(a ^ b) >> self->wave_shift == 0;
}

/* planes.c */
record *lki_new_plane(emu_block *block, int fineness);
void lki_refine_page(emu_block *block, shadow_page *page, int fineness);
void lki_free_planes(checker *self);

/* footprints.c */
void lki_add_footprints(host_call *call, lki_allocation *allocation);

/* written.c */
bool lki_is_wholly_unwritten(const region *where, byte_range load);
void lki_note_unwritten_read(emu_block *block, const region *where, const char *address,
                             unsigned site);
void lki_report_unwritten_reads(checker *self);

/* early_reads.c: reports the read, and returns true, if a copy to that address is in flight. */
bool lki_report_early_read(emu_block *block, const region *where, const char *address, size_t bytes,
                           unsigned site);

/* async.c */
void lki_start_async_write(char *to, int bytes, const void *barrier, const void *code);

/* cluster.c */
bool lki_is_ordered_in_cluster(const emu_block *block, record earlier);
/* The block of the cluster, itself included, whose LDS holds the address; or NULL. */
emu_block *lki_owner_of_lds(emu_block *block, const char *address, emu_place visit);

/* order.c */
bool lki_is_ordered_by_fences(emu_block *block, record earlier, int thread);
void lki_order_atomic(emu_block *block, const lki_atomic *atomic);
/* After a barrier, each of these threads knows what any of them knew. */
void lki_share_order(emu_block *block, int first, int count);
/* Drops what the threads of a block that has ended knew. */
void lki_forget_threads(emu_block *block);
void lki_free_order(checker *self);

/* bindings.c */
void lki_check_uniform_bindings(emu_block *block);

/* profile.c */
void lki_profile_access(emu_block *block, const region *where, const char *address, size_t bytes,
                        record access);
void lki_profile_pass(checker *self);
void lki_publish_profile(checker *self);

#endif
