/* What a checked kernel calls for each access through a raw pointer. The kernel is compiled for
 * ThreadSanitizer, and cmake/hooks.txt renames that tool's hooks to these, so that a program can
 * still use the real one. */
#include "emu/check/access.h"

#include <string.h>

#define HOOK(name, bytes, kind)                               \
    LK_API void lk_emu_##name(const void *address);           \
    void lk_emu_##name(const void *address)                   \
    {                                                         \
        if (!lki_check_quickly(address, bytes, kind, CALLER)) \
            lki_check_range(address, bytes, kind, CALLER);    \
    }
#define HOOKS(n)                            \
    HOOK(read##n, n, ACCESS_READ)           \
    HOOK(write##n, n, ACCESS_WRITE)         \
    HOOK(unaligned_read##n, n, ACCESS_READ) \
    HOOK(unaligned_write##n, n, ACCESS_WRITE)
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

LK_API void lk_emu_read_range(const void *address, size_t bytes);
LK_API void lk_emu_write_range(const void *address, size_t bytes);
LK_API void *lk_emu_memmove(void *to, const void *from, size_t bytes);
LK_API void *lk_emu_memset(void *to, int byte, size_t bytes);
LK_API void lk_emu_init(void);

void lk_emu_read_range(const void *address, size_t bytes)
{
    lki_check_range(address, bytes, ACCESS_READ, CALLER);
}

void lk_emu_write_range(const void *address, size_t bytes)
{
    lki_check_range(address, bytes, ACCESS_WRITE, CALLER);
}

void *lk_emu_memmove(void *to, const void *from, size_t bytes)
{
    lki_check_range(from, bytes, ACCESS_READ, CALLER);
    lki_check_range(to, bytes, ACCESS_WRITE, CALLER);
    return memmove(to, from, bytes);
}

void *lk_emu_memset(void *to, int byte, size_t bytes)
{
    lki_check_range(to, bytes, ACCESS_WRITE, CALLER);
    return memset(to, byte, bytes);
}

/* Each checked object calls this as the program starts; the checker starts with a launch. */
void lk_emu_init(void)
{
}

/* Compilers call these under several names, and objcopy gives no two symbols the same one. */
#define ALIAS(name, of) LK_API __typeof__(of) lk_emu_##name __attribute__((alias(#of)))
ALIAS(memcpy, lk_emu_memmove);
ALIAS(instrumented_memcpy, lk_emu_memmove);
ALIAS(instrumented_memmove, lk_emu_memmove);
ALIAS(instrumented_memset, lk_emu_memset);
