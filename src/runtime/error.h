#ifndef RUNTIME_ERROR_H
#define RUNTIME_ERROR_H

#include <lanekit/status.h>

enum { LKI_MESSAGE_BYTES = 1024 };

__attribute__((format(printf, 1, 2))) void lki_set_error(const char *format, ...);

/* Leaves the message for lk_last_error, and is the status. */
#define FAIL(status, ...) (lki_set_error(__VA_ARGS__), (status))
#define INVALID(...) FAIL(LK_ERROR_INVALID_ARGUMENT, __VA_ARGS__)
#define NO_HOST_MEMORY(what) FAIL(LK_ERROR_OUT_OF_MEMORY, "out of host memory for %s", what)

#define TRY(call)                 \
    do {                          \
        lk_status tried = (call); \
        if (tried != LK_OK)       \
            return tried;         \
    } while (0)

#define REQUIRE(pointer)                                          \
    do {                                                          \
        if (!(pointer))                                           \
            return INVALID("%s: %s is NULL", __func__, #pointer); \
    } while (0)

#endif
