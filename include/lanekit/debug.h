/* Printing and assertions in device code. docs/emulator.md says how they behave on each device. */
#ifndef LANEKIT_DEBUG_H
#define LANEKIT_DEBUG_H

#include <lanekit/target/debug.h>

/* Prints to standard output as printf does, with a literal format and up to 12 values. On a GPU,
 * the text appears when the host next waits for a stream. */
#define LK_PRINTF(...) LKI_PRINTF(__VA_ARGS__)

/* Fails the launch with LK_ERROR_KERNEL if the condition is false, and names the line and the lane.
 * As with assert, NDEBUG removes it. */
#ifdef NDEBUG
#define LK_ASSERT(condition) ((void)sizeof(!(condition)))
#else
#define LK_ASSERT(condition) LKI_ASSERT(condition, #condition)
#endif

#endif
