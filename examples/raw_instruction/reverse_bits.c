#include "reverse_bits.h"

#include <lanekit/device.h>

LK_WITHOUT_EMULATOR();

/* Reverses the bits of each of a wave's words. */
LK_KERNEL(reverse_bits, reverse_bits_args, args, LK_WAVE_SIZE)
{
    uint32_t word = args.words[lk_lane_id()];
#if LK_IS_NVIDIA
    __asm__("brev.b32 %0, %0;" : "+r"(word));
#else
    __asm__("v_bfrev_b32 %0, %0" : "+v"(word));
#endif
    args.words[lk_lane_id()] = word;
}
