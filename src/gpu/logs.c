/* Empties the logs in which AMD kernels print and record failed assertions. */
#include "gpu/gpu.h"

#include "runtime/print.h"

#include <stdlib.h>

static lk_status fetch(lk_stream *stream, void *to, gpu_pointer from, size_t bytes)
{
    lk_device *device = stream->device;
    lk_status status = ON_DEVICE(device, "reading a kernel's log",
                                 driver.download(to, from, bytes, stream->native));
    /* Even after a failure, since the copy may have started. */
    lk_status waited =
        ON_DEVICE(device, "reading a kernel's log", driver.stream_synchronize(stream->native));
    return status == LK_OK ? waited : status;
}

static lk_status report(const lk_device *device, const char *kernel, const lki_log *log)
{
    const lki_log_head *head = &log->head;
    lki_print_log_of(kernel, log);
    if (!head->failures)
        return LK_OK;
    return FAIL(LK_ERROR_KERNEL,
                "failed assertion in kernel %s on %s at %.*s, by block (%d, %d, %d), thread %d",
                kernel, device->listing->name, (int)sizeof head->failure, head->failure,
                head->block[0], head->block[1], head->block[2], head->thread);
}

static lk_status take_log(lk_stream *stream, const loaded_kernel *loaded, lki_log *copy)
{
    lk_device *device = stream->device;
    /* The kernel may also be running on another stream. */
    TRY(ON_DEVICE(device, "waiting for kernels", driver.synchronize()));
    TRY(fetch(stream, copy, loaded->log, sizeof *copy));
    TRY(ON_DEVICE(device, "emptying a kernel's log",
                  driver.fill(loaded->log, 0, sizeof copy->head, stream->native)));
    TRY(ON_DEVICE(device, "emptying a kernel's log", driver.stream_synchronize(stream->native)));
    return report(device, loaded->kernel->name, copy);
}

static lk_status read_log(lk_stream *stream, const loaded_kernel *loaded)
{
    lki_log_head head = {0};
    TRY(fetch(stream, &head, loaded->log, sizeof head));
    if (!head.used && !head.failures)
        return LK_OK;
    lki_log *copy = calloc(1, sizeof *copy);
    if (!copy)
        return NO_HOST_MEMORY("a kernel's log");
    lk_status status = take_log(stream, loaded, copy);
    free(copy);
    return status;
}

lk_status OWN(read_logs)(lk_stream *stream)
{
    gpu_state *state = stream->device->state;
    if (!state->has_logs)
        return LK_OK;
    lk_status status = LK_OK;
    pthread_mutex_lock(&state->lock);
    for (size_t i = 0; i < state->count; i++) {
        lk_status own = state->kernels[i].log ? read_log(stream, &state->kernels[i]) : LK_OK;
        status = own == LK_OK ? status : own;
    }
    pthread_mutex_unlock(&state->lock);
    return status;
}
