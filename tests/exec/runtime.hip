/* The host's side: queries, memory, streams and graphs. */
#include "cases.h"

#include <algorithm>
#include <cstring>
#include <thread>

enum { N = 256, BYTES = N * sizeof(int) };

__global__ void add(int *values, int amount)
{
    values[threadIdx.x] += amount;
}

__global__ void sum(int *out, const int *left, const int *right)
{
    out[threadIdx.x] = left[threadIdx.x] + right[threadIdx.x] - threadIdx.x;
}

static int attribute(hipDeviceAttribute_t which)
{
    int value;
    OK(hipDeviceGetAttribute(&value, which, 0));
    return value;
}

/* The figures are from the data sheet of one die of an MI250X. The argument is HIP's version. */
CASE(the_device_is_one_simulated_gpu)
{
    struct {
        hipDeviceProp_t all;
        int guard = 77;
    } given;
    const hipDeviceProp_t &all = given.all;
    int count, version;
    OK(hipGetDeviceCount(&count));
    OK(hipRuntimeGetVersion(&version));
    OK(hipGetDeviceProperties(&given.all, 0));
    EXPECT(count == 1 && version / 10000000 == std::atoi(case_arguments[0]) && given.guard == 77);
    EXPECT(std::strstr(all.name, "simulator") && !std::strncmp(all.gcnArchName, "gfx90a:", 7));
    EXPECT(all.major == 9 && all.minor == 0 && all.warpSize == 64 && all.clockRate == 1700000);
    EXPECT(all.multiProcessorCount == 110 && all.l2CacheSize == 8 << 20);
    EXPECT(all.sharedMemPerBlock == 65536 && all.maxSharedMemoryPerMultiProcessor == 65536);
    EXPECT(all.maxThreadsPerBlock == 1024 && all.maxThreadsDim[2] == 1024);
    EXPECT(all.maxGridSize[0] == INT32_MAX && all.totalGlobalMem > 1 << 20);
    EXPECT(all.managedMemory && all.canMapHostMemory && all.concurrentManagedAccess);
    EXPECT(all.arch.hasDoubles && !all.arch.hasDynamicParallelism && !all.cooperativeLaunch);
    EXPECT(attribute(hipDeviceAttributeWarpSize) == 64);
    EXPECT(attribute(hipDeviceAttributeMultiprocessorCount) == 110);
    EXPECT(attribute(hipDeviceAttributeMaxSharedMemoryPerBlock) == 65536);
    EXPECT(attribute(hipDeviceAttributeMaxThreadsPerBlock) == 1024);
    EXPECT(attribute(hipDeviceAttributeMaxGridDimX) == INT32_MAX);
    EXPECT(attribute(hipDeviceAttributeComputeCapabilityMajor) == 9);
    EXPECT(attribute(hipDeviceAttributeClockRate) == all.clockRate);
    EXPECT(attribute(hipDeviceAttributeMemoryBusWidth) == all.memoryBusWidth);
    EXPECT(attribute(hipDeviceAttributeManagedMemory) == 1);
    EXPECT(attribute(hipDeviceAttributeCooperativeLaunch) == 0);
    GIVES(hipSetDevice(1), hipErrorInvalidDevice);
}

CASE(copies_and_fills_go_where_they_are_told)
{
    int *first = upload(counting(N)), *second = allocate<int>(N);
    OK(hipMemcpy(second, first, BYTES, hipMemcpyDefault));
    OK(hipMemset(second, 0x101, 4));
    OK(hipMemsetD16((hipDeviceptr_t)(second + 1), 0x1234, 2));
    OK(hipMemsetD32((hipDeviceptr_t)(second + 2), -9, 1));
    EXPECT(download(second, 4) == std::vector<int>({0x01010101, 0x12341234, -9, 3}));
    GIVES(hipMemcpy(second + 1, first, BYTES, hipMemcpyDefault), hipErrorInvalidValue);
    OK(hipFree(first));
    GIVES(hipFree(first), hipErrorInvalidValue);
    GIVES(hipMalloc(&first, 1UL << 60), hipErrorOutOfMemory);
    OK(hipFree(nullptr));
}

CASE(pitched_copies_take_a_box)
{
    std::vector<int> host = counting(4 * 3 * 2), corner(4);
    hipMemcpy3DParms copy = {};
    copy.extent = make_hipExtent(16, 3, 2);
    copy.srcPtr = make_hipPitchedPtr(host.data(), 16, 16, 3);
    copy.kind = hipMemcpyHostToDevice;
    OK(hipMalloc3D(&copy.dstPtr, copy.extent));
    OK(hipMemcpy3D(&copy));
    size_t pitch = copy.dstPtr.pitch;
    char *last_rows = (char *)copy.dstPtr.ptr + 4 * pitch;
    OK(hipMemset2D(last_rows + 12, pitch, 0, 4, 1));
    OK(hipMemcpy2D(corner.data(), 8, last_rows + 8, pitch, 8, 2, hipMemcpyDeviceToHost));
    EXPECT(pitch > 16 && corner == std::vector<int>({18, 0, 22, 23}));
}

CASE(kernels_reach_pinned_registered_and_managed_memory)
{
    static int own[N];
    int *pinned, *managed;
    OK(hipHostMalloc(&pinned, BYTES));
    OK(hipMallocManaged(&managed, BYTES));
    OK(hipHostRegister(own, BYTES, 0));
    GIVES(hipHostRegister(own + 1, 4, 0), hipErrorHostMemoryAlreadyRegistered);
    for (int *memory : {pinned, managed, own}) {
        std::iota(memory, memory + N, 0);
        add<<<1, N>>>(memory, 6);
        OK(hipDeviceSynchronize());
        EXPECT(std::vector<int>(memory, memory + N) == counting(N, 6));
    }
    hipPointerAttribute_t attributes;
    OK(hipPointerGetAttributes(&attributes, managed));
    EXPECT(attributes.isManaged);
    OK(hipPointerGetAttributes(&attributes, allocate<int>(4) + 1));
#if HIP_VERSION_MAJOR < 6
    EXPECT(attributes.memoryType == hipMemoryTypeDevice);
#else
    EXPECT(attributes.type == hipMemoryTypeDevice);
#endif
    OK(hipHostUnregister(own));
    OK(hipHostFree(pinned));
    OK(hipFree(managed));
}

CASE(events_order_streams)
{
    hipStream_t first = new_stream(), second = new_stream();
    int *values = upload(counting(N));
    hipEvent_t start = mark(first);
    add<<<1, N, 0, first>>>(values, 1);
    OK(hipStreamWaitEvent(second, mark(first), 0));
    add<<<1, N, 0, second>>>(values, 2);
    hipEvent_t stop = mark(second);
    OK(hipEventSynchronize(stop));
    float milliseconds;
    OK(hipEventElapsedTime(&milliseconds, start, stop));
    EXPECT(milliseconds > 0 && download(values, N) == counting(N, 3));
    OK(hipStreamDestroy(first));
    OK(hipEventDestroy(start));
    EXPECT(hipStreamSynchronize(first) && hipEventRecord(start, second));
}

CASE(the_null_stream_orders_blocking_streams)
{
    int *values = upload(counting(N));
    add<<<1, N, 0, new_stream(hipStreamDefault)>>>(values, 1);
    add<<<1, N>>>(values, 1);
    add<<<1, N, 0, new_stream(hipStreamDefault)>>>(values, 1);
    EXPECT(download(values, N) == counting(N, 3));
}

CASE(a_callback_follows_its_streams_work)
{
    int *pinned;
    hipStream_t stream = new_stream();
    OK(hipHostMalloc(&pinned, BYTES));
    OK(hipMemcpyAsync(pinned, upload(counting(N)), BYTES, hipMemcpyDefault, stream));
    auto twice = [](hipStream_t, hipError_t, void *values) { ((int *)values)[9] *= 2; };
    OK(hipStreamAddCallback(stream, twice, pinned, 0));
    OK(hipStreamSynchronize(stream));
    EXPECT(pinned[9] == 18);
}

CASE(threads_launch_at_once)
{
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back([i] {
            int *values = upload(counting(N));
            for (int round = 0; round < 20; round++)
                add<<<1, N, 0, hipStreamPerThread>>>(values, i);
            OK(hipStreamSynchronize(hipStreamPerThread));
            EXPECT(download(values, N) == counting(N, 20 * i));
        });
    for (std::thread &thread : threads)
        thread.join();
}

static void replay(hipGraph_t graph, hipStream_t stream, int times)
{
    hipGraphExec_t runnable;
    OK(hipGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
    OK(hipGraphDestroy(graph));
    while (times--)
        OK(hipGraphLaunch(runnable, stream));
    OK(hipStreamSynchronize(stream));
    OK(hipGraphExecDestroy(runnable));
}

CASE(a_captured_fork_runs_only_when_replayed)
{
    hipStream_t origin = new_stream(), branch = new_stream();
    int *left = upload(counting(N)), *right = upload(counting(N)), *out = allocate<int>(N);
    hipGraph_t graph;
    OK(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
    OK(hipStreamWaitEvent(branch, mark(origin), 0));
    add<<<1, N, 0, origin>>>(left, 1);
    add<<<1, N, 0, branch>>>(right, 10);
    OK(hipStreamWaitEvent(origin, mark(branch), 0));
    sum<<<1, N, 0, origin>>>(out, left, right);
    OK(hipStreamEndCapture(origin, &graph));
    EXPECT(download(left, N) == counting(N));
    replay(graph, origin, 3);
    EXPECT(download(out, N) == counting(N, 33));
}

CASE(a_wait_spoils_a_capture)
{
    hipStream_t stream = new_stream();
    hipGraph_t graph;
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    GIVES(hipStreamSynchronize(stream), hipErrorStreamCaptureUnsupported);
    GIVES(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
    OK(hipStreamSynchronize(stream));
}

CASE(a_built_graph_runs_in_the_order_of_its_edges)
{
    int *values = allocate<int>(N), amount = 5;
    std::vector<int> result(N);
    hipGraph_t graph;
    hipGraphNode_t filling, adding, copying;
    hipMemsetParams fill = {};
    fill.dst = values, fill.elementSize = 4, fill.width = N, fill.height = 1, fill.value = 2;
    void *arguments[] = {&values, &amount};
    hipKernelNodeParams kernel = {};
    kernel.func = (void *)add, kernel.gridDim = 1, kernel.blockDim = N;
    kernel.kernelParams = arguments;
    OK(hipGraphCreate(&graph, 0));
    OK(hipGraphAddKernelNode(&adding, graph, nullptr, 0, &kernel));
    OK(hipGraphAddMemcpyNode1D(&copying, graph, &adding, 1, result.data(), values, BYTES,
                               hipMemcpyDeviceToHost));
    OK(hipGraphAddMemsetNode(&filling, graph, nullptr, 0, &fill));
    OK(hipGraphAddDependencies(graph, &filling, &adding, 1));
    amount = 0;
    replay(graph, new_stream(), 2);
    EXPECT(std::count(result.begin(), result.end(), 7) == N);
}
