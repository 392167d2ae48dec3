/* The HIP tests' setting: an application whose own current device is not lanekit's. */
#ifndef TESTS_SETTING_H
#define TESTS_SETTING_H

#include "../device/harness.h"
#include "../faults/cases.h"
#include "double.h"

#include <hip/hip_runtime_api.h>

LK_DECLARE_KERNEL(mirror);
LK_DECLARE_KERNEL(talk);

/* Skips the test if the kernels were not built for it. */
void open_gpu(void);
/* Nothing may be left, and the application's device must be current. */
void close_cleanly(void);
/* Sets the thread's mode to the default, and returns what it was. */
hipStreamCaptureMode reset_capture_mode(void);

#endif
