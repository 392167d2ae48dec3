/* LLVM's disassembler and assembler, from a library that is loaded on first use. */
#ifndef SIM_LOAD_LLVM_H
#define SIM_LOAD_LLVM_H

#include "runtime/arch.h"

#include <lanekit/status.h>

/* Must succeed before any other call here. */
lk_status lki_load_llvm(void);

/* NULL if LLVM does not know the architecture. */
void *lki_open_disassembler(const lki_arch *arch);
void lki_close_disassembler(void *disassembler);
/* Returns the instruction's bytes, or zero if they are no instruction. */
size_t lki_disassemble(void *disassembler, const lki_arch *arch, const char *code, size_t bytes,
                       char *text, size_t capacity);

/* Assembles the lines, and passes on each error with its line's index. */
typedef void rejection_function(void *context, size_t line, const char *reason);
lk_status lki_assemble(const lki_arch *arch, const char *lines, rejection_function *rejected,
                       void *context);

#endif
