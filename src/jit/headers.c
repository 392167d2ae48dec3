#include "emu/map.h"
#include "jit/cache.h"
#include "runtime/error.h"

#include "each_header.h" /* from CMake */

#include <limits.h>

#define EMBED(path) ".asciz \"" path "\"\n.incbin \"" HEADER_FOLDER "/" path "\"\n.byte 0\n"

/* Each header's path and then its text, up to an empty path. */
extern const char lki_packed_headers[] __attribute__((visibility("hidden")));
__asm__(".pushsection .rodata\nlki_packed_headers:\n" EACH_HEADER(EMBED) ".byte 0\n.popsection");

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

uint64_t lki_hash_of_headers(void)
{
    static _Atomic uint64_t known;
    uint64_t hash = known;
    if (hash)
        return hash;
    for (const char *at = lki_packed_headers; *at; at = after(at))
        hash = lki_mix(hash, lki_hash_text(at));
    return known = hash;
}

lk_status lki_unpack_headers(const char *folder)
{
    for (const char *name = lki_packed_headers; *name; name = after(after(name))) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, name);
        TRY(lki_make_parents(path));
        TRY(lki_put_file(path, after(name), strlen(after(name))));
    }
    return LK_OK;
}
