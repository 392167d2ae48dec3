/* Which memory an address belongs to, and the findings when it belongs to none. */
#include "emu/check/checker.h"

#include "emu/host/guard.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>

const char lki_a_binding[] = "binding";

void lki_describe_bytes(const region *where, const char *address, char *text, size_t capacity)
{
    ptrdiff_t offset = address - where->start;
    if (where->allocation && !where->allocation->number)
        snprintf(text, capacity, "address %#tx of the code object", offset);
    else if (where->allocation)
        lki_describe_allocation(where->allocation, offset, text, capacity);
    else if (where->array->is_all)
        snprintf(text, capacity, "byte %td of the block's LDS (%zu bytes)", offset, where->bytes);
    else if (where->array->name)
        snprintf(text, capacity, "byte %td of LDS array '%s' (%zu bytes, declared at %s)", offset,
                 where->array->name, where->bytes, where->array->site);
    else
        snprintf(text, capacity, "byte %td of the LDS sized at launch (%zu bytes)", offset,
                 where->bytes);
}

void lki_forget_regions(checker *self)
{
    for (int i = 0; i < REGION_CACHE; i++)
        self->regions[i].bytes = 0;
    for (int i = 0; i < SITE_CACHE; i++)
        self->site_cache[i].code = NULL;
}

static region nearest_array(emu_block *block, const char *address)
{
    ptrdiff_t offset = address - block->mapping;
    const emu_shared_array *array = block->arrays;
    for (int i = 1; i < block->array_count; i++)
        if (offset >= (ptrdiff_t)block->arrays[i].offset - EMU_SHARED_GAP / 2 ||
            (i == 1 && !array->bytes && offset < array->offset))
            array = &block->arrays[i];
    return (region){.start = block->mapping + array->offset,
                    .bytes = array->bytes,
                    .origin = block->mapping,
                    .pages = block->check->shared_pages,
                    .written = block->check->shared_written,
                    .array = array};
}

static region of_allocation(emu_block *block, lki_allocation *allocation)
{
    if (!allocation->shadow) {
        size_t pages = allocation->bytes / PAGE_BYTES + 1;
        allocation->shadow = calloc(pages, sizeof(shadow_page));
        if (!allocation->shadow || !lki_open_guard(allocation)) {
            lki_out_of_memory(block->launch, "the checker");
            lki_abandon();
        }
    }
    return (region){.start = allocation->address,
                    .bytes = allocation->bytes,
                    .origin = allocation->address,
                    .pages = allocation->shadow,
                    .written = allocation->written,
                    .allocation = allocation};
}

static int holds_constant(struct dl_phdr_info *image, size_t size, void *address)
{
    (void)size;
    for (int i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &image->dlpi_phdr[i];
        bool read_only =
            part->p_type == PT_GNU_RELRO || (part->p_type == PT_LOAD && !(part->p_flags & PF_W));
        if (read_only && (uintptr_t)address - image->dlpi_addr - part->p_vaddr < part->p_memsz)
            return 1;
    }
    return 0;
}

static const region *keep(checker *self, region found)
{
    region *cached = &self->regions[self->next_region++ % REGION_CACHE];
    *cached = found;
    return cached;
}

const region *lki_keep_region(emu_block *block, lki_allocation *allocation)
{
    return keep(block->launch->checker, of_allocation(block, allocation));
}

static const region *require_inside(emu_block *block, region found, const char *address,
                                    size_t bytes, emu_place place)
{
    size_t offset = (uintptr_t)address - (uintptr_t)found.start;
    bool freed = found.allocation && found.allocation->freed;
    if (freed || offset > found.bytes || bytes > found.bytes - offset) {
        char where[512];
        lki_describe_bytes(&found, address, where, sizeof where);
        const char *kind = freed                         ? "use after free"
                           : place.what == lki_a_binding ? "buffer larger than its memory"
                           : found.allocation            ? "access outside an allocation"
                                                         : "access outside an LDS array";
        lki_report(block->launch, kind, &place, NULL, "%zu bytes at %s", bytes, where);
        lki_abandon();
    }
    return keep(block->launch->checker, found);
}

const region *lki_find_allocation(emu_block *block, const char *address, size_t bytes,
                                  const char *what, const void *code)
{
    emu_place place = lki_here(what, code, NULL);
    lki_allocation *allocation = lki_allocation_at(&block->launch->device->allocations, address);
    if (!allocation) {
        lki_report(block->launch, "host or wild pointer", &place, NULL,
                   "%p is not in or near any allocation of this device", (const void *)address);
        lki_abandon();
    }
    return require_inside(block, of_allocation(block, allocation), address, bytes, place);
}

const region *lki_find_region(emu_block *block, const char *address, size_t bytes, const char *what,
                              const void *code)
{
    emu_place place = lki_here(what, code, NULL);
    emu_block *owner = lki_owner_of_lds(block, address, place);
    if (owner)
        return require_inside(block, nearest_array(owner, address), address, bytes, place);
    /* The lanes' stacks, and the tables of constants in the kernel's own code. */
    if (!lki_allocation_at(&block->launch->device->allocations, address) &&
        ((uintptr_t)address - (uintptr_t)block->mapping < block->mapping_bytes ||
         dl_iterate_phdr(holds_constant, (void *)address)))
        return NULL;
    return lki_find_allocation(block, address, bytes, what, code);
}
