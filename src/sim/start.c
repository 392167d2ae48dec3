/* The state in which a wave starts: "Initial Kernel Execution State" in LLVM's guide to AMDGPU. */
#include "emu/report.h"
#include "sim/check/check.h"

enum { GARBAGE_WORDS = 1024 };
static uint32_t garbage[2 * GARBAGE_WORDS];

/* Each word is a NaN as f32, f16 and bf16, and far too large for an index. */
static void make_garbage(void)
{
    for (uint64_t i = 0; i < sizeof garbage / sizeof *garbage; i++)
        garbage[i] = (uint32_t)lki_mix(lki_mix(1, i), i) | 0x7FC07FC0;
}

void lki_fill_with_garbage(void *memory, size_t bytes, uint64_t seed)
{
    static pthread_once_t made = PTHREAD_ONCE_INIT;
    pthread_once(&made, make_garbage);
    for (size_t done = 0, piece; done < bytes; done += piece) {
        piece = bytes - done < sizeof garbage / 2 ? bytes - done : sizeof garbage / 2;
        memcpy((char *)memory + done, garbage + lki_mix(seed, done) % GARBAGE_WORDS, piece);
    }
}

static void set_scalar(sim_wave *wave, unsigned number, uint32_t value)
{
    wave->value.s[number] = value;
    if (wave->check)
        wave->check->unset.s[number] = 0;
}

static void add_scalars(sim_wave *wave, unsigned *next, const void *words, unsigned count)
{
    for (unsigned i = 0; i < count && *next < VCC; i++) {
        uint32_t word;
        memcpy(&word, (const char *)words + 4 * i, sizeof word);
        set_scalar(wave, (*next)++, word);
    }
}

/* Each wave's scratch starts at address zero, which only its own instructions can reach. */
static void set_user_scalars(sim_wave *wave)
{
    static const unsigned counts[] = {4, 2, 2, 2, 2, 2, 1};
    const sim_launch *launch = wave->block->launch;
    const kernel_descriptor *descriptor = &wave->program->descriptor;
    const uintptr_t constants = (uintptr_t)launch->constants;
    const uint64_t swizzled = UINT64_C(1) << 63, adds_lane = UINT64_C(1) << (32 + 23);
    const uint64_t values[][2] = {{swizzled, adds_lane | UINT32_MAX},
                                  {constants},
                                  {constants + QUEUE_OFFSET},
                                  {constants + ARGUMENT_OFFSET},
                                  {0},
                                  {0},
                                  {launch->private_bytes}};
    unsigned next = 0;
    for (unsigned i = 0; i < sizeof counts / sizeof *counts; i++)
        if (descriptor->properties >> i & 1)
            add_scalars(wave, &next, values[i], counts[i]);
    size_t first = ARGUMENT_OFFSET + 4 * (size_t)(descriptor->preload >> 7),
           count = descriptor->preload & 0x7F;
    if (first + 4 * count <= launch->constant_bytes)
        add_scalars(wave, &next, launch->constants + first, (unsigned)count);
}

/* Later families set up a wave's scratch themselves. */
bool lki_has_buffer_scratch(const lki_arch *arch)
{
    return arch->family == LK_FAMILY_CDNA1 || arch->family == LK_FAMILY_CDNA2 ||
           arch->family == LK_FAMILY_RDNA2;
}

/* A thread's x, y and z share v0, ten bits each, but for the two oldest families. */
static void set_thread_ids(sim_wave *wave)
{
    enum { EXTRA_IDS_SHIFT = 11, BITS = 10 };
    const uint16_t *sizes = wave->block->launch->host.block;
    int family = wave->program->arch->family;
    int axes = 1 + (int)(wave->program->descriptor.rsrc2 >> EXTRA_IDS_SHIFT & 3);
    int count = family == LK_FAMILY_CDNA1 || family == LK_FAMILY_RDNA2 ? axes : 1;
    memset(wave->value.v, 0, (size_t)count * sizeof(row));
    for (int lane = 0; lane < wave->lanes; lane++)
        wave->value.v[0][lane] = (uint32_t)thread_of_lane(wave, (uint64_t)lane);
    for (int lane = 0; lane < wave->lanes && sizes[1] * sizes[2] > 1; lane++) {
        uint32_t rest = wave->value.v[0][lane];
        wave->value.v[0][lane] = 0;
        for (int axis = 0; axis < axes && axis < 3; rest /= sizes[axis++])
            wave->value.v[axis % count][lane] |= rest % sizes[axis]
                                                 << (count == 1 ? BITS * axis : 0);
    }
    if (wave->check)
        lki_clear_unset_rows(wave, registers_at(VECTOR, 0, count), UINT64_MAX);
}

static void set_system_scalars(sim_wave *wave)
{
    enum { SCRATCH_OFFSET = 1 << 0, FIRST_BLOCK_ID = 1 << 7, BLOCK_INFO = 1 << 10 };
    const emu_block *block = &wave->block->common;
    uint32_t rsrc2 = wave->program->descriptor.rsrc2, index = (uint32_t)wave->index;
    unsigned next = rsrc2 >> 1 & 31;
    int id[3];
    lki_block_coordinates(block->launch, block->number, id);
    if (wave->program->arch->family == LK_FAMILY_RDNA4) {
        set_scalar(wave, TTMP + 9, (uint32_t)id[0]);
        set_scalar(wave, TTMP + 7, (uint32_t)id[2] << 16 | (uint32_t)id[1]);
        set_scalar(wave, TTMP + 8, index << 25);
        return;
    }
    for (int axis = 0; axis < 3; axis++)
        add_scalars(wave, &next, &id[axis], (rsrc2 & FIRST_BLOCK_ID << axis) != 0);
    uint32_t info = (uint32_t)(index == 0) << 31 | (uint32_t)block->wave_count, zero = 0;
    add_scalars(wave, &next, &info, (rsrc2 & BLOCK_INFO) != 0);
    add_scalars(wave, &next, &zero,
                rsrc2 & SCRATCH_OFFSET && lki_has_buffer_scratch(wave->program->arch));
}

void lki_start_wave(sim_wave *wave)
{
    const sim_program *program = wave->program;
    const emu_block *block = &wave->block->common;
    uint64_t seed = block->number * EMU_MAX_WAVES + (uint64_t)wave->index;
    size_t row_bytes = wave->block->launch->is_a_sample ? 0 : sizeof(row);
    lki_fill_with_garbage(wave->value.v, (size_t)program->vgprs * row_bytes, seed);
    lki_fill_with_garbage(wave->value.v + FIRST_AGPR, (size_t)program->agprs * row_bytes, ~seed);
    lki_fill_with_garbage(wave->value.s, sizeof wave->value.s, seed + 1);
    if (wave->check)
        lki_start_checking(wave);
    wave->current = wave->next = program->entry;
    wave->state = RUNNING;
    wave->barriers = 0;
    wave->watch = (wave_watch){0};

    int lanes = block->visible.threads - thread_of_lane(wave, 0);
    uint64_t exec = lanes >= wave->lanes ? wave->all_lanes : (UINT64_C(1) << lanes) - 1;
    set_scalar(wave, EXEC, (uint32_t)exec);
    set_scalar(wave, EXEC + 1, (uint32_t)(exec >> 32));
    wave->value.s[SCC] &= 1;
    set_user_scalars(wave);
    set_system_scalars(wave);
    set_thread_ids(wave);
    if (wave->check)
        wave->check->unset.s[SCC] = 1;
    lki_set_mode(wave, program->descriptor.rsrc1 >> 12 & 0xFF);
}
