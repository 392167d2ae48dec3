/* The calls that copy and fill, and which of them the host waits for. */
#include "exec/capture.h"
#include "exec/memory.h"
#include "exec/modules.h"

static bool is_on_device(const void *address)
{
    memory_kind kind = memory_at(address).kind;
    return kind == ON_DEVICE || kind == VARIABLES;
}

/* ROCm returns at once from a blocking call that stays on the device, and waits in an asynchronous
 * one that writes pageable memory. */
static hip_error transfer(work *job, hip_stream *stream, bool blocks)
{
    if (blocks)
        PASS(refuse_during_any_capture(hipErrorStreamCaptureImplicit));
    PASS(submit(stream, job));
    PASS(find_stream(&stream));
    if (job->kind == NO_WORK || stream->capture)
        return hipSuccess;
    const transfer_work *done = &job->transfer;
    bool waits = blocks ? !is_on_device(done->to) || (done->from && !is_on_device(done->from))
                        : memory_at(done->to).kind == PAGEABLE;
    return waits ? error_of(lk_stream_synchronize(stream->queue)) : hipSuccess;
}

static hip_error copy_bytes(void *to, const void *from, size_t bytes, int kind, hip_stream *stream,
                            bool blocks)
{
    work job;
    PASS(plan_copy(&job, to, from, bytes, kind));
    return transfer(&job, stream, blocks);
}

static hip_error copy_box(const hip_copy_3d *copy, hip_stream *stream, bool blocks)
{
    work job;
    PASS(plan_copy_3d(&job, copy));
    return transfer(&job, stream, blocks);
}

static hip_error copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                           size_t width, size_t height, int kind, hip_stream *stream, bool blocks)
{
    return copy_box(&(hip_copy_3d){.from.memory = {(void *)from, from_pitch, width, height},
                                   .to.memory = {to, to_pitch, width, height},
                                   .extent = {width, height, 1},
                                   .kind = kind},
                    stream, blocks);
}

static hip_error fill_rows(void *to, size_t pitch, unsigned value, unsigned element_bytes,
                           size_t width, size_t height, hip_stream *stream, bool blocks)
{
    work job;
    PASS(plan_fill(&job, &(hip_fill_node){to, element_bytes, height, pitch, value, width}));
    return transfer(&job, stream, blocks);
}

static hip_error fill_box(hip_pitched to, int value, hip_extent extent, hip_stream *stream,
                          bool blocks)
{
    for (size_t z = 0; z < extent.depth; z++)
        PASS(fill_rows((char *)to.pointer + z * to.pitch * to.height, to.pitch, (unsigned)value, 1,
                       extent.width, extent.height, stream, blocks));
    return hipSuccess;
}

static hip_error copy_symbol(const void *symbol, size_t offset, void *to, const void *from,
                             size_t bytes, int kind, hip_stream *stream, bool blocks)
{
    char *start;
    size_t size;
    PASS(find_registered_variable(symbol, &start, &size));
    VALID(offset <= size && bytes <= size - offset && (to || from || !bytes));
    return copy_bytes(to ? to : start + offset, from ? from : start + offset, bytes, kind, stream,
                      blocks);
}

/* Defines a blocking call and its asynchronous twin, and the forms of both that a program gets
 * when its default stream is per thread. */
#define TRANSFER_CALLS(name, function, parameters, ...)                                        \
    TRANSFER_CALL(name, function, parameters, (__VA_ARGS__, NULL, true))                       \
    TRANSFER_CALL(name##_spt, function, parameters, (__VA_ARGS__, HIP_THREAD_STREAM, true))    \
    TRANSFER_CALL(name##Async, function, WITH_STREAM parameters, (__VA_ARGS__, stream, false)) \
    TRANSFER_CALL(name##Async_spt, function, WITH_STREAM parameters,                           \
                  (__VA_ARGS__, stream ? stream : HIP_THREAD_STREAM, false))
#define WITH_STREAM(...) (__VA_ARGS__, hip_stream * stream)
#define TRANSFER_CALL(name, function, parameters, arguments) \
    HIP_API name parameters                                  \
    {                                                        \
        ENTER();                                             \
        return function arguments;                           \
    }

/* clang-format off */
TRANSFER_CALLS(hipMemcpy, copy_bytes, (void *to, const void *from, size_t bytes, int kind), to, from, bytes, kind)
TRANSFER_CALLS(hipMemcpyHtoD, copy_bytes, (void *to, const void *from, size_t bytes), to, from, bytes, HIP_COPY_DEFAULT)
TRANSFER_CALLS(hipMemcpyDtoH, copy_bytes, (void *to, const void *from, size_t bytes), to, from, bytes, HIP_COPY_DEFAULT)
TRANSFER_CALLS(hipMemcpyDtoD, copy_bytes, (void *to, const void *from, size_t bytes), to, from, bytes, HIP_COPY_DEFAULT)
TRANSFER_CALLS(hipMemcpy2D, copy_rows,
               (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, int kind),
               to, to_pitch, from, from_pitch, width, height, kind)
TRANSFER_CALLS(hipMemcpy3D, copy_box, (const hip_copy_3d *copy), copy)
TRANSFER_CALLS(hipMemcpyToSymbol, copy_symbol,
               (const void *symbol, const void *from, size_t bytes, size_t offset, int kind),
               symbol, offset, NULL, from, bytes, kind)
TRANSFER_CALLS(hipMemcpyFromSymbol, copy_symbol,
               (void *to, const void *symbol, size_t bytes, size_t offset, int kind),
               symbol, offset, to, NULL, bytes, kind)
TRANSFER_CALLS(hipMemset, fill_rows, (void *to, int value, size_t count), to, 0, (unsigned)value, 1, count, 1)
TRANSFER_CALLS(hipMemsetD8, fill_rows, (void *to, uint8_t value, size_t count), to, 0, value, 1, count, 1)
TRANSFER_CALLS(hipMemsetD16, fill_rows, (void *to, uint16_t value, size_t count), to, 0, value, 2, count, 1)
TRANSFER_CALLS(hipMemsetD32, fill_rows, (void *to, unsigned value, size_t count), to, 0, value, 4, count, 1)
TRANSFER_CALLS(hipMemset2D, fill_rows, (void *to, size_t pitch, int value, size_t width, size_t height),
               to, pitch, (unsigned)value, 1, width, height)
TRANSFER_CALLS(hipMemset3D, fill_box, (hip_pitched to, int value, hip_extent extent), to, value, extent)
TRANSFER_CALL(hipMemcpyWithStream, copy_bytes, (void *to, const void *from, size_t bytes, int kind, hip_stream *stream),
              (to, from, bytes, kind, stream, true))
/* clang-format on */
