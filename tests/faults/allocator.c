#include "allocator.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Hidden from LeakSanitizer, which would take this table for a use of them. */
static uintptr_t live[1 << 16];
static int live_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int requests_left = -1;
static _Thread_local bool mapping_is_new;

void fail_request(int n)
{
    requests_left = n;
}

bool stop_failing(void)
{
    return atomic_exchange(&requests_left, -1) == 0;
}

int live_allocations(void)
{
    return live_count;
}

static bool is_due(void)
{
    pthread_mutex_lock(&lock);
    bool due = requests_left > 0 ? --requests_left == 0 : false;
    pthread_mutex_unlock(&lock);
    errno = due ? ENOMEM : errno;
    return due;
}

static void *note(void *memory)
{
    pthread_mutex_lock(&lock);
    if (memory && memory != MAP_FAILED)
        live[live_count++] = ~(uintptr_t)memory;
    pthread_mutex_unlock(&lock);
    return memory;
}

static void *forget(void *memory)
{
    pthread_mutex_lock(&lock);
    for (int i = live_count - 1; i >= 0; i--)
        if (live[i] == ~(uintptr_t)memory) {
            live[i] = live[--live_count];
            break;
        }
    pthread_mutex_unlock(&lock);
    return memory;
}

#define WRAP(name) \
    __typeof__(name) real_##name __asm__("__real_" #name), wrapped_##name __asm__("__wrap_" #name)

/* clang-format off */
WRAP(malloc); WRAP(calloc); WRAP(aligned_alloc); WRAP(realloc); WRAP(reallocarray); WRAP(strdup);
WRAP(free); WRAP(mmap); WRAP(mprotect); WRAP(munmap); WRAP(pthread_create);

void *wrapped_malloc(size_t n) { return is_due() ? NULL : note(real_malloc(n)); }
void *wrapped_calloc(size_t count, size_t n) { return is_due() ? NULL : note(real_calloc(count, n)); }
void *wrapped_aligned_alloc(size_t to, size_t n) { return is_due() ? NULL : note(real_aligned_alloc(to, n)); }
void *wrapped_realloc(void *old, size_t n) { return is_due() ? NULL : note(real_realloc(forget(old), n)); }
void *wrapped_reallocarray(void *old, size_t count, size_t n) { return wrapped_realloc(old, count * n); }
char *wrapped_strdup(const char *text) { return is_due() ? NULL : note(real_strdup(text)); }
void wrapped_free(void *memory) { real_free(forget(memory)); }
int wrapped_munmap(void *memory, size_t n) { return real_munmap(forget(memory), n); }
/* clang-format on */

void *wrapped_mmap(void *at, size_t n, int protection, int flags, int file, off_t offset)
{
    mapping_is_new = true;
    return is_due() ? MAP_FAILED : note(real_mmap(at, n, protection, flags, file, offset));
}

/* One stack's guard stands for all those of its mapping. */
int wrapped_mprotect(void *at, size_t n, int protection)
{
    bool fails = mapping_is_new && is_due();
    mapping_is_new = false;
    return fails ? -1 : real_mprotect(at, n, protection);
}

int wrapped_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*start)(void *), void *argument)
{
    return is_due() ? EAGAIN : real_pthread_create(thread, attributes, start, argument);
}
