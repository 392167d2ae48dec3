/* TMA and its barriers, element by element, and the checks of a tensor copy on any target. */
#include "emu/atomics.h"
#include "emu/check/access.h"
#include "emu/scheduler.h"

#include <lanekit/convert.h>

#include <inttypes.h>

#define STOP(kind, code, site, ...)                                               \
    do {                                                                          \
        emu_place place = lki_here("call", code, site);                           \
        lki_report(lki_running_block()->launch, kind, &place, NULL, __VA_ARGS__); \
        lki_abandon();                                                            \
    } while (0)

void lk_emu_check_box(const lk_tensor_map *map, const char *tile, int64_t size, lk_type type,
                      const char *site)
{
    if (lk_emu_running.lane->thread % 32 != 0)
        return;
    if (map->lki_encoded[0] != lk_tensor_map_hash(map))
        STOP("bad tensor copy", NULL, site,
             "the map was not passed to lk_tensor_map_encode, or has changed since");
    int64_t needed = lk_align_up(map->lki_box_bytes, map->swizzle ? 128 : 1),
            held = size * (int64_t)lk_type_bytes(type);
    size_t alignment = map->swizzle ? 8 * (size_t)map->swizzle : 128;
    if (type != map->type || needed > held || !lk_is_aligned(tile, alignment))
        STOP("bad tensor copy", NULL, site,
             "the box needs %" PRId64 " bytes of %s, aligned to %zu; the tile has %" PRId64
             " of %s",
             needed, lk_type_name(map->type), alignment, held, lk_type_name(type));
}

void lk_emu_check_wait(int started, int expected, const char *site)
{
    if (started != expected)
        STOP(started < expected ? "wait that can never end" : "wait for too many loads", NULL, site,
             "the barrier counts %d loads, and %d were started", expected, started);
}

/* A phase ends when every arrival has come, and every byte that they announced. */
typedef struct __attribute__((may_alias)) mbarrier {
    int32_t bytes_due;
    uint16_t arrivals_due;
    uint16_t arrivals : 15, phase : 1;
} mbarrier;

static void settle(mbarrier *barrier)
{
    if (barrier->arrivals_due == 0 && barrier->bytes_due == 0) {
        barrier->phase ^= 1;
        barrier->arrivals_due = barrier->arrivals;
        lki_running_block()->progressed = true;
    }
}

void lk_emu_mbarrier_init(uint64_t *word, int arrivals)
{
    *(mbarrier *)word =
        (mbarrier){.arrivals_due = (uint16_t)arrivals, .arrivals = (uint16_t)arrivals & 0x7FFF};
}

void lk_emu_mbarrier_arrive(uint64_t *word, uint32_t bytes)
{
    mbarrier *barrier = (mbarrier *)word;
    barrier->bytes_due += (int32_t)bytes;
    barrier->arrivals_due--;
    settle(barrier);
}

bool lk_emu_mbarrier_try_wait(uint64_t *word, int phase)
{
    bool done = ((mbarrier *)word)->phase != phase;
    if (!done)
        lki_poll((uintptr_t)word, CALLER);
    return done;
}

typedef struct walk {
    const lk_tensor_map *map;
    int rank;
    const int *corner;
    uint64_t columns; /* that count as inside the tensor */
    char *next;       /* in the tile, before the swizzle */
    uint32_t steps[LK_MAX_MAP_RANK];
    bool done;
} walk;

/* Gives the next element's place in the tile, and in the tensor or NULL. */
static bool next_element(walk *at, char **shared, char **global)
{
    if (at->done)
        return false;
    const lk_tensor_map *map = at->map;
    size_t element = lk_type_bytes(map->type);
    uintptr_t address = (uintptr_t)at->next,
              lines = map->swizzle ? (uintptr_t)map->swizzle / 16 : 1;
    *shared = (char *)(address ^ (address / 128 % lines) * 16);
    *global = map->base;
    for (int i = 0; i < at->rank && *global; i++) {
        uint64_t index = (uint64_t)((int64_t)at->corner[i] + at->steps[i]);
        bool inside = index < (i == 0 ? at->columns : map->dims[i]);
        *global = inside ? *global + index * (i == 0 ? element : map->strides[i - 1]) : NULL;
    }
    at->next += element;
    int axis = 0;
    while (axis < at->rank &&
           (at->steps[axis] += axis == 0 ? 1 : map->element_strides[axis]) >= map->box[axis])
        at->steps[axis++] = 0;
    at->done = axis == at->rank;
    return true;
}

static void check_corner(const lk_tensor_map *map, int rank, const int *corner, bool stores,
                         const void *code)
{
    bool legal = (int64_t)corner[0] * (int64_t)lk_type_bytes(map->type) % 16 == 0;
    for (int i = 0; stores && i < rank; i++)
        legal &= corner[i] >= 0;
    if (!legal)
        STOP("illegal instruction", code, NULL,
             "TMA takes no corner that is misaligned, or negative for a store");
}

void lk_emu_tensor_load(char *tile, const lk_tensor_map *map, int rank, const int *corner,
                        uint64_t *word)
{
    static const uint16_t nan[4] = {0x7FF7, 0x7FF7, 0x7FF7, 0x7FF7}, zero[4];
    check_corner(map, rank, corner, false, CALLER);
    size_t element = lk_type_bytes(map->type);
    walk at = {.map = map, .rank = rank, .corner = corner, .columns = map->dims[0], .next = tile};
    for (char *shared, *global; next_element(&at, &shared, &global);) {
        if (lki_running_block()->check && global)
            lki_check_range(global, element, ACCESS_READ, CALLER);
        if (lki_running_block()->check)
            lki_start_async_write(shared, (int)element, word, CALLER);
        memcpy(shared, global ? (const void *)global : map->nan_fill ? nan : zero, element);
    }
    ((mbarrier *)word)->bytes_due -= (int32_t)(at.next - tile);
    settle((mbarrier *)word);
}

void lk_emu_tensor_store(const lk_tensor_map *map, int rank, const int *corner, char *tile,
                         bool adds)
{
    check_corner(map, rank, corner, true, CALLER);
    int element = (int)lk_type_bytes(map->type);
    bool checks = lki_running_block()->check != NULL;
    /* A store writes whole chunks of 16 bytes, even past the end of a row. */
    uint64_t columns = (uint64_t)lk_align_up((int64_t)map->dims[0], 16 / element);
    walk at = {.map = map, .rank = rank, .corner = corner, .columns = columns, .next = tile};
    for (char *shared, *global; next_element(&at, &shared, &global);) {
        if (global && checks)
            lki_check_range(shared, (size_t)element, ACCESS_READ, CALLER);
        if (global && adds) {
            lki_run_atomic(&(lki_atomic){global, lki_get_bits(shared, element), 0, LKI_ATOMIC_ADD,
                                         map->type, element, LK_SPACE_GLOBAL, LK_SCOPE_DEVICE},
                           CALLER);
        } else if (global) {
            if (checks)
                lki_check_range(global, (size_t)element, ACCESS_WRITE, CALLER);
            memcpy(global, shared, (size_t)element);
        }
    }
}
