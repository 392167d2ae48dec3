/* The HIP tests' setting: an application whose own current device is not lanekit's. */
#ifndef TESTS_SETTING_H
#define TESTS_SETTING_H

#include "../device/harness.h"
#include "../faults/cases.h"
#include "double.h"

#include <lanekit/target/print_log.h>
#include <lanekit/target/variant.h>

LK_DECLARE_KERNEL(mirror);
LK_DECLARE_KERNEL(talk);

enum { AMD_TARGETS = 5, APPLICATIONS_DEVICE = 5 };

bool open_if_built(int ordinal);
/* Or skips the test. */
void open_gfx942(void);
/* Nothing may be left, and the application's device must be current. */
void close_cleanly(void);

#endif
