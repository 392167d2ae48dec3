/* The simulator as a back end. Memory, streams and events are the emulator's. */
#include "emu/backend.h"

#include "sim/check/check.h"
#include "sim/kernels.h"
#include "sim/load/llvm.h"
#include "sim/model/model.h"

#include <stdio.h>

static lk_status describe(lki_listing *listing)
{
    lki_describe_cpu_device(listing, "CPU simulator of machine code");
    return LK_OK;
}

static lk_status open_device(lk_device *device)
{
    TRY(lki_load_llvm());
    TRY(lki_open_cpu_device(device, sizeof(sim_device)));
    lk_status status = lki_open_model(device);
    if (status == LK_OK)
        pthread_mutex_init(&((sim_device *)device->state)->lock, NULL);
    else
        lki_close_cpu_device(device);
    return status;
}

static void close_device(lk_device *device)
{
    lki_close_model(device);
    lki_unload_sim_kernels(device);
    pthread_mutex_destroy(&((sim_device *)device->state)->lock);
    lki_close_cpu_device(device);
}

/* The bytes arrive even with a finding. */
static lk_status copy(lk_stream *stream, lki_transfer kind, void *to, const void *from,
                      size_t bytes)
{
    TRY(lki_cpu_copy(stream, kind, to, from, bytes));
    return kind == LKI_DOWNLOAD ? lki_check_download(stream->device, from, bytes) : LK_OK;
}

const lki_backend lki_sim_backend = {
    .prefix = "sim",
    .image = LKI_CODE_OBJECT,
    .runs_on_cpu = true,
    .can_check = true,
    .can_model = true,
    .models = lki_is_amd,
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .copy = copy,
    .launch = lki_sim_launch,
    .unload = lki_unload_sim_code,
    LKI_CPU_CALLS,
};
