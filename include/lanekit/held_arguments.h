/* For a kernel with more arguments than it has scalar registers to spare.
 *
 *     const lk_held_arguments held = lk_hold_arguments(&args.plan, sizeof args.plan);
 *     ...
 *     plan_type plan;
 *     lk_read_held_arguments(&plan, held, sizeof plan);
 *
 * On AMD the arguments are fetched with one wait, into the lanes of vector registers. A member that
 * is read then costs one instruction, and one that goes unused costs nothing. The compiler computes
 * nothing from them ahead of the read, so a rare path that makes its own holds no registers
 * elsewhere. Every lane of the wave takes part in both calls.
 *
 * The compiler no longer knows that a pointer among them is global, so access its memory through a
 * buffer or pointer.h. */
#ifndef LANEKIT_HELD_ARGUMENTS_H
#define LANEKIT_HELD_ARGUMENTS_H

#include <lanekit/kernel.h>
#include <lanekit/schedule.h>
#include <lanekit/target/debug.h>

/* `bytes` is a constant multiple of 4, up to this, and the same in both calls. */
#define LK_MAX_HELD_BYTES 512

#ifdef LKI_WORD_OF_LANE

typedef struct lk_held_arguments {
    uint32_t lki_words[LK_MAX_HELD_BYTES / 4 / LK_WAVE_SIZE];
} lk_held_arguments;

LK_DEVICE lk_held_arguments lk_hold_arguments(const void *arguments, int bytes)
{
    LKI_REQUIRE(bytes % 4 == 0 && bytes <= LK_MAX_HELD_BYTES, "\"held arguments are whole words, up to LK_MAX_HELD_BYTES\"");
    lk_held_arguments held = {{0}};
    LKI_UNROLL_ON_GPU
    for (int first = 0; first < bytes / 4; first += LK_WAVE_SIZE) {
        int word = first + lk_lane_id() < bytes / 4 ? first + lk_lane_id() : first;
        LKI_COPY(&held.lki_words[first / LK_WAVE_SIZE], (const uint32_t *)arguments + word, 4);
    }
    return held;
}

LK_DEVICE void lk_read_held_arguments(void *copy, lk_held_arguments held, int bytes)
{
    LKI_UNROLL_ON_GPU
    for (int i = 0; i < bytes / 4; i++) {
        if (i % LK_WAVE_SIZE == 0)
            LKI_HIDE_VALUE(held.lki_words[i / LK_WAVE_SIZE]);
        uint32_t word = LKI_WORD_OF_LANE(held.lki_words[i / LK_WAVE_SIZE], i % LK_WAVE_SIZE);
        LKI_COPY((char *)copy + 4 * i, &word, 4);
    }
}

#else

/* A CPU or an NVIDIA GPU reads an argument where it lies. */
typedef struct lk_held_arguments {
    const void *lki_arguments;
} lk_held_arguments;

LK_DEVICE lk_held_arguments lk_hold_arguments(const void *arguments, int bytes)
{
    LKI_REQUIRE(bytes % 4 == 0 && bytes <= LK_MAX_HELD_BYTES, "\"held arguments are whole words, up to LK_MAX_HELD_BYTES\"");
    lk_held_arguments held = {arguments};
    return held;
}

LK_DEVICE void lk_read_held_arguments(void *copy, lk_held_arguments held, int bytes)
{
    LKI_COPY(copy, held.lki_arguments, bytes);
}

#endif

#endif
