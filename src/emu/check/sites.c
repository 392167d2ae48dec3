/* Numbers for the places in a kernel, small enough to go in a record. Site 0 is the kernel as a
 * whole, and stands in for any place that there is no room for. */
#include "emu/check/checker.h"

#include "runtime/grow.h"

unsigned lki_site_number(checker *self, const void *key, bool is_text)
{
    void **slot = lki_map_slot(&self->site_numbers, (uintptr_t)key);
    if (!slot || (!*slot && !MAKE_ROOM(self->sites, self->site_count, self->site_capacity))) {
        lki_out_of_memory(self->launch, "the checker");
        return 0;
    }
    if (!*slot && self->site_count < MAX_SITES) {
        self->sites[self->site_count] =
            is_text ? (site_state){.text = key} : (site_state){.code = key};
        *slot = (void *)(uintptr_t)self->site_count++;
    }
    return (unsigned)(uintptr_t)*slot;
}

void lki_free_sites(checker *self)
{
    for (size_t i = 0; i < self->site_count; i++)
        free(self->sites[i].unwritten);
    free(self->sites);
    lki_map_clear(&self->site_numbers, false);
}
