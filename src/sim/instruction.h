/* An instruction of AMD machine code, decoded into the form that a wave executes. */
#ifndef SIM_INSTRUCTION_H
#define SIM_INSTRUCTION_H

#include <lanekit/target/terms.h>

/* Scalar registers are numbered alike on every family. Writes to `null` go to DISCARD. */
enum { VCC = 106, TTMP = 108, M0 = 124, EXEC = 126, SCC = 128, FLAT_SCRATCH = 130, DISCARD = 132 };
enum { SCALARS = 136 };
/* A row is one vector register. The AGPRs follow the VGPRs, and then come the rows in which an
 * instruction keeps its intermediate values. */
enum { FIRST_AGPR = 256, FIRST_TEMPORARY = 512, ROWS = FIRST_TEMPORARY + 32, MAX_LANES = 64 };
typedef uint32_t row[MAX_LANES];

/* The upper halves of the flat addresses of LDS and of scratch, which no host address has. */
enum { SHARED_APERTURE = 0x10000, PRIVATE_APERTURE = 0x20000 };

typedef enum operand_kind {
    NO_OPERAND,
    CONSTANT,
    VECTOR,
    SCALAR,
    LANE_MASK, /* scalar registers that hold a bit for each lane */
} operand_kind;

enum { LOW_HALF = 1, HIGH_HALF = 2, BOTH_HALVES = 3 };

typedef struct operand {
    uint8_t kind, count;
    uint8_t halves;  /* of each register, those that the instruction touches */
    bool is_indexed; /* M0 is added to its number */
    uint16_t number;
    uint64_t value;
} operand;

/* What the table of wait states and the wait counters tell apart. */
enum {
    IS_SALU = 1 << 0,
    IS_VALU = 1 << 1,
    IS_SMEM = 1 << 2,
    IS_VMEM = 1 << 3,
    IS_LDS = 1 << 4,
    IS_MATRIX = 1 << 5,
    IS_TRANSCENDENTAL = 1 << 6,
    IS_DOT = 1 << 7,
    USES_DPP = 1 << 8,
    SHIFTS_RESULT = 1 << 9, /* SDWA or op_sel puts it in part of a register */
    READS_LANE = 1 << 10,
    WRITES_LANE = 1 << 11,
    SWAPS_LANES = 1 << 12,
    IS_DIV_FMAS = 1 << 13,
    IS_ACCESS = 1 << 14,   /* it has memory fields */
    WRITES_BACK = 1 << 15, /* the L2 cache, for the whole device */
};

/* Operations in one queue complete in order, except for scalar loads. */
typedef enum queue_kind { LOADS, STORES, LDS_OPERATIONS, SCALAR_LOADS, QUEUES } queue_kind;
enum { NO_WAIT = 255 };

typedef enum memory_form { SCALAR_FORM, BUFFER, GLOBAL, FLAT, SCRATCH, LDS } memory_form;
typedef enum memory_action { LOAD, STORE, ATOMIC, LOAD_INTO_LDS } memory_action;

/* The places of a memory instruction's operands among its sources. */
enum { LANE_ADDRESS, BASE, SCALAR_OFFSET, DATA, SECOND_DATA };

typedef struct memory_fields {
    uint8_t form, action;
    uint8_t bytes, parts; /* ds_read2 and ds_write2 have two parts, each of that many bytes */
    uint8_t half;         /* of the register, for a d16 access; else zero */
    uint8_t transposed_bits;
    bool is_signed, has_index, has_offset, adds_lane;
    bool is_scoped; /* its cache bits are those of an atomic access of that scope */
    uint8_t scope, atomic_op, atomic_type;
    int32_t offsets[2];
} memory_fields;

typedef struct vector_fields {
    uint32_t first_step;
    uint8_t steps;
    bool is_indexed, ignores_exec, zero_for_no_source, fetches_inactive;
    const int8_t *dpp_sources; /* NULL without DPP, and for DPP8 */
    uint32_t dpp8;
    uint64_t dpp_lanes; /* those that the row and bank masks leave */
} vector_fields;

typedef struct matrix_fields {
    uint8_t side, a_type, b_type;
    uint8_t passes;         /* of four cycles each, on CDNA */
    uint8_t formats[2];     /* of A and B, for f8f6f4 */
    uint8_t scale_bytes[2]; /* which byte of each scale's register counts */
} matrix_fields;

/* What an instruction does to the flow of its wave. */
typedef enum flow_kind {
    GOES_ON,
    BRANCHES, /* to the instruction whose index is the immediate; always, if it has no source */
    JUMPS,    /* to an address in registers */
    ENDS,
    MEETS, /* at a barrier; the code says whether it signals, waits or both */
    WAITS_FOR_COUNTERS,
    CALLS_HOST,
} flow_kind;

enum { SIGNALS = 1, WAITS = 2 };

enum { MAX_TARGETS = 3, MAX_SOURCES = 8 };

typedef struct sim_wave sim_wave;
typedef struct instruction instruction;
typedef void instruction_function(sim_wave *wave, const instruction *self);

struct instruction {
    instruction_function *run;
    union {
        vector_fields vector;
        memory_fields memory;
        matrix_fields matrix;
        uint8_t waits[QUEUES];
        struct {
            uint32_t code;
            int32_t immediate;
        };
        const char *problem; /* why it cannot run */
    };
    uint32_t address, bytes;
    uint16_t traits;
    uint8_t wait_states; /* how many it gives to what follows */
    uint8_t flow;
    /* Implicit operands are listed too, except for EXEC as the mask of the lanes. */
    operand to[MAX_TARGETS], from[MAX_SOURCES];
    const char *text;
};

static inline bool is_register(operand value)
{
    return value.kind > CONSTANT;
}

static inline operand registers_at(operand_kind kind, int number, int count)
{
    return (operand){.kind = (uint8_t)kind,
                     .count = (uint8_t)count,
                     .halves = BOTH_HALVES,
                     .number = (uint16_t)number};
}

static inline operand constant_of(uint64_t value)
{
    return (operand){.kind = CONSTANT, .count = 1, .value = value};
}

static inline bool operands_overlap(operand a, operand b)
{
    return is_register(a) && is_register(b) && (a.kind == VECTOR) == (b.kind == VECTOR) &&
           a.number < b.number + b.count && b.number < a.number + a.count;
}

#endif
