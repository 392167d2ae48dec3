// A HIP program that scores tokens against classes: lanekit's GEMM and softmax, then a kernel of
// its own, captured as one graph. The memory, the stream and the current device stay the program's.
//
// usage: hip_app [GPU number]. Exits 77 if there is no GPU.
#include <hip/hip_runtime.h>

#include <lanekit/device.h>
#include <lanekit/lanekit.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

constexpr int TOKENS = 48, FEATURES = 64, CLASSES = 100, THREADS = 64;

// The highest probability in each row. The device headers work in an ordinary __global__ function.
__global__ void __launch_bounds__(THREADS) confidence(float *best, const float *probabilities)
{
    lk_global_f32 row = lk_bind_global(probabilities + blockIdx.x * CLASSES, CLASSES);
    LK_STATIC_BUFFER(float, 2) pair;
    lk_load(&pair, row, 2 * threadIdx.x); // zero past the row's end
    LK_BLOCK_SCRATCH(scratch, THREADS);
    float most = lk_block_reduce(&scratch, lk_max, lk_max(LK_AT(pair, 0), LK_AT(pair, 1)));
    LK_ASSERT(most > 0);
    if (threadIdx.x == 0)
        best[blockIdx.x] = most;
}

static void check(hipError_t error)
{
    if (error != hipSuccess) {
        std::fprintf(stderr, "hip_app: %s\n", hipGetErrorName(error));
        std::exit(1);
    }
}

static void check(lk_status status)
{
    if (status != LK_OK) {
        std::fprintf(stderr, "hip_app: %s\n", lk_last_error());
        std::exit(1);
    }
}

template <typename T> static T *on_gpu(const std::vector<T> &values)
{
    T *memory;
    check(hipMalloc(&memory, values.size() * sizeof(T)));
    check(hipMemcpy(memory, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
    return memory;
}

// Eighths from -1 to 1, which f16 holds exactly.
static float sample(int index)
{
    return static_cast<float>(index * index % 17 - 8) / 8;
}

static std::vector<lk_f16> samples(int count)
{
    std::vector<lk_f16> values;
    for (int i = 0; i < count; i++)
        values.push_back(LK_CONVERT(lk_f16, sample(i)));
    return values;
}

static double expected_confidence(int token)
{
    double most = 0, sum = 0;
    for (int column = 0; column < CLASSES; column++) {
        double score = 0;
        for (int i = 0; i < FEATURES; i++)
            score += sample(token * FEATURES + i) * sample(i * CLASSES + column);
        most = std::fmax(most, std::exp(score));
        sum += std::exp(score);
    }
    return most / sum;
}

// Neither operation waits or allocates, so all three kernels can go into a graph.
static void enqueue(lk_stream *wrapped, hipStream_t stream, const lk_gemm_problem &gemm,
                    float *best)
{
    check(lk_gemm(wrapped, &gemm));
    check(lk_softmax(wrapped, LK_F32, gemm.c, gemm.c, TOKENS, CLASSES));
    confidence<<<TOKENS, THREADS, 0, stream>>>(best, static_cast<const float *>(gemm.c));
}

static void run_as_graph(lk_stream *wrapped, hipStream_t stream, const lk_gemm_problem &gemm,
                         float *best)
{
    hipGraph_t graph;
    hipGraphExec_t runnable;
    check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    enqueue(wrapped, stream, gemm, best);
    check(hipStreamEndCapture(stream, &graph));
    check(hipGraphInstantiate(&runnable, graph, nullptr, nullptr, 0));
    check(hipGraphLaunch(runnable, stream));
    check(hipStreamSynchronize(stream));
    check(hipGraphExecDestroy(runnable));
    check(hipGraphDestroy(graph));
}

int main(int argc, char **argv)
{
    int gpus = 0, version = 0, ordinal = argc > 1 ? std::atoi(argv[1]) : 0;
    lk_device *device;
    lk_status opened = lk_device_open(("hip:" + std::to_string(ordinal)).c_str(), &device);
    if (hipGetDeviceCount(&gpus) != hipSuccess || gpus == 0) {
        std::printf("skipped: %s\n", lk_last_error());
        return 77;
    }
    check(opened);
    check(hipRuntimeGetVersion(&version));
    check(hipSetDevice(ordinal));
    hipStream_t stream;
    lk_stream *wrapped;
    check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    check(lk_stream_wrap(device, stream, &wrapped));

    std::vector<float> results(TOKENS);
    lk_f16 *tokens = on_gpu(samples(TOKENS * FEATURES)),
           *weights = on_gpu(samples(FEATURES * CLASSES));
    float *scores = on_gpu(std::vector<float>(TOKENS * CLASSES)), *best = on_gpu(results);
    lk_gemm_problem gemm = LK_GEMM_PROBLEM;
    gemm.type = LK_F16;
    gemm.out_type = LK_F32;
    gemm.m = TOKENS;
    gemm.n = CLASSES;
    gemm.k = FEATURES;
    gemm.a = tokens;
    gemm.b = weights;
    gemm.c = scores;

    if (version >= 50300000) // the first that captures a loaded module's kernels
        run_as_graph(wrapped, stream, gemm, best);
    else
        enqueue(wrapped, stream, gemm, best);
    check(hipStreamSynchronize(stream));
    check(hipMemcpy(results.data(), best, TOKENS * sizeof(float), hipMemcpyDeviceToHost));

    int right = 0;
    for (int token = 0; token < TOKENS; token++)
        right += std::fabs(results[token] - expected_confidence(token)) < 1e-4;
    std::printf("%d of %d results are right on %s, %s\n", right, TOKENS,
                lk_device_describe(device)->name, lk_device_describe(device)->description);

    lk_stream_destroy(wrapped);
    lk_device_close(device);
    check(hipStreamDestroy(stream));
    for (void *memory : std::vector<void *>{tokens, weights, scores, best})
        check(hipFree(memory));
    return right != TOKENS;
}
