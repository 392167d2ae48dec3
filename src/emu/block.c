#include "emu/block.h"

#include "emu/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ARGUMENT_SPAN = 64 << 10, GUARD_BYTES = 64 << 10, STACKS = EMU_SHARED_SPAN + ARGUMENT_SPAN };

/* An odd number of pages, so that the stacks do not share cache sets. */
static size_t stack_stride(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (((GUARD_BYTES + EMU_STACK_BYTES) / page + 1) | 1) * page;
}

bool lki_is_stack_guard(const emu_block *block, const void *address)
{
    size_t offset = (uintptr_t)address - (uintptr_t)block->mapping;
    return offset >= STACKS && offset < block->mapping_bytes &&
           (offset - STACKS) % stack_stride() < GUARD_BYTES;
}

/* Mappings are the process's, so all devices share one pool. */
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static emu_block *idle_blocks;
static _Atomic int mapped_lanes;

static void destroy(emu_block *block)
{
    mapped_lanes -= block->capacity;
    if (block->mapping != MAP_FAILED)
        munmap(block->mapping, block->mapping_bytes);
    free(block->lanes);
    free(block->polls);
    free(block);
}

static emu_block *create(int threads)
{
    emu_block *block = aligned_alloc(_Alignof(emu_block), sizeof *block);
    if (!block)
        return NULL;
    mapped_lanes += threads;
    size_t stride = stack_stride();
    *block = (emu_block){.capacity = threads, .mapping_bytes = STACKS + (size_t)threads * stride};
    block->private_bytes = block->mapping_bytes - EMU_SHARED_SPAN;
    block->lanes = aligned_alloc(_Alignof(lki_lane),
                                 (size_t)(threads + LKI_LANES_AHEAD) * sizeof *block->lanes);
    block->polls = calloc((size_t)threads, sizeof *block->polls);
    block->mapping = mmap(NULL, block->mapping_bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    bool whole = block->lanes && block->polls && block->mapping != MAP_FAILED;
    for (int i = 0; whole && i < threads; i++)
        whole = mprotect(block->mapping + STACKS + (size_t)i * stride, GUARD_BYTES, PROT_NONE) == 0;
    if (whole)
        return block;
    destroy(block);
    return NULL;
}

static void shrink_pool(int most_lanes)
{
    while (idle_blocks && mapped_lanes > most_lanes) {
        emu_block *block = idle_blocks;
        idle_blocks = block->next;
        destroy(block);
    }
}

/* If no idle block has that size, this makes room for a new one. */
static emu_block *take_idle(int threads)
{
    pthread_mutex_lock(&pool_lock);
    emu_block **link = &idle_blocks;
    while (*link && (*link)->capacity != threads)
        link = &(*link)->next;
    emu_block *block = *link;
    if (block)
        *link = block->next;
    else
        shrink_pool(EMU_MAX_RESIDENT_LANES - threads);
    pthread_mutex_unlock(&pool_lock);
    return block;
}

static void prepare_lanes(emu_block *block, int threads, int wave_size)
{
    size_t stride = stack_stride();
    for (int i = 0; i < threads; i++) {
        char *top = block->mapping + STACKS + (size_t)(i + 1) * stride - (size_t)(i % 64) * 64;
#ifdef __x86_64__
        top -= 8; /* as after a call; no return address, which ends a backtrace */
        memset(top, 0, 8);
#endif
        block->lanes[i] =
            (lki_lane){.stack = top, .resume = (void *)block->launch->run_lanes, .thread = i};
    }
    memset(block->lanes + threads, 0, LKI_LANES_AHEAD * sizeof *block->lanes);
    block->wave_count = (threads + wave_size - 1) / wave_size;
    for (int i = 0; i < block->wave_count; i++) {
        int lanes = threads - i * wave_size < wave_size ? threads - i * wave_size : wave_size;
        block->waves[i] = (emu_wave){.lanes = block->lanes + (ptrdiff_t)i * wave_size,
                                     .all = UINT64_MAX >> (64 - lanes)};
        block->wave_order[i] = (uint8_t)i;
    }
}

static char *add_array(emu_block *block, emu_shared_array array, size_t alignment)
{
    array.offset = (block->shared_end + (uint32_t)alignment - 1) & -(uint32_t)alignment;
    block->shared_used += array.offset - block->shared_end + array.bytes;
    block->shared_end = array.offset + array.bytes + EMU_SHARED_GAP;
    block->arrays[block->array_count++] = array;
    return block->mapping + array.offset;
}

void lki_forget_arrays(emu_block *block)
{
    block->array_count = 0;
    block->shared_used = 0;
    block->shared_end = 16 * EMU_SHARED_GAP;
    memset((void *)block->visible.shared, 0, sizeof block->visible.shared);
    block->visible.launch_shared =
        add_array(block, (emu_shared_array){.bytes = block->launch->request->shared_bytes}, 128);
}

emu_block *lki_block_acquire(emu_launch *launch)
{
    const lki_launch *request = launch->request;
    emu_block *block = take_idle(request->threads);
    if (!block)
        block = create(request->threads);
    if (!block)
        return NULL;
    block->launch = launch;
    block->abandoned = false;
    block->fault.signal = 0;
    block->check = NULL;
    block->visible = (lki_block){
        .grid = {(int)request->grid.x, (int)request->grid.y, (int)request->grid.z},
        .threads = request->threads,
        .arguments =
            memcpy(block->mapping + EMU_SHARED_SPAN, request->arguments, request->argument_bytes),
    };
    lki_forget_arrays(block);
    prepare_lanes(block, request->threads, launch->arch->wave_size);
    return block;
}

/* There only if the program uses AddressSanitizer. */
extern void unpoison(const void *address, size_t bytes) __asm__("__asan_unpoison_memory_region")
    __attribute__((weak));

void lki_block_release(emu_block *block)
{
    /* The lanes of a stopped launch never returned, so their frames still have red zones. */
    if (unpoison && block->launch->stopped)
        unpoison(block->mapping, block->mapping_bytes);
    pthread_mutex_lock(&pool_lock);
    block->next = idle_blocks;
    idle_blocks = block;
    pthread_mutex_unlock(&pool_lock);
}

void lki_free_idle_blocks(void)
{
    pthread_mutex_lock(&pool_lock);
    shrink_pool(0);
    pthread_mutex_unlock(&pool_lock);
}

void *lk_emu_place_shared(int slot, size_t bytes, size_t alignment, const char *name,
                          const char *site)
{
    emu_block *block = lki_running_block();
    const lki_arch *arch = block->launch->arch;
    for (int rank = 0; rank < block->launch->cluster_blocks; rank++)
        block->peers[rank]->visible.shared[slot] = add_array(
            block->peers[rank],
            (emu_shared_array){.name = name, .site = site, .bytes = (uint32_t)bytes}, alignment);
    uint32_t at_launch = block->arrays[0].bytes;
    /* NVIDIA gives more than 48 KiB only to LDS that is sized at launch. */
    bool too_static = block->shared_used - at_launch > (uint32_t)arch->shared_array_bytes;
    if (too_static || block->shared_used > (uint32_t)arch->shared_bytes) {
        emu_place place = lki_here("declaration", NULL, site);
        char limit[48] = "";
        if (arch->shared_array_bytes < arch->shared_bytes)
            snprintf(limit, sizeof limit, ", of which arrays may take %d",
                     arch->shared_array_bytes);
        lki_report(block->launch, "too much LDS", &place, NULL,
                   "with '%s', arrays take %u bytes and the launch %u; %s has %d%s", name,
                   block->shared_used - at_launch, at_launch, arch->name, arch->shared_bytes,
                   limit);
        lki_abandon();
    }
    return block->visible.shared[slot];
}
