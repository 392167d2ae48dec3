/* Hints to AMD's instruction scheduler. They change no result, and do nothing on other targets. */
#ifndef LANEKIT_SCHEDULE_H
#define LANEKIT_SCHEDULE_H

#include <lanekit/target/schedule.h>

/* These kinds of instruction may be combined with |. The numbers are LLVM's. */
enum {
    LK_SCHEDULE_VECTOR_ALU = 0x2,
    LK_SCHEDULE_SCALAR_ALU = 0x4,
    LK_SCHEDULE_MATRIX = 0x8,
    LK_SCHEDULE_GLOBAL_LOAD = 0x20,
    LK_SCHEDULE_GLOBAL_STORE = 0x40,
    LK_SCHEDULE_SHARED_LOAD = 0x100,
    LK_SCHEDULE_SHARED_STORE = 0x200,
};

/* Stops the scheduler from moving any instruction across this point. */
#define lk_schedule_barrier() LKI_SCHEDULE_BARRIER()
/* Asks for `count` instructions of these kinds to come next. A series of these calls sets the order
 * of the code before it. Both arguments are constants. */
#define lk_schedule_group(kinds, count) LKI_SCHEDULE_GROUP(kinds, count)
/* Sets the wave's priority among those on its SIMD. `level` is a constant from 0 to 3. */
#define lk_set_priority(level) LKI_SET_PRIORITY(level)

/* Makes the compiler load a kernel argument of 4 or 8 bytes by this point. It otherwise loads each
 * just before its use, and a short kernel then waits for memory several times. */
#define lk_load_argument(member) LKI_NEED_SCALAR(member)

/* Waits here for the loads into the static buffer at this address, whose size is a multiple of 4
 * bytes. Use it before a loop that reads the buffer: a wait inside the loop would also wait for the
 * loop's own prefetches. */
#define lk_await_registers(registers) \
    lki_await_words((registers)->lki_data, sizeof((registers)->lki_data) / 4)

LK_DEVICE void lki_await_words(const void *registers, int count)
{
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < count; i++) {
        uint32_t word;
        LKI_COPY(&word, (const char *)registers + 4 * i, 4);
        LKI_NEED_VECTOR(word);
    }
}

/* Returns `value`, and stops the compiler from computing anything from it before this point. It
 * works on NVIDIA too. Use it so that the addresses of a rare path do not occupy registers
 * throughout the loop around it. */
LK_DEVICE int lk_from_here(int value)
{
    LKI_HIDE_VALUE(value);
    return value;
}

#endif
