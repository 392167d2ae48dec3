/* One kernel of a code object, with the functions that it may call, decoded. */
#ifndef SIM_LOAD_PROGRAM_H
#define SIM_LOAD_PROGRAM_H

#include "emu/map.h"
#include "sim/instruction.h"
#include "sim/load/code_object.h"

typedef struct sim_program {
    const lki_arch *arch;
    const code_object *object;
    kernel_descriptor descriptor;
    const instruction *entry;
    /* In order of address. Each function ends with a stop of no bytes, for a wave that runs on. */
    instruction *instructions;
    size_t count, capacity;
    struct step *steps;
    size_t step_count, step_capacity;
    lki_map constants; /* the rows that steps read for them, by value */
    int vgprs, agprs;
    bool has_atomics;
} sim_program;

/* Bits of the descriptor's properties. The first seven each ask for scalar registers. */
enum { WAVE32_PROPERTY = 1 << 10, DYNAMIC_STACK_PROPERTY = 1 << 11 };

lk_status lki_decode_program(const code_object *object, const lki_arch *arch, const char *kernel,
                             sim_program *program);
void lki_free_program(sim_program *program);

/* The instruction that holds this address of the code object, or NULL. */
const instruction *lki_instruction_at(const sim_program *program, uint64_t address);

#endif
