// A HIP program that knows nothing of lanekit, and has a race.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <numeric>

constexpr int THREADS = 256;

__global__ void total(int *values)
{
    __shared__ int sums[THREADS];
    int me = threadIdx.x;
    sums[me] = values[me];
    for (int step = THREADS / 2; step > 0; step /= 2) {
        if (step < 128) // The fault: the first step needs its barrier too.
            __syncthreads();
        if (me < step)
            sums[me] += sums[me + step];
    }
    if (me == 0)
        values[0] = sums[0];
}

int main()
{
    int *values;
    if (hipMallocManaged(&values, THREADS * sizeof(int)) != hipSuccess)
        return 2;
    std::iota(values, values + THREADS, 1);
    total<<<1, THREADS>>>(values);
    if (hipDeviceSynchronize() != hipSuccess)
        return 2;
    std::printf("the total is %d\n", values[0]);
}
