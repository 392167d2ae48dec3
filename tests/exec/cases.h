/* A HIP program of named cases, which knows nothing of lanekit. It runs the case that its argument
 * names. */
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string>
#include <vector>

inline void expect(bool holds, const char *text, int line)
{
    if (holds)
        return;
    std::fprintf(stderr, "line %d: expected %s\n", line, text);
    std::exit(3);
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define GIVES(call, error) EXPECT((call) == (error))
#define OK(call) GIVES(call, hipSuccess)

template <class T> T *allocate(size_t count)
{
    T *memory;
    OK(hipMalloc(&memory, count * sizeof(T)));
    return memory;
}

template <class T> T *upload(const std::vector<T> &values)
{
    T *memory = allocate<T>(values.size());
    OK(hipMemcpy(memory, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
    return memory;
}

template <class T> std::vector<T> download(const T *memory, size_t count)
{
    std::vector<T> values(count);
    OK(hipMemcpy(values.data(), memory, count * sizeof(T), hipMemcpyDeviceToHost));
    return values;
}

inline std::vector<int> counting(size_t count, int first = 0)
{
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

inline hipStream_t new_stream(unsigned flags = hipStreamNonBlocking)
{
    hipStream_t stream;
    OK(hipStreamCreateWithFlags(&stream, flags));
    return stream;
}

inline hipEvent_t mark(hipStream_t stream)
{
    hipEvent_t event;
    OK(hipEventCreate(&event));
    OK(hipEventRecord(event, stream));
    return event;
}

inline std::map<std::string, void (*)()> cases;
inline char **case_arguments;

#define CASE(name)                                           \
    static void name();                                      \
    static const bool has_##name = (cases[#name] = name, 1); \
    static void name()

int main(int, char **argv)
{
    case_arguments = argv + 2;
    cases.at(argv[1])();
    std::puts("done");
}
