/* What a program built by hipcc needs of the double beyond lanekit's calls. */
#include "double.h"

#include <hip/hip_runtime_api.h>

#include <stdio.h>
#include <string.h>

static hipStream_t configured_stream;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier,
 * misc-unused-parameters) */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* clang-format off */
void **__hipRegisterFatBinary(const void *binary) { static void *handle; return &handle; }
void __hipUnregisterFatBinary(void **handle) {}
void __hipRegisterFunction(void) {}
void __hipRegisterVar(void) {}
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t lds, hipStream_t s) { configured_stream = s; return hipSuccess; }
hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *lds, hipStream_t *s) { *s = configured_stream; return hipSuccess; }
hipError_t hipLaunchKernel(const void *f, dim3 grid, dim3 block, void **arguments, size_t lds, hipStream_t s) { hip_double.captured += s == hip_double.captured_stream; return hipSuccess; }
hipError_t hipMemcpy(void *to, const void *from, size_t n, hipMemcpyKind kind) { memcpy(to, from, n); return hipSuccess; }
hipError_t hipStreamBeginCapture(hipStream_t s, hipStreamCaptureMode mode) { hip_double.captured_stream = s; return hipSuccess; }
hipError_t hipStreamEndCapture(hipStream_t s, hipGraph_t *graph) { hip_double.captured_stream = NULL; return hip_double.capture_is_spoilt ? hipErrorStreamCaptureInvalidated : hipSuccess; }
hipError_t hipGraphInstantiate(hipGraphExec_t *runnable, hipGraph_t graph, hipGraphNode_t *node, char *log, size_t n) { return hipSuccess; }
hipError_t hipGraphLaunch(hipGraphExec_t runnable, hipStream_t s) { printf("HIP double: a graph of %d\n", hip_double.captured); return hipSuccess; }
hipError_t hipGraphExecDestroy(hipGraphExec_t runnable) { return hipSuccess; }
hipError_t hipGraphDestroy(hipGraph_t graph) { return hipSuccess; }
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier,
 * misc-unused-parameters) */
