/* Bugs in the calls round a correct kernel. */
#include "host.h"

#include <stdio.h>

static lk_status two_writers(const host_setting *given)
{
    check(lk_copy(given->first, LK_F32, given->out, given->in, N)); /* here */
    check(lk_memset(given->second, given->out, 0, sizeof(float)));  /* here */
    return lk_stream_synchronize(given->second);
}

static lk_status two_writers_fixed(const host_setting *given)
{
    check(lk_copy(given->first, LK_F32, given->out, given->in, N));
    check(lk_stream_synchronize(given->first));
    check(lk_memset(given->second, given->out, 0, sizeof(float)));
    return lk_stream_synchronize(given->second);
}

static lk_status missing_event(const host_setting *given)
{
    float results[N];
    check(lk_softmax(given->first, LK_F32, given->out, given->in, 1, N));   /* here */
    return lk_download(given->second, results, given->out, sizeof results); /* here */
}

static lk_status missing_event_fixed(const host_setting *given)
{
    float results[N];
    check(lk_softmax(given->first, LK_F32, given->out, given->in, 1, N));
    check(lk_event_record(given->event, given->first));
    check(lk_stream_wait(given->second, given->event));
    return lk_download(given->second, results, given->out, sizeof results);
}

static lk_status host_reads_device(const host_setting *given)
{
    printf("%g\n", given->in[0]); /* here */
    return lk_stream_synchronize(given->first);
}

static lk_status host_reads_device_fixed(const host_setting *given)
{
    float value;
    check(lk_download(given->first, &value, given->in, sizeof value));
    printf("%g\n", value);
    return lk_stream_synchronize(given->first);
}

const host_bug host_bugs[] = {
    {"two_writers", two_writers},
    {"two_writers_fixed", two_writers_fixed},
    {"missing_event", missing_event},
    {"missing_event_fixed", missing_event_fixed},
    {"host_reads_device", host_reads_device},
    {"host_reads_device_fixed", host_reads_device_fixed},
    {NULL, NULL},
};
