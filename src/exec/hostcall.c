/* The layouts are those that ROCm's device library expects. A wave takes a packet from the free
 * stack, pushes it on the ready stack, rings the doorbell and spins. The doorbell has a mailbox, so
 * the wave also sends an interrupt, at which the simulator calls us. */
#include "exec/hostcall.h"

#include "runtime/grow.h"
#include "runtime/print.h"

#include <sys/mman.h>

/* More than the waves that can be resident at once. */
enum { PACKETS = 2048, SLOT_WORDS = 8 };

typedef struct packet_header {
    uint64_t next, lanes;
    uint32_t service;
    _Atomic uint32_t control;
} packet_header;

typedef uint64_t packet_payload[MAX_LANES][SLOT_WORDS];

typedef struct buffer {
    packet_header *headers;
    packet_payload *payloads;
    void *doorbell;
    uint64_t free_stack;
    _Atomic uint64_t ready_stack;
    uint64_t index_mask;

    _Alignas(64) struct {
        int64_t kind, value;
        uint64_t *mailbox;
        uint32_t event_id, rest[9];
    } signal;
    uint64_t mailbox;
    packet_header own_headers[PACKETS];
    _Alignas(64) packet_payload own_payloads[PACKETS];
} buffer;

/* One lane's call of printf, which takes a packet for each seven words. */
typedef struct message {
    uint64_t *words;
    size_t count, capacity;
    bool is_open;
    size_t next_free; /* counted from 1 */
} message;

static buffer *shared;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the messages */
static message *messages;
static size_t message_count, message_capacity, first_free;

void reset_hostcalls(void)
{
    if (!shared)
        return;
    /* A link is an index with a tag above it, and zero is the end, so packet 0 starts with a tag.
     */
    for (uint64_t i = 0; i < PACKETS; i++)
        shared->own_headers[i].next = i == 0 ? 0 : i == 1 ? PACKETS : i - 1;
    shared->free_stack = PACKETS - 1;
    shared->ready_stack = 0;
}

span hostcall_buffer(void)
{
    enum { USER_SIGNAL = 1 };
    if (!shared) {
        buffer *made =
            mmap(NULL, sizeof *made, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (made == MAP_FAILED)
            return (span){0};
        made->headers = made->own_headers;
        made->payloads = made->own_payloads;
        made->doorbell = &made->signal;
        made->index_mask = PACKETS - 1;
        made->signal.kind = USER_SIGNAL;
        made->signal.mailbox = &made->mailbox;
        shared = made;
        reset_hostcalls();
    }
    return (span){(uintptr_t)shared, sizeof *shared};
}

static message *open_message(void)
{
    if (!first_free && !MAKE_ROOM(messages, message_count, message_capacity))
        return NULL;
    message *opened = &messages[first_free ? first_free - 1 : message_count++];
    if (!first_free)
        *opened = (message){0};
    first_free = opened->next_free;
    opened->count = 0;
    opened->is_open = true;
    return opened;
}

/* The first word chooses the stream. Returns what printf does. */
static int64_t print(message *whole)
{
    char *text = NULL;
    size_t length = 0;
    FILE *memory = whole->count ? open_memstream(&text, &length) : NULL;
    if (!memory)
        return -1;
    lki_print_message(memory, whole->words + 1, whole->count - 1);
    FILE *to = whole->words[0] & 1 ? stderr : stdout;
    bool is_written =
        fclose(memory) == 0 && fwrite(text, 1, length, to) == length && fflush(to) == 0;
    free(text);
    return is_written ? (int64_t)length : -1;
}

static const char *take_part(uint64_t *slot)
{
    enum { BEGINS = 1, ENDS = 2, LENGTH_SHIFT = 5, ID_SHIFT = 8 };
    uint64_t descriptor = slot[0], id = descriptor >> ID_SHIFT;
    message *own = descriptor & BEGINS ? open_message() : id < message_count ? &messages[id] : NULL;
    if (!own || !own->is_open)
        return "a packet of printf belongs to no message";
    for (uint64_t i = 0; i < (descriptor >> LENGTH_SHIFT & 7); i++) {
        if (!MAKE_ROOM(own->words, own->count, own->capacity))
            return "out of host memory for printf";
        own->words[own->count++] = slot[1 + i];
    }
    slot[0] = (descriptor & ((1 << ID_SHIFT) - 1) & ~(uint64_t)BEGINS) | (uint64_t)(own - messages)
                                                                             << ID_SHIFT;
    if (descriptor & ENDS) {
        slot[0] = (uint64_t)print(own);
        own->is_open = false;
        own->next_free = first_free;
        first_free = (size_t)(own - messages) + 1;
    }
    return NULL;
}

const char *serve_hostcalls(void)
{
    enum { PRINTF = 2, IS_READY = 1 };
    const char *problem = NULL;
    pthread_mutex_lock(&lock);
    uint64_t link = shared ? atomic_exchange(&shared->ready_stack, 0) : 0;
    for (int served = 0; link && !problem && served < PACKETS; served++) {
        packet_header *header = &shared->own_headers[link % PACKETS];
        if (header->service != PRINTF)
            problem = "of the host's services only printf is supported, and malloc is not";
        LKI_EACH_LANE (lane, header->lanes)
            problem = problem ? problem : take_part(shared->own_payloads[link % PACKETS][lane]);
        link = header->next;
        header->control &= ~(uint32_t)IS_READY;
    }
    pthread_mutex_unlock(&lock);
    return problem;
}
