/* The simulator's state: a launch, a block of it, and a wave of that block. */
#ifndef SIM_WAVE_H
#define SIM_WAVE_H

#include "emu/emu.h"
#include "sim/load/program.h"

#include <setjmp.h>
#include <string.h>

typedef struct registers {
    _Alignas(64) row v[ROWS];
    uint32_t s[SCALARS];
} registers;

typedef enum wave_state { RUNNING, YIELDED, AT_BARRIER, ENDED } wave_state;

enum { POLL_HISTORY = 8 };

/* What tells a wave that spins from one that works. */
typedef struct wave_watch {
    bool is_on;
    uint32_t loops, polls, next_slot;
    uint64_t history[POLL_HISTORY];
    uint64_t registers; /* a hash of them, at the last look */
    const instruction *last_poll;
} wave_watch;

struct sim_wave {
    registers value;
    const instruction *current, *next;
    const sim_program *program;
    struct sim_block *block;
    struct wave_check *check; /* NULL in an unchecked launch */
    wave_state state;
    int index, lanes;
    uint64_t all_lanes;
    bool flushes_f32;
    uint64_t barriers; /* how many it has come to */
    char *scratch;     /* one lane's after another's */
    wave_watch watch;
};

/* Memory that a kernel may reach, at the host's own addresses. */
typedef struct span {
    uintptr_t start;
    size_t bytes;
} span;

/* The HSA packet that launches a kernel, which may read its sizes there. */
typedef struct dispatch_packet {
    uint16_t header, dimensions, block[3], reserved;
    uint32_t grid[3], private_bytes, shared_bytes;
    uint64_t kernel, arguments, more_reserved, signal;
} dispatch_packet;

/* What a runtime other than lanekit's own adds to a launch. It has filled in the hidden arguments.
 */
typedef struct sim_host {
    uint16_t block[3];
    span mailbox;                   /* memory in which kernels leave requests; it is not checked */
    const char *(*interrupt)(void); /* serves them, or says why it cannot */
    bool was_stopped;               /* set if the launch did not run to its end */
} sim_host;

typedef struct sim_launch {
    emu_launch common; /* first, so that a pointer to it is ours */
    struct sim_kernel *kernel;
    const sim_program *program;
    uint32_t shared_bytes, private_bytes;
    char *constants; /* the packet, the queue and the arguments */
    size_t constant_bytes;
    lki_allocation *variables; /* the code object's image, for the race checker */
    sim_host host;
    bool is_a_sample; /* for the timing model, which runs only part of the code */
} sim_launch;

enum { QUEUE_OFFSET = 64, ARGUMENT_OFFSET = 512 };
/* The stack of a kernel that recurses. HIP's default is smaller. */
enum { DYNAMIC_STACK_BYTES = 16 << 10 };
enum { KNOWN_SPANS = 8 };

typedef struct sim_block {
    emu_block common; /* first, so that a pointer to it is ours */
    sim_launch *launch;
    size_t bytes;
    sim_wave *waves;
    bool has_started;
    int live_waves, arrivals;
    uint64_t barriers; /* how many all its waves have come to */
    char *lds, *scratch;
    char *unset_lds, *unset_scratch; /* a bit for each bit, in a checked launch */
    struct region *lds_region;
    span spans[KNOWN_SPANS];
    unsigned next_span;
    lki_lane lane; /* the one that reports speak of */
    jmp_buf way_out;
} sim_block;

/* This has no branch, which the host would mispredict. A register's value is zero. */
static inline uint64_t read_scalar(const registers *file, operand from)
{
    uint64_t pair = (uint64_t)file->s[from.number + 1] << 32 | file->s[from.number];
    uint64_t bits = UINT32_MAX | -(uint64_t)(from.count > 1);
    return (pair & bits & -(uint64_t)is_register(from)) | from.value;
}

static inline void write_scalar(registers *file, operand to, uint64_t value)
{
    file->s[to.number] = (uint32_t)value;
    if (to.count > 1)
        file->s[to.number + 1] = (uint32_t)(value >> 32);
}

static inline uint64_t active_lanes(const sim_wave *wave)
{
    return read_scalar(&wave->value, registers_at(SCALAR, EXEC, 2)) & wave->all_lanes;
}

static inline int end_of_register_file(operand vector)
{
    return vector.number < FIRST_AGPR ? FIRST_AGPR : FIRST_TEMPORARY;
}

/* The registers that an operand stands for at present. */
static inline operand with_index(const sim_wave *wave, operand base)
{
    uint32_t index = wave->value.s[M0] & (lki_is_cdna(wave->program->arch) ? 0xFF : UINT32_MAX);
    if (base.is_indexed)
        base.number += index < FIRST_AGPR ? (uint16_t)index : FIRST_AGPR;
    return base;
}

static inline int thread_of_lane(const sim_wave *wave, uint64_t lane)
{
    return wave->index * wave->lanes + (int)lane;
}

/* An instruction's address in the host's memory, which names it to the checker and in reports. */
static inline const char *code_of(const sim_wave *wave, const instruction *which)
{
    return wave->program->object->image + which->address;
}

/* Reports a finding at the running instruction, for the block's `lane`, and stops the launch. */
#define lki_sim_stop(wave, kind, ...) \
    (lki_sim_report(wave, kind, NULL, __VA_ARGS__), lki_sim_leave(wave))
/* Reports it once in a launch, with the earlier instruction that it involves, if there is one. */
__attribute__((format(printf, 4, 5))) void lki_sim_report(sim_wave *wave, const char *kind,
                                                          const instruction *earlier,
                                                          const char *format, ...);
_Noreturn void lki_sim_leave(sim_wave *wave);

/* control.c */
void lki_link_branches(sim_program *program);
void lki_set_mode(sim_wave *wave, uint32_t mode);

/* start.c */
bool lki_has_buffer_scratch(const lki_arch *arch);
void lki_start_wave(sim_wave *wave);
void lki_fill_with_garbage(void *memory, size_t bytes, uint64_t seed);

/* block.c */
void lki_sim_arrive(sim_wave *wave);
void lki_sim_end_wave(sim_wave *wave);

/* watch.c */
void lki_watch_loop(sim_wave *wave);
/* The wave has read or written memory. `what` is a hash of the addresses and the values. */
void lki_watch_access(sim_wave *wave, uint64_t what, bool changed_memory);

#endif
