/* Cases whose output is the point. A comment names each line that a case's report must cite. */
#include "cases.h"

#include <cassert>

enum { N = 256 };

__global__ void rotate(int *values)
{
    extern __shared__ int tile[];
    tile[threadIdx.x] = values[threadIdx.x];            /* missing_barrier, short_lds */
    values[threadIdx.x] = tile[(threadIdx.x + 64) % N]; /* missing_barrier */
}

CASE(missing_barrier)
{
    rotate<<<1, N, N * sizeof(int)>>>(upload(counting(N)));
}

CASE(short_lds)
{
    rotate<<<1, N, 128>>>(upload(counting(N)));
}

__global__ void fill(int *values, int value)
{
    values[threadIdx.x] = value; /* overrun, use_after_free, host_pointer */
}

CASE(overrun)
{
    fill<<<1, N>>>(allocate<int>(N - 1), 1);
}

CASE(use_after_free)
{
    int *values = allocate<int>(N);
    OK(hipFree(values));
    fill<<<1, N>>>(values, 1);
}

CASE(host_pointer)
{
    fill<<<1, N>>>(counting(N).data(), 1);
    OK(hipGetLastError());
    GIVES(hipDeviceSynchronize(), hipErrorIllegalAddress);
}

__global__ void fill_by_block(int *values)
{
    values[threadIdx.x] = blockIdx.x; /* two_blocks */
}

CASE(two_blocks)
{
    fill_by_block<<<2, N>>>(allocate<int>(N));
}

CASE(unset_download)
{
    download(allocate<int>(N), N);
}

CASE(missing_event)
{
    int *values = allocate<int>(N);
    fill<<<1, N, 0, new_stream()>>>(values, 1); /* missing_event */
    fill<<<1, N, 0, new_stream()>>>(values, 2); /* missing_event */
}

CASE(early_copy)
{
    int *values = allocate<int>(N), result;
    fill<<<1, N, 0, new_stream()>>>(values, 1);                      /* early_copy */
    OK(hipMemcpy(&result, values, sizeof result, hipMemcpyDefault)); /* early_copy */
}

CASE(missing_edge)
{
    hipStream_t origin = new_stream(), branch = new_stream();
    int *values = allocate<int>(N);
    hipGraph_t graph;
    hipGraphExec_t runnable;
    OK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
    OK(hipStreamWaitEvent(branch, mark(origin), 0));
    fill<<<1, N, 0, origin>>>(values, 1); /* missing_edge */
    fill<<<1, N, 0, branch>>>(values, 2); /* missing_edge */
    OK(hipStreamWaitEvent(origin, mark(branch), 0));
    OK(hipStreamEndCapture(origin, &graph));
    OK(hipGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
    OK(hipGraphLaunch(runnable, origin));
}

__global__ void talk(const char *word)
{
    if (threadIdx.x % 100 == 0)
        printf("%u.%03u %s %-5.2f|%c %lld %#x%%\n", +blockIdx.x, +threadIdx.x, word, 1.5, 'z',
               -(1LL << 40), 255);
}

CASE(printing)
{
    const char word[] = "a text that takes more than the seven words of one packet to send whole";
    talk<<<2, N>>>(upload(std::vector<char>(word, word + sizeof word)));
    OK(hipDeviceSynchronize());
}

__global__ void insist(int limit)
{
    assert(threadIdx.x < limit); /* failed_assertion */
}

CASE(failed_assertion)
{
    insist<<<1, N>>>(N);
    OK(hipDeviceSynchronize());
    insist<<<1, N>>>(N - 1);
    GIVES(hipDeviceSynchronize(), hipErrorLaunchFailure);
}

CASE(missing_call)
{
    hipArray_t array;
    hipChannelFormatDesc format = hipCreateChannelDesc<float>();
    GIVES(hipMallocArray(&array, &format, 4, 4, 0), hipErrorNotSupported);
}

CASE(missing_target)
{
    fill<<<1, N>>>(allocate<int>(N), 1);
    GIVES(hipGetLastError(), hipErrorNoBinaryForGpu);
}
