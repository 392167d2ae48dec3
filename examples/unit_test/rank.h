#include <lanekit/device.h>

/* The device function under test: how many lower lanes of the wave keep their value. */
LK_DEVICE int rank_in_wave(bool keep)
{
    return lk_scan_exclusive(LK_WAVE, lk_add, 0, (int)keep);
}
