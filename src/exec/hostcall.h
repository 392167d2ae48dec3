/* The host's side of the hostcall protocol, by which kernels print. */
#ifndef EXEC_HOSTCALL_H
#define EXEC_HOSTCALL_H

#include "sim/wave.h"

/* The buffer to which a hidden argument points. It is empty if there is no memory for it. */
span hostcall_buffer(void);
/* Answers the packets that are ready. Returns NULL, or what it could not do. */
const char *serve_hostcalls(void);
/* After a launch was stopped: takes back the packets that its waves held. */
void reset_hostcalls(void);

#endif
