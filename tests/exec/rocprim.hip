/* rocPRIM's device-wide algorithms, beside the C++ library's. */
#include "cases.h"

#include <algorithm>
#include <random>

#include <rocprim/rocprim.hpp>

/* Enough for many blocks, and no multiple of a tile. */
constexpr size_t N = 100003;

static std::vector<int> random_values(int limit)
{
    std::mt19937 generator(1);
    std::vector<int> values(N);
    std::generate(values.begin(), values.end(), [&] { return generator() % limit; });
    return values;
}

template <class Algorithm> static void with_storage(Algorithm algorithm)
{
    size_t bytes = 0;
    OK(algorithm(nullptr, bytes));
    OK(algorithm(allocate<char>(bytes), bytes));
}

CASE(reduce)
{
    std::vector<int> values = random_values(1000);
    int *in = upload(values), *out = allocate<int>(1);
    with_storage([&](void *storage, size_t &bytes) {
        return rocprim::reduce(storage, bytes, in, out, N, rocprim::plus<int>());
    });
    EXPECT(download(out, 1)[0] == std::accumulate(values.begin(), values.end(), 0));
}

CASE(scan)
{
    std::vector<int> values = random_values(1000);
    int *in = upload(values), *out = allocate<int>(N);
    with_storage([&](void *storage, size_t &bytes) {
        return rocprim::inclusive_scan(storage, bytes, in, out, N, rocprim::plus<int>());
    });
    std::partial_sum(values.begin(), values.end(), values.begin());
    EXPECT(download(out, N) == values);
}

CASE(radix_sort)
{
    std::vector<int> values = random_values(INT32_MAX);
    int *in = upload(values), *out = allocate<int>(N);
    with_storage([&](void *storage, size_t &bytes) {
        return rocprim::radix_sort_keys(storage, bytes, in, out, N);
    });
    std::sort(values.begin(), values.end());
    EXPECT(download(out, N) == values);
}

struct IsOdd {
    __host__ __device__ bool operator()(int value) const
    {
        return value % 2;
    }
};

CASE(select_odd)
{
    std::vector<int> values = random_values(1000), odd;
    int *in = upload(values), *out = allocate<int>(N), *count = allocate<int>(1);
    with_storage([&](void *storage, size_t &bytes) {
        return rocprim::select(storage, bytes, in, out, count, N, IsOdd());
    });
    std::copy_if(values.begin(), values.end(), std::back_inserter(odd), IsOdd());
    EXPECT(download(out, download(count, 1)[0]) == odd);
}

CASE(histogram)
{
    std::vector<int> values = random_values(1000), counts(50);
    int *in = upload(values), *out = allocate<int>(50);
    with_storage([&](void *storage, size_t &bytes) {
        return rocprim::histogram_even(storage, bytes, in, N, out, 51, 0, 1000);
    });
    for (int value : values)
        counts[value / 20]++;
    EXPECT(download(out, 50) == counts);
}
