/* Runs of an allocation's bytes, each with the latest call that touched it. */
#ifndef EMU_HOST_SPANS_H
#define EMU_HOST_SPANS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct byte_span {
    size_t start, end;
    uint64_t tick;
    struct call_site *site;
} byte_span;

/* In ascending order, and apart. A zeroed list is empty. */
typedef struct span_list {
    byte_span *spans;
    size_t count, capacity;
} span_list;

/* These two return false if there is no memory. The added span lies after all the others. */
bool lki_append_span(span_list *list, byte_span added);
/* Lays the newer spans over the list's own. */
bool lki_overlay_spans(span_list *list, const span_list *newer);

/* Finds the span of `older` with the latest tick, above `after`, that shares bytes with `newer`.
 * The result is cut to the first run of shared bytes. It has a tick of zero if there is none. */
byte_span lki_latest_overlap(const span_list *older, const span_list *newer, uint64_t after);

#endif
