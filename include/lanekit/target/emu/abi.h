/* What a kernel compiled for the emulator shares with the emulator in the host library. */
#ifndef LANEKIT_TARGET_EMU_ABI_H
#define LANEKIT_TARGET_EMU_ABI_H

#include <lanekit/target/terms.h>

LKI_BEGIN_C

/* What a lane waits for. From LKI_WAIT_WAVE_BARRIER on, it is an instruction of its wave. */
typedef enum lki_wait {
    LKI_WAIT_EXIT = 0,
    LKI_WAIT_YIELD = 1,
    LKI_WAIT_BARRIER = 2,
    LKI_WAIT_WAVE_BARRIER = 3,
    LKI_WAIT_BALLOT = 4,
    LKI_WAIT_READ_FIRST_LANE = 5,
    LKI_WAIT_READ_LANE = 6,
    LKI_WAIT_BPERMUTE = 7,
    LKI_WAIT_DPP = 8,
    LKI_WAIT_PERMLANEX16 = 9,
    LKI_WAIT_SHFL = 10,
    LKI_WAIT_MATRIX = 11,
    LKI_WAIT_TRANSPOSE = 12,
} lki_wait;

/* The immediate operands of LKI_WAIT_BARRIER. Zero is lk_barrier, and a cluster's takes 1 and 2. */
enum { LKI_SHARED_BARRIER = 3, LKI_COUNTED_BARRIER = 4 };

/* An operation is an lki_wait with its instruction's immediate operand above it. */
#define LKI_OPERATION(wait, immediate) ((uint32_t)(wait) | (uint32_t)(immediate) << 8)

/* One cache line, since a wave's lanes are walked at every wait. */
typedef struct __attribute__((aligned(64))) lki_lane {
    void *stack, *frame, *resume;
    struct lki_lane *next;
    const char *site;
    uint64_t members; /* the lanes of the wave that take part in the operation */
    uint64_t value;   /* the operands going in, and the result coming out */
    uint32_t operation;
    int32_t thread;
} lki_lane;

enum {
    LKI_MAX_SHARED_ARRAYS = 256,
    LKI_LANES_AHEAD = 4, /* a lane prefetches the stack of the one this far on */
};

typedef struct lki_block {
    int id[3], grid[3];
    int threads;
    bool on_fibers; /* false while the lanes run as plain calls, until one waits */
    const void *arguments;
    char *launch_shared;
    void *shared[LKI_MAX_SHARED_ARRAYS]; /* by the __COUNTER__ of each declaration */
} lki_block;

typedef struct lki_running {
    lki_lane *lane;
    lki_block *block;
} lki_running;

LK_API extern __thread lki_running lk_emu_running __attribute__((tls_model("initial-exec")));

LK_API void *lk_emu_place_shared(int slot, size_t bytes, size_t alignment, const char *name,
                                 const char *site);
LK_API uint64_t lk_emu_atomic(const lki_atomic *atomic);
LK_API void lk_emu_fence(lk_scope scope);
LK_API void lk_emu_fence_acquire(lk_scope scope);
LK_API void lk_emu_fence_release(lk_scope scope);
LK_API __attribute__((noreturn, cold)) void lk_emu_bad_index(const char *site, int64_t index,
                                                             int64_t size);

LK_API int lk_emu_cluster_rank(void);
LK_API void lk_emu_cluster_barrier(const char *site);
LK_API char *lk_emu_map_to_rank(char *address, int rank, const char *site);

struct lk_tensor_map;
LK_API void lk_emu_check_box(const struct lk_tensor_map *map, const char *tile, int64_t size,
                             lk_type type, const char *site);
LK_API void lk_emu_check_wait(int started, int expected, const char *site);
LK_API void lk_emu_mbarrier_init(uint64_t *word, int arrivals);
LK_API void lk_emu_mbarrier_arrive(uint64_t *word, uint32_t bytes);
LK_API bool lk_emu_mbarrier_try_wait(uint64_t *word, int phase);
LK_API void lk_emu_tensor_load(char *tile, const struct lk_tensor_map *map, int rank,
                               const int *corner, uint64_t *word);
LK_API void lk_emu_tensor_store(const struct lk_tensor_map *map, int rank, const int *corner,
                                char *tile, bool adds);

/* Only the checked build of a kernel calls these. */
LK_API void lk_emu_read(void *to, const void *from, int bytes, int alignment);
LK_API void lk_emu_write(void *to, const void *from, int bytes, int alignment);
LK_API void lk_emu_write_async(void *to, const void *from, int bytes, const void *barrier);
LK_API void lk_emu_wait_async(const void *barrier);
LK_API void lk_emu_wait_async_until(int pending);
LK_API void lk_emu_note_missing_lane(int source);
LK_API void lk_emu_check_binding(lk_space space, const void *base, int64_t size, int element);
LK_API void lk_emu_check_access(lk_space space, const void *base, int64_t size, int element,
                                int64_t at, int width);
LK_API void lk_emu_check_promise(lk_space space, const void *base, int64_t size, int element,
                                 int64_t at, int64_t scalar_at, int width);

LKI_END_C

#endif
