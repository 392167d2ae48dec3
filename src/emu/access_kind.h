/* The kinds of access that the race checks tell apart, within a launch and between calls. */
#ifndef EMU_ACCESS_KIND_H
#define EMU_ACCESS_KIND_H

#include <stdbool.h>

typedef enum access_kind {
    ACCESS_READ = 0,
    ACCESS_WRITE = 1,
    ACCESS_ATOMIC = 2,
    ACCESS_BLOCK_SCOPE = 4,    /* atomic only to its own block */
    ACCESS_PERHAPS_ATOMIC = 4, /* without ACCESS_ATOMIC: plain, but it does not race with atomics */
    ACCESS_KINDS = 8,
} access_kind;

static inline bool are_atomic_together(unsigned a, unsigned b, bool own_block)
{
    if (a & b & ACCESS_ATOMIC)
        return own_block || !((a | b) & ACCESS_BLOCK_SCOPE);
    return (a | b) & ACCESS_ATOMIC && (a & ACCESS_ATOMIC ? b : a) & ACCESS_PERHAPS_ATOMIC;
}

static inline const char *name_of_access(unsigned kind, bool earlier)
{
    static const char *const names[2][4] = {
        {"read", "write", "atomic read", "atomic write"},
        {"earlier read", "earlier write", "earlier atomic read", "earlier atomic write"}};
    return names[earlier][kind & 3];
}

static inline const char *name_of_race(unsigned later, unsigned earlier)
{
    return !(later & ACCESS_WRITE)  ? "read after write"
           : earlier & ACCESS_WRITE ? "write after write"
                                    : "write after read";
}

#endif
