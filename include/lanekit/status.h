/* How calls into the host library report failure. */
#ifndef LANEKIT_STATUS_H
#define LANEKIT_STATUS_H

#include <lanekit/target/compiler.h>

LKI_BEGIN_C

typedef enum lk_status {
    LK_OK = 0,
    LK_ERROR_INVALID_ARGUMENT = 1,
    LK_ERROR_NO_DEVICE = 2,
    LK_ERROR_OUT_OF_MEMORY = 3,
    LK_ERROR_UNSUPPORTED = 4,
    LK_ERROR_DRIVER = 5, /* HIP, CUDA or the operating system refused */
    LK_ERROR_KERNEL = 6, /* emu: or sim: found a bug in a kernel, or an assertion failed */
} lk_status;

/* Returns the cause of the calling thread's latest failure. The text is valid until that thread's
 * next failure. */
LK_API const char *lk_last_error(void);
/* Returns a short name for the status, such as "invalid argument". */
LK_API const char *lk_status_name(lk_status status);

LKI_END_C

#endif
