#include "runtime/environment.h"

#include "runtime/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

lk_status lki_environment_number(const char *name, uint64_t most, uint64_t *value)
{
    const char *text = getenv(name);
    *value = 0;
    if (!text || !*text)
        return LK_OK;
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    if (errno || *end || strchr(text, '-') || *value > most)
        return INVALID("%s is '%.64s', not a whole number from 0 to %" PRIu64, name, text, most);
    return LK_OK;
}
