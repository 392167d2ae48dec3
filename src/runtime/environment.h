#ifndef RUNTIME_ENVIRONMENT_H
#define RUNTIME_ENVIRONMENT_H

#include <lanekit/status.h>

/* A variable that holds a whole number up to `most`. Unset or empty, it is zero. */
lk_status lki_environment_number(const char *name, uint64_t most, uint64_t *value);

#endif
