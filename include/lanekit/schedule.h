/* Hints to AMD's instruction scheduler. They change no result, and do nothing on other targets. */
#ifndef LANEKIT_SCHEDULE_H
#define LANEKIT_SCHEDULE_H

#include <lanekit/target/schedule.h>

/* Kinds of instruction, which may be or'ed together. The numbers are LLVM's. */
enum {
    LK_SCHEDULE_VECTOR_ALU = 0x2,
    LK_SCHEDULE_SCALAR_ALU = 0x4,
    LK_SCHEDULE_MATRIX = 0x8,
    LK_SCHEDULE_GLOBAL_LOAD = 0x20,
    LK_SCHEDULE_GLOBAL_STORE = 0x40,
    LK_SCHEDULE_SHARED_LOAD = 0x100,
    LK_SCHEDULE_SHARED_STORE = 0x200,
};

/* No instruction moves across this point. */
#define lk_schedule_barrier() LKI_SCHEDULE_BARRIER()
/* A series of these orders the code before it: `count` instructions of these kinds come next. */
#define lk_schedule_group(kinds, count) LKI_SCHEDULE_GROUP(kinds, count)
/* The wave's priority among those on its SIMD, from 0 to 3. All arguments here are constants. */
#define lk_set_priority(level) LKI_SET_PRIORITY(level)

/* A kernel's argument of 4 or 8 bytes is loaded by this point. Compilers otherwise load each just
 * before its use, and a short kernel then waits for memory several times over. */
#define lk_load_argument(member) LKI_NEED_SCALAR(member)

/* Returns a lane's value, but nothing is computed from it before this point, on NVIDIA too. That
 * keeps the addresses of a rare path from holding registers throughout a loop around it. */
LK_DEVICE int lk_from_here(int value)
{
    LKI_HIDE_VALUE(value);
    return value;
}

#endif
