/* Printing and asserting in device code. docs/emulator.md has what each route allows. */
#ifndef LANEKIT_DEBUG_H
#define LANEKIT_DEBUG_H

#include <lanekit/target/debug.h>

/* As printf, to standard output, with a literal format and up to 12 values. On a GPU, the text
 * appears when the host next waits for a stream. */
#define LK_PRINTF(...) LKI_PRINTF(__VA_ARGS__)

/* If the condition is false, fails the launch with LK_ERROR_KERNEL, naming the line and the lane.
 * As with assert, NDEBUG removes it. */
#ifdef NDEBUG
#define LK_ASSERT(condition) ((void)sizeof(!(condition)))
#else
#define LK_ASSERT(condition) LKI_ASSERT(condition, #condition)
#endif

#endif
