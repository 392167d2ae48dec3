#include "module.h"

#include <hip/hip_runtime.h>
#include <rocprim/rocprim.hpp>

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

/* One kernel for both ends, since each takes seconds to compile. */
struct extreme {
    bool largest;
    __host__ __device__ float operator()(float a, float b) const
    {
        return (a < b) == largest ? b : a;
    }
};

static auto row_starts(const peer_problem *p)
{
    return rocprim::make_transform_iterator(rocprim::make_counting_iterator(0),
                                            start_of_row{p->columns});
}

template <class combine>
static hipError_t reduce(const peer_problem *p, float *out, const float *in, combine by,
                         float start)
{
    if (p->rows == 1)
        return rocprim::reduce(scratch, scratch_bytes, in, out, start, p->columns, by);
    return rocprim::segmented_reduce(scratch, scratch_bytes, in, out, p->rows, row_starts(p),
                                     row_starts(p) + 1, by, start);
}

/* With no scratch, rocPRIM only says how much it needs. */
static hipError_t run(const peer_problem *p, float *out, const float *in)
{
    rocprim::plus<float> sum;
    if (p->operation == PEER_ROW_SUM)
        return reduce(p, out, in, sum, 0);
    if (p->operation != PEER_ROW_SCAN) {
        bool largest = p->operation == PEER_ROW_MAX;
        return reduce(p, out, in, extreme{largest}, largest ? -INFINITY : INFINITY);
    }
    if (p->rows == 1)
        return rocprim::inclusive_scan(scratch, scratch_bytes, in, out, p->columns, sum);
    return rocprim::segmented_inclusive_scan(scratch, scratch_bytes, in, out, p->rows,
                                             row_starts(p), row_starts(p) + 1, sum);
}

static const char *failure_of(hipError_t error)
{
    return error == hipSuccess ? nullptr : hipGetErrorString(error);
}

static const char *open_peer(int ordinal)
{
    return failure_of(hipSetDevice(ordinal));
}

static const char *launch(const peer_problem *p, void *out, const void *in, const void *)
{
    if (!scratch) {
        if (hipError_t error = run(p, (float *)out, (const float *)in))
            return failure_of(error);
        if (hipError_t error = hipMalloc(&scratch, scratch_bytes + 1))
            return failure_of(error);
    }
    return failure_of(run(p, (float *)out, (const float *)in));
}

static void close_peer()
{
    (void)hipFree(scratch);
    scratch = nullptr;
}

peer_module lanekit_peer = {PEER_INTERFACE,
                            PEER_VERSION("rocPRIM", ROCPRIM_VERSION_MAJOR, ROCPRIM_VERSION_MINOR),
                            primitives_support,
                            open_peer,
                            launch,
                            close_peer};
