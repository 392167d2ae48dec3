#include "sim/alu/arithmetic.h"
#include "sim/alu/step.h"
#include "sim/check/check.h"
#include "sim/memory/access.h"

#include <inttypes.h>

static bool holds(span memory, uintptr_t address, size_t bytes)
{
    return address - memory.start < memory.bytes &&
           bytes <= memory.bytes - (address - memory.start);
}

/* Without checking, the margins of an allocation are accessible, as the rest of a page would be. */
static span allocation_around(sim_wave *wave, const char *address, size_t bytes, bool writes)
{
    if (wave->check)
        return lki_checked_allocation(wave, address, bytes, writes);
    lk_device *device = wave->block->common.launch->device;
    span found = {0};
    pthread_mutex_lock(&device->memory_lock);
    const lki_allocation *allocation = lki_allocation_at(&device->allocations, address);
    if (allocation)
        found = (span){(uintptr_t)allocation->span, allocation->span_bytes};
    pthread_mutex_unlock(&device->memory_lock);
    return found;
}

static bool is_known(const sim_block *block, uintptr_t address, size_t bytes, bool writes)
{
    for (int i = 0; i < KNOWN_SPANS; i++)
        if (holds(block->spans[i], address, bytes))
            return true;
    const sim_launch *launch = block->launch;
    const code_object *object = launch->program->object;
    span image = {(uintptr_t)object->image, object->image_bytes};
    if (holds(image, address, bytes))
        return !writes || address - image.start >= object->first_writable;
    span constants = {(uintptr_t)launch->constants, launch->constant_bytes};
    return holds(launch->host.mailbox, address, bytes) ||
           (!writes && holds(constants, address, bytes));
}

void lki_require_global(sim_wave *wave, const char *address, size_t bytes, bool writes)
{
    sim_block *block = wave->block;
    if (is_known(block, (uintptr_t)address, bytes, writes))
        return;
    if (is_known(block, (uintptr_t)address, bytes, false))
        lki_sim_stop(wave, "memory fault", "address %p is read-only", (const void *)address);
    span found = allocation_around(wave, address, bytes, writes);
    if (!holds(found, (uintptr_t)address, bytes))
        lki_sim_stop(wave, "memory fault",
                     "address %p is not accessible; LANEKIT_CHECK=1 tells more",
                     (const void *)address);
    block->spans[block->next_span++ % KNOWN_SPANS] = found;
}

static bool writes_memory(const instruction *self)
{
    return self->memory.action == STORE || self->memory.action == ATOMIC;
}

static void require_global_lanes(sim_wave *wave, const lane_places *places)
{
    bool writes = writes_memory(wave->current);
    uintptr_t least = UINTPTR_MAX, most = 0;
    LKI_EACH_LANE (lane, global_lanes(places)) {
        uintptr_t address = (uintptr_t)places->at[lane];
        least = address < least ? address : least;
        most = address > most ? address : most;
    }
    if (least > most ||
        (most - least < SIZE_MAX / 2 &&
         is_known(wave->block, least, most - least + (size_t)places->bytes, writes)))
        return;
    LKI_EACH_LANE (lane, global_lanes(places)) {
        wave->block->lane.thread = thread_of_lane(wave, lane);
        lki_require_global(wave, places->at[lane], bytes_of_lane(places, lane), writes);
    }
}

/* Outside the block's LDS, the hardware reads zero and drops a write. */
static inline void place_in_lds(sim_wave *wave, lane_places *places, uint64_t lane, uint32_t offset)
{
    uint32_t size = wave->block->launch->shared_bytes;
    if (LKI_LIKELY((uint64_t)offset + (uint32_t)places->bytes <= size)) {
        places->at[lane] = wave->block->lds + offset;
        return;
    }
    places->lanes &= ~(UINT64_C(1) << lane);
    wave->block->lane.thread = thread_of_lane(wave, lane);
    if (wave->check)
        lki_sim_report(wave, "access outside an LDS array", NULL,
                       "%d bytes at byte %" PRId32 " of the block's LDS (%u bytes)", places->bytes,
                       (int32_t)offset, size);
}

static void place_in_scratch(sim_wave *wave, lane_places *places, uint64_t lane, uint32_t offset)
{
    uint32_t size = wave->block->launch->private_bytes;
    if ((uint64_t)offset + (uint32_t)places->bytes > size) {
        wave->block->lane.thread = thread_of_lane(wave, lane);
        lki_sim_stop(wave, "stack overflow",
                     "%d bytes at byte %" PRId32 " of a lane's scratch (%u bytes)", places->bytes,
                     (int32_t)offset, size);
    }
    places->in_scratch |= UINT64_C(1) << lane;
    places->at[lane] = wave->scratch + lane * size + offset;
}

static const uint32_t *lane_offsets(const sim_wave *wave, const instruction *self, int which)
{
    static const row zeros;
    operand address = self->from[LANE_ADDRESS];
    return address.kind == VECTOR && which < address.count ? wave->value.v[address.number + which]
                                                           : zeros;
}

/* The least and the greatest of the active lanes' offsets. */
typedef struct extent {
    uint32_t least, most;
} extent;

STEP_PART extent add_offsets(lane_places *places, uint64_t base, const uint32_t *offsets,
                             uint32_t more, int lanes)
{
    row active;
    extent found = {UINT32_MAX, 0};
    expand_mask(active, places->lanes, lanes);
    for (int first = 0; first < lanes; first += 32) {
        LKI_INDEPENDENT_ITERATIONS
        for (int i = 0; i < 32; i++) {
            uint32_t offset = offsets[first + i] + more;
            found.least = least_unsigned(found.least, offset | ~active[first + i]);
            found.most = most_unsigned(found.most, offset & active[first + i]);
            places->at[first + i] = (char *)(uintptr_t)(base + offset);
        }
    }
    return found;
}

LKI_WIDE static extent add_offsets_widely(lane_places *places, uint64_t base,
                                          const uint32_t *offsets, uint32_t more, int lanes)
{
    return add_offsets(places, base, offsets, more, lanes);
}

/* Places each lane at its offset from one base. That is all there is to do for most accesses. */
static extent place_by_offsets(const sim_wave *wave, lane_places *places, uint64_t base,
                               const uint32_t *offsets, uint32_t more)
{
    return lki_host_is_wide() ? add_offsets_widely(places, base, offsets, more, wave->lanes)
                              : add_offsets(places, base, offsets, more, wave->lanes);
}

static bool is_known_extent(const sim_wave *wave, const instruction *self, uint64_t base,
                            extent reach)
{
    return reach.least <= reach.most &&
           is_known(wave->block, base + reach.least,
                    (size_t)reach.most - reach.least + self->memory.bytes, writes_memory(self));
}

static bool all_are_equal(const uint32_t *values, int lanes)
{
    return memcmp(values, values + 1, (size_t)(lanes - 1) * sizeof *values) == 0;
}

static void locate_lds(sim_wave *wave, const instruction *self, int part, lane_places *places)
{
    const uint32_t *offsets = lane_offsets(wave, self, 0);
    uint32_t base = (uint32_t)self->memory.offsets[part], step = self->memory.adds_lane ? 4 : 0;
    base += self->memory.adds_lane ? wave->value.s[M0] & 0xFFFF : 0;
    places->in_lds = places->lanes;
    extent reach = place_by_offsets(wave, places, (uintptr_t)wave->block->lds, offsets, base);
    if (!step && (uint64_t)reach.most + self->memory.bytes <= wave->block->launch->shared_bytes)
        return;
    LKI_EACH_LANE (lane, places->lanes)
        place_in_lds(wave, places, lane, base + offsets[lane] + step * (uint32_t)lane);
}

static void locate_flat(sim_wave *wave, const instruction *self, lane_places *places)
{
    const uint32_t *low = lane_offsets(wave, self, 0), *high = lane_offsets(wave, self, 1);
    uint64_t base = read_scalar(&wave->value, self->from[BASE]) + (uint64_t)self->memory.offsets[0];
    uint64_t common = base + ((uint64_t)high[0] << 32);
    if (self->memory.form != SCRATCH && all_are_equal(high, wave->lanes) &&
        is_known_extent(wave, self, common, place_by_offsets(wave, places, common, low, 0)))
        return;
    LKI_EACH_LANE (lane, places->lanes) {
        uint64_t address = base + ((uint64_t)high[lane] << 32 | low[lane]);
        uint32_t aperture = self->memory.form == FLAT ? high[lane] : 0;
        places->at[lane] = (char *)(uintptr_t)address;
        if (self->memory.form == SCRATCH || aperture == PRIVATE_APERTURE) {
            place_in_scratch(wave, places, lane, (uint32_t)address);
        } else if (aperture == SHARED_APERTURE) {
            places->in_lds |= UINT64_C(1) << lane;
            place_in_lds(wave, places, lane, (uint32_t)address);
        }
    }
    require_global_lanes(wave, places);
}

/* The range check takes each dword on its own, but an atomic whole. */
static void cut_at(lane_places *places, uint64_t lane, int64_t room, bool is_atomic)
{
    uint64_t bit = UINT64_C(1) << lane;
    if (room < 4 || places->bytes <= 4 || is_atomic) {
        places->lanes &= ~bit;
    } else {
        places->cut_short |= bit;
        places->valid[lane] = (uint8_t)(room & ~3);
    }
}

/* "Buffer Addressing" and "Range Checking" in the ISA manuals. */
static void locate_in_buffer(sim_wave *wave, const instruction *self, lane_places *places)
{
    enum { INDEX_AND_OFFSET, INDEX_ALONE, NOT_EMPTY, RAW };
    const memory_fields *how = &self->memory;
    const uint32_t *words = &wave->value.s[self->from[BASE].number];
    const lki_arch *arch = wave->program->arch;
    uint64_t scalar_offset = (uint32_t)read_scalar(&wave->value, self->from[SCALAR_OFFSET]);
    uint64_t base = ((uint64_t)(words[1] & 0xFFFF) << 32 | words[0]) + scalar_offset;
    uint32_t stride = words[1] >> 16 & 0x3FFF, size = words[2];
    const uint32_t *indices = lane_offsets(wave, self, how->has_index ? 0 : 2);
    const uint32_t *offsets = lane_offsets(wave, self, how->has_offset ? how->has_index : 2);
    bool is_swizzled = words[1] >> 31, adds_lane = words[3] >> 23 & 1;
    /* gfx90a reaches its scratch this way, with offsets that count the bytes of a whole wave. */
    if (is_swizzled && adds_lane && base < UINT32_MAX) {
        LKI_EACH_LANE (lane, places->lanes)
            place_in_scratch(wave, places, lane,
                             (uint32_t)base / (uint32_t)wave->lanes + offsets[lane] +
                                 (uint32_t)how->offsets[0]);
        return;
    }
    if (is_swizzled || adds_lane)
        lki_sim_stop(wave, "unknown instruction", "at %#x, `%s`: its buffer is swizzled",
                     self->address, self->text);
    unsigned check = !lki_is_cdna(arch)         ? words[3] >> 28 & 3
                     : stride && how->has_index ? INDEX_ALONE
                                                : RAW;
    int64_t limit = check == INDEX_AND_OFFSET    ? stride
                    : check != RAW               ? (size ? INT64_MAX : 0)
                    : arch->checks_scalar_offset ? (int64_t)size - (int64_t)scalar_offset
                                                 : size;
    extent reach = place_by_offsets(wave, places, base, offsets, (uint32_t)how->offsets[0]);
    if (check == RAW && !how->has_index && (int64_t)reach.most + how->bytes <= limit &&
        is_known_extent(wave, self, base, reach))
        return;
    LKI_EACH_LANE (lane, places->lanes) {
        uint32_t offset = offsets[lane] + (uint32_t)how->offsets[0];
        places->at[lane] = (char *)(uintptr_t)(base + (uint64_t)indices[lane] * stride + offset);
        int64_t room = check <= INDEX_ALONE && indices[lane] >= size ? 0 : limit - offset;
        if (room < places->bytes)
            cut_at(places, lane, room, how->action == ATOMIC);
    }
    require_global_lanes(wave, places);
}

static void begin_places(const sim_wave *wave, int bytes, lane_places *places)
{
    places->lanes = active_lanes(wave);
    places->in_lds = places->in_scratch = places->cut_short = 0;
    places->bytes = bytes;
}

void lki_locate(sim_wave *wave, const instruction *self, int part, lane_places *places)
{
    begin_places(wave, self->memory.bytes, places);
    if (self->memory.form == LDS)
        locate_lds(wave, self, part, places);
    else if (self->memory.form == BUFFER)
        locate_in_buffer(wave, self, places);
    else
        locate_flat(wave, self, places);
}

void lki_locate_any(sim_wave *wave, const instruction *self, lane_places *places)
{
    if (self->memory.form != SCALAR_FORM) {
        lki_locate(wave, self, 0, places);
        return;
    }
    /* Only its first bytes are sure to be there, since compilers widen a scalar load. */
    begin_places(wave, self->memory.action == LOAD ? 1 : self->memory.bytes, places);
    places->at[0] = (char *)(uintptr_t)(scalar_address(wave, self) & ~UINT64_C(3));
    places->lanes = !self->memory.has_offset;
    if (places->lanes)
        lki_require_global(wave, places->at[0], (size_t)places->bytes, writes_memory(self));
}

/* Each lane has a whole dword there, or four. */
void lki_locate_in_lds(sim_wave *wave, const instruction *self, lane_places *places)
{
    begin_places(wave, self->memory.bytes < 4 ? 4 : self->memory.bytes, places);
    uint32_t base = (wave->value.s[M0] & 0x3FFFF) + (uint32_t)self->memory.offsets[0];
    places->in_lds = places->lanes;
    LKI_EACH_LANE (lane, places->lanes)
        place_in_lds(wave, places, lane, base + (uint32_t)lane * (places->bytes > 4 ? 16 : 4));
}
