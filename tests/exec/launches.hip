/* Kernels: their sizes, arguments, variables and modules. */
#include "cases.h"

#include <fstream>
#include <iterator>

__global__ void number_threads(int *out)
{
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int place = block * (blockDim.x * blockDim.y * blockDim.z) + thread;
    out[place] = place + gridDim.z;
}

CASE(blocks_have_three_dimensions_and_any_size)
{
    for (dim3 block : {dim3(1), dim3(5, 3, 7), dim3(2, 64), dim3(1, 1, 65), dim3(16, 8, 8)}) {
        size_t count = 2 * 3 * 4 * block.x * block.y * block.z;
        int *out = allocate<int>(count);
        number_threads<<<dim3(2, 3, 4), block>>>(out);
        EXPECT(download(out, count) == counting(count, 4));
    }
}

__global__ void reverse(int *values)
{
    __shared__ int offset;
    extern __shared__ int tile[];
    if (threadIdx.x == 0)
        offset = 1000;
    tile[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x] + offset;
}

CASE(dynamic_lds_lies_beside_static_lds)
{
    int *values = upload(counting(300));
    reverse<<<1, 300, 300 * sizeof(int)>>>(values);
    std::vector<int> expected = counting(300, 1000);
    EXPECT(download(values, 300) == std::vector<int>(expected.rbegin(), expected.rend()));
}

struct Mixed {
    char small;
    double wide;
    short list[3];
};

template <class T> __global__ void add_all(bool flag, Mixed mixed, char letter, T *out, long last)
{
    *out = flag + mixed.small + mixed.wide + mixed.list[2] + letter + last;
}

CASE(arguments_keep_their_alignment)
{
    double *out = allocate<double>(1);
    add_all<<<1, 1>>>(true, Mixed{2, 0.5, {0, 0, 40}}, 100, out, 1L << 40);
    EXPECT(download(out, 1)[0] == 143.5 + (1L << 40));
}

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int total = 5;

__global__ void add_weights()
{
    atomicAdd(&total, weights[threadIdx.x]);
}

CASE(variables_start_set_and_last_between_launches)
{
    int value = 30;
    add_weights<<<1, 4>>>();
    OK(hipMemcpyToSymbol(HIP_SYMBOL(weights), &value, sizeof value, 2 * sizeof value));
    add_weights<<<1, 4>>>();
    OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(total), sizeof value));
    EXPECT(value == 5 + 10 + 37);
    size_t bytes;
    void *address;
    OK(hipGetSymbolSize(&bytes, HIP_SYMBOL(weights)));
    OK(hipGetSymbolAddress(&address, HIP_SYMBOL(weights)));
    EXPECT(bytes == 16 && download((int *)address, 4)[2] == 30);
    GIVES(hipMemcpyToSymbol(HIP_SYMBOL(weights), &value, 4, 14), hipErrorInvalidValue);
    GIVES(hipGetSymbolSize(&bytes, &value), hipErrorInvalidSymbol);
}

__managed__ int shared_count = 7;

__global__ void count_threads()
{
    atomicAdd(&shared_count, 1);
}

CASE(a_managed_variable_is_the_hosts_too)
{
    shared_count *= 2;
    count_threads<<<2, 100>>>();
    OK(hipDeviceSynchronize());
    EXPECT(shared_count == 214);
}

__device__ __noinline__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void call_functions(int *numbers, double *reals)
{
    numbers[threadIdx.x] = fibonacci(threadIdx.x) + __shfl_xor(threadIdx.x, 1) / 8;
    reals[threadIdx.x] =
        sin(1.0 + threadIdx.x) * pow(1.5, 1.0 * threadIdx.x) / sqrt(2.0 + threadIdx.x);
}

CASE(recursion_and_the_device_library_work)
{
    int *numbers = allocate<int>(10);
    double *reals = allocate<double>(10);
    call_functions<<<1, 10>>>(numbers, reals);
    EXPECT(download(numbers, 10) == std::vector<int>({0, 1, 1, 2, 3, 5, 8, 13, 22, 35}));
    for (int i = 0; i < 10; i++)
        EXPECT(std::abs(download(reals, 10)[i] -
                        std::sin(1.0 + i) * std::pow(1.5, i) / std::sqrt(2.0 + i)) < 1e-13);
}

CASE(a_bad_launch_is_the_last_error_once)
{
    int *out = allocate<int>(1);
    auto error_of = [&](dim3 grid, dim3 block, size_t lds) {
        number_threads<<<grid, block, lds>>>(out);
        hipError_t error = hipPeekAtLastError();
        GIVES(hipGetLastError(), error);
        OK(hipGetLastError());
        return error;
    };
    EXPECT(error_of(0, 1, 0) && error_of(1, 1025, 0) && error_of(1, 1, 1 << 20));
    GIVES(error_of(1 << 30, 64, 0), hipErrorInvalidConfiguration);
    GIVES(error_of(1, 1, 0), hipSuccess);
    GIVES(hipLaunchKernel(&out, 1, 1, nullptr, 0, nullptr), hipErrorInvalidDeviceFunction);
}

CASE(a_kernel_tells_what_it_needs)
{
    hipFuncAttributes attributes;
    int blocks;
    OK(hipFuncGetAttributes(&attributes, (const void *)reverse));
    EXPECT(attributes.sharedSizeBytes == 4 && attributes.maxThreadsPerBlock == 1024);
    int lds;
    OK(hipDeviceGetAttribute(&lds, hipDeviceAttributeMaxSharedMemoryPerBlock, 0));
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 64, lds / 2));
    EXPECT(blocks == 1);
}

/* The argument is the path of module.hip's code. */
CASE(modules_load_from_a_file_and_from_memory)
{
    std::ifstream file(case_arguments[0], std::ios::binary);
    std::string image(std::istreambuf_iterator<char>(file), {});
    hipModule_t modules[2];
    OK(hipModuleLoad(&modules[0], case_arguments[0]));
    OK(hipModuleLoadData(&modules[1], image.data()));
    image.assign(image.size(), 'x');
    for (hipModule_t module : modules) {
        struct {
            int *values, factor;
        } packed = {upload(counting(128)), 1};
        size_t bytes = sizeof packed;
        void *each[] = {&packed.values, &packed.factor};
        void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                         &bytes, HIP_LAUNCH_PARAM_END};
        hipFunction_t shift;
        hipDeviceptr_t step;
        GIVES(hipModuleGetFunction(&shift, module, "other"), hipErrorNotFound);
        OK(hipModuleGetFunction(&shift, module, "shift"));
        OK(hipModuleLaunchKernel(shift, 2, 1, 1, 64, 1, 1, 0, nullptr, each, nullptr));
        OK(hipModuleGetGlobal(&step, &(bytes = 0), module, "step"));
        EXPECT(bytes == sizeof(int));
        OK(hipMemsetD32(step, 100, 1));
        bytes = sizeof packed;
        OK(hipModuleLaunchKernel(shift, 4, 1, 1, 32, 1, 1, 0, nullptr, nullptr, extra));
        EXPECT(download(packed.values, 128) == counting(128, 103));
        OK(hipModuleUnload(module));
        EXPECT(hipModuleLaunchKernel(shift, 2, 1, 1, 64, 1, 1, 0, nullptr, each, nullptr));
    }
    GIVES(hipModuleLoad(modules, "/no/such/file"), hipErrorFileNotFound);
    GIVES(hipModuleLoadData(modules, image.data()), hipErrorInvalidImage);
}
