/* Turns a crash of a lane into a report. Handlers are installed only while a launch runs, and pass
 * any other thread's signal on. */
#ifndef EMU_FAULTS_H
#define EMU_FAULTS_H

#include "emu/emu.h"

#include <signal.h>

void lki_catch_faults(void);
void lki_stop_catching_faults(void);

/* A stack for the handler, since the lane's own may be what overflowed. */
typedef struct fault_stack {
    stack_t previous;
    char memory[48 << 10];
} fault_stack;

void lki_fault_stack_begin(fault_stack *stack);
void lki_fault_stack_end(const fault_stack *stack);

#endif
