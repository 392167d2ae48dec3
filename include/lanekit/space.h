/* Address spaces. The numbers are LLVM's. */
#ifndef LANEKIT_SPACE_H
#define LANEKIT_SPACE_H

#include <lanekit/status.h>

LKI_BEGIN_C

typedef enum lk_space {
    LK_SPACE_GENERIC = 0,
    LK_SPACE_GLOBAL = 1,
    LK_SPACE_SHARED = 3,
    LK_SPACE_CONSTANT = 4, /* read-only */
    LK_SPACE_LOCAL = 5,    /* one thread's own */
    LK_SPACE_SHARED_CLUSTER = 7,
    LK_SPACE_LDS = LK_SPACE_SHARED,
    LK_SPACE_VGPR = LK_SPACE_LOCAL,
} lk_space;

/* Returns the space's number. */
LK_HOST_DEVICE int lk_space_to_int(lk_space space)
{
    return (int)space;
}

/* Returns a negative number, zero or a positive one, as a's number is below, at or above b's. */
LK_HOST_DEVICE int lk_space_compare(lk_space a, lk_space b)
{
    return (int)a - (int)b;
}

/* Gets the space that has this number, and fails if there is none. */
LK_API lk_status lk_space_from_int(int number, lk_space *space);
/* Returns "generic", "global", "shared", "constant", "local" or "shared-cluster", or "unknown" for
 * any other value. */
LK_API const char *lk_space_name(lk_space space);
/* Parses one of those names, or "lds" or "vgpr", in any letter case. */
LK_API lk_status lk_space_parse(const char *text, lk_space *space);
/* Gets LLVM's number for the space on an architecture such as "gfx942". AMD has no shared-cluster
 * space. */
LK_API lk_status lk_space_target_number(lk_space space, const char *arch, int *number);

LKI_END_C

#endif
