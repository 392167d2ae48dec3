/* Built alone, for the module API. */
#include <hip/hip_runtime.h>

extern "C" {
__device__ int step = 3;

__global__ void shift(int *values, int factor)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += factor * step;
}
}
