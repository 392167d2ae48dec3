/* Turns a crash of a lane into a report. Handlers are installed only while a launch runs or memory
 * is guarded, and pass any other signal on. */
#ifndef EMU_FAULTS_H
#define EMU_FAULTS_H

#include "emu/emu.h"

#include <signal.h>

void lki_catch_faults(void);
void lki_stop_catching_faults(void);

/* Returns whether the access at `code` may be tried again. */
typedef bool fault_handler(const void *address, const void *code);
/* Each SIGSEGV goes to the handler first, until this is called with NULL. */
void lki_offer_faults_to(fault_handler *handler);

/* A stack for the handler, since the lane's own may be what overflowed. */
typedef struct fault_stack {
    stack_t previous;
    char memory[48 << 10];
} fault_stack;

void lki_fault_stack_begin(fault_stack *stack);
void lki_fault_stack_end(const fault_stack *stack);

#endif
