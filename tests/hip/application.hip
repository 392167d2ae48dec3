// A HIP program that uses lanekit's buffers in a kernel of its own, and one defined by LK_KERNEL.
#include <hip/hip_runtime.h>

#include "../../examples/quickstart/reverse.c"

#include <cstdio>

__global__ void add_neighbours(float *values, int n)
{
    __shared__ float storage[65];
    lk_shared_f32 lds = lk_bind_shared(storage, 65);
    lk_global_f32 all = lk_bind_global(values, n);
    LK_STATIC_BUFFER(float, 2) pair;
    lk_set(lds, threadIdx.x, lk_get(all, threadIdx.x));
    lk_set_if(lds, 64, 0, threadIdx.x == 0);
    __syncthreads();
    lk_load(&pair, lds, threadIdx.x);
    lk_set(all, threadIdx.x, LK_AT(pair, 0) + LK_AT(pair, 1));
}

int main()
{
    LK_STATIC_BUFFER(float, 3) values;
    LK_ASSIGN(values, 1, 2, 3);
    float *memory;
    if (hipMalloc(&memory, 4 * sizeof values) != hipSuccess) {
        std::printf("no GPU for %g\n", LK_AT(values, 2));
        return 77;
    }
    bool ran = hipMemcpy(memory, &values, sizeof values, hipMemcpyHostToDevice) == hipSuccess;
    add_neighbours<<<1, 64>>>(memory, 3);
    reverse_tiles<<<1, THREADS>>>(reverse_args{memory, memory, 0});
    ran = ran && hipMemcpy(&values, memory, sizeof values, hipMemcpyDeviceToHost) == hipSuccess;
    return !(ran && LK_AT(values, 0) == 3 && LK_AT(values, 1) == 5 && LK_AT(values, 2) == 3);
}
