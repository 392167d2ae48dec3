#include "emu/host/spans.h"

#include "runtime/grow.h"

bool lki_append_span(span_list *list, byte_span added)
{
    byte_span *last = list->count ? &list->spans[list->count - 1] : NULL;
    if (last && last->end == added.start && last->tick == added.tick) {
        last->end = added.end;
        return true;
    }
    if (!MAKE_ROOM(list->spans, list->count, list->capacity))
        return false;
    list->spans[list->count++] = added;
    return true;
}

static size_t first_ending_after(const span_list *list, size_t offset)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->spans[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static byte_span cut_to(byte_span whole, size_t start, size_t end)
{
    whole.start = whole.start > start ? whole.start : start;
    whole.end = whole.end < end ? whole.end : end;
    return whole;
}

/* Appends what the spans from *next to `last` hold of a gap, and moves *next past those that end in
 * it. */
static bool keep_gap(span_list *merged, const span_list *list, size_t *next, size_t last,
                     size_t start, size_t end)
{
    for (; *next < last && list->spans[*next].start < end; ++*next) {
        byte_span kept = cut_to(list->spans[*next], start, end);
        if (kept.start < kept.end && !lki_append_span(merged, kept))
            return false;
        if (list->spans[*next].end > end)
            break;
    }
    return true;
}

static bool splice(span_list *list, size_t first, size_t last, const span_list *middle)
{
    size_t count = list->count - (last - first) + middle->count;
    while (list->capacity < count)
        if (!MAKE_ROOM(list->spans, list->capacity, list->capacity))
            return false;
    memmove(list->spans + first + middle->count, list->spans + last,
            (list->count - last) * sizeof *list->spans);
    memcpy(list->spans + first, middle->spans, middle->count * sizeof *list->spans);
    list->count = count;
    return true;
}

/* Only the spans that lie among the newer ones are rebuilt, so a small call stays cheap. */
bool lki_overlay_spans(span_list *list, const span_list *newer)
{
    size_t first = first_ending_after(list, newer->spans[0].start), next = first, gap = 0;
    size_t last = first_ending_after(list, newer->spans[newer->count - 1].end);
    last += last < list->count;
    span_list merged = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < newer->count; gap = newer->spans[i++].end)
        whole = keep_gap(&merged, list, &next, last, gap, newer->spans[i].start) &&
                lki_append_span(&merged, newer->spans[i]);
    whole = whole && keep_gap(&merged, list, &next, last, gap, SIZE_MAX) && merged.spans &&
            splice(list, first, last, &merged);
    free(merged.spans);
    return whole;
}

byte_span lki_latest_overlap(const span_list *older, const span_list *newer, uint64_t after)
{
    byte_span latest = {0};
    size_t i = first_ending_after(older, newer->spans[0].start), j = 0;
    while (i < older->count && j < newer->count) {
        byte_span shared = cut_to(older->spans[i], newer->spans[j].start, newer->spans[j].end);
        if (shared.start < shared.end && shared.tick > after && shared.tick > latest.tick)
            latest = shared;
        if (older->spans[i].end <= newer->spans[j].end)
            i++;
        else
            j++;
    }
    return latest;
}
