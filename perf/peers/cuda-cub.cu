#include "module.h"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cmath>

static void *scratch;
static size_t scratch_bytes;

struct start_of_row {
    int columns;
    __host__ __device__ int operator()(int row) const
    {
        return row * columns;
    }
};

struct row_of_element {
    int columns;
    __host__ __device__ int operator()(int index) const
    {
        return index / columns;
    }
};

struct sum {
    __host__ __device__ float operator()(float a, float b) const
    {
        return a + b;
    }
};

/* One kernel for both ends, since each takes seconds to compile. */
struct extreme {
    bool largest;
    __host__ __device__ float operator()(float a, float b) const
    {
        return (a < b) == largest ? b : a;
    }
};

template <class combine>
static cudaError_t reduce(const peer_problem *p, float *out, const float *in, combine by,
                          float start)
{
    if (p->rows == 1)
        return cub::DeviceReduce::Reduce(scratch, scratch_bytes, in, out, p->columns, by, start);
    auto starts = thrust::make_transform_iterator(thrust::make_counting_iterator(0),
                                                  start_of_row{p->columns});
    return cub::DeviceSegmentedReduce::Reduce(scratch, scratch_bytes, in, out, p->rows, starts,
                                              starts + 1, by, start);
}

/* With no scratch, CUB only says how much it needs. */
static cudaError_t run(const peer_problem *p, float *out, const float *in)
{
    if (p->operation == PEER_ROW_SUM)
        return reduce(p, out, in, sum(), 0);
    if (p->operation != PEER_ROW_SCAN) {
        bool largest = p->operation == PEER_ROW_MAX;
        return reduce(p, out, in, extreme{largest}, largest ? -INFINITY : INFINITY);
    }
    if (p->rows == 1)
        return cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, in, out, p->columns);
    auto rows = thrust::make_transform_iterator(thrust::make_counting_iterator(0),
                                                row_of_element{p->columns});
    return cub::DeviceScan::InclusiveSumByKey(scratch, scratch_bytes, rows, in, out,
                                              p->rows * p->columns);
}

static const char *failure_of(cudaError_t error)
{
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

static const char *open_peer(int ordinal)
{
    return failure_of(cudaSetDevice(ordinal));
}

static const char *launch(const peer_problem *p, void *out, const void *in, const void *)
{
    if (!scratch) {
        if (cudaError_t error = run(p, (float *)out, (const float *)in))
            return failure_of(error);
        if (cudaError_t error = cudaMalloc(&scratch, scratch_bytes + 1))
            return failure_of(error);
    }
    return failure_of(run(p, (float *)out, (const float *)in));
}

static void close_peer()
{
    cudaFree(scratch);
    scratch = nullptr;
}

peer_module lanekit_peer = {PEER_INTERFACE,
                            PEER_VERSION("CUB", CUB_MAJOR_VERSION, CUB_MINOR_VERSION),
                            primitives_support,
                            open_peer,
                            launch,
                            close_peer};
