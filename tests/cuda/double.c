#include "double.h"

#include <cuda.h>

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cuda_double_state cuda_double;

#define IN_CONTEXT(effect)                                                 \
    return cuda_double.context_depth == 1 ? ((void)(effect), CUDA_SUCCESS) \
                                          : CUDA_ERROR_INVALID_CONTEXT

typedef struct module {
    const Elf64_Ehdr *image;
    uint16_t argument_offset, argument_bytes;
} module;

static void *create(size_t bytes)
{
    cuda_double.live_objects++;
    return aligned_alloc(256, (bytes + 255) / 256 * 256);
}

static void destroy(void *object)
{
    cuda_double.live_objects--;
    free(object);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, misc-unused-parameters) */
/* clang-format off */
CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int *version) { *version = CUDA_VERSION; return CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult error, const char **name) { *name = "a refusal"; return CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { *count = 1; return CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { *device = ordinal; return CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int n, CUdevice device) { snprintf(name, (size_t)n, "test double"); return CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) { *bytes = 1 << 30; return CUDA_SUCCESS; }
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) { *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0 : 9; return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { *context = (CUcontext)&cuda_double; cuda_double.live_objects++; return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { cuda_double.live_objects--; return CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext context) { cuda_double.context_depth++; return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext *context) { IN_CONTEXT(cuda_double.context_depth--); }
CUresult cuCtxSynchronize(void) { IN_CONTEXT(0); }
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) { return CUDA_SUCCESS; }
CUresult cuMemAlloc(CUdeviceptr *memory, size_t n) { IN_CONTEXT(*memory = (CUdeviceptr)create(n)); }
CUresult cuMemFree(CUdeviceptr memory) { IN_CONTEXT(destroy((void *)memory)); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t n, CUstream s) { IN_CONTEXT(memcpy((void *)to, from, n)); }
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t n, CUstream s) { IN_CONTEXT(memcpy(to, (void *)from, n)); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t n, CUstream s) { IN_CONTEXT(memcpy((void *)to, (void *)from, n)); }
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t n, CUstream s) { IN_CONTEXT(memset((void *)to, byte, n)); }
CUresult cuStreamCreate(CUstream *s, unsigned flags) { IN_CONTEXT(*s = create(1)); }
CUresult cuStreamDestroy(CUstream s) { IN_CONTEXT(destroy(s)); }
CUresult cuStreamSynchronize(CUstream s) { IN_CONTEXT(0); }
CUresult cuStreamIsCapturing(CUstream s, CUstreamCaptureStatus *status) { IN_CONTEXT(*status = CU_STREAM_CAPTURE_STATUS_NONE); }
CUresult cuStreamWaitEvent(CUstream s, CUevent event, unsigned flags) { IN_CONTEXT(0); }
CUresult cuEventCreate(CUevent *event, unsigned flags) { IN_CONTEXT(*event = create(1)); }
CUresult cuEventDestroy(CUevent event) { IN_CONTEXT(destroy(event)); }
CUresult cuEventRecord(CUevent event, CUstream s) { IN_CONTEXT(0); }
CUresult cuEventSynchronize(CUevent event) { IN_CONTEXT(0); }
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent stop) { IN_CONTEXT(*ms = 250); }
CUresult cuModuleLoadData(CUmodule *loaded, const void *image) { IN_CONTEXT(((module *)(*loaded = create(sizeof(module))))->image = image); }
CUresult cuModuleUnload(CUmodule loaded) { IN_CONTEXT(destroy(loaded)); }
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction f) { IN_CONTEXT(*value = 0); }
CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute which, int value) { IN_CONTEXT(0); }
/* clang-format on */

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                                void *base, const cuuint64_t *dims, const cuuint64_t *strides,
                                const cuuint32_t *box, const cuuint32_t *steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill)
{
    if ((uintptr_t)map % 64)
        return CUDA_ERROR_INVALID_VALUE;
    IN_CONTEXT(memset(map, 0x5A, sizeof *map));
}

/* A kernel's section .nv.info.NAME has an entry per parameter: a tag, an index, then its ordinal,
 * its offset and, from bit 18 of a last word, its size. */
CUresult cuModuleGetFunction(CUfunction *function, CUmodule loaded, const char *name)
{
    module *found = (module *)loaded;
    const char *image = (const char *)found->image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + found->image->e_shoff);
    const char *names = image + sections[found->image->e_shstrndx].sh_offset;
    for (const Elf64_Shdr *info = sections; info < sections + found->image->e_shnum; info++) {
        if (strncmp(names + info->sh_name, ".nv.info.", 9) != 0 ||
            strcmp(names + info->sh_name + 9, name) != 0)
            continue;
        const uint16_t *entry =
            memmem(image + info->sh_offset, info->sh_size, "\x04\x17\x0c\x00", 4);
        if (!entry)
            break;
        found->argument_offset = entry[5];
        found->argument_bytes = entry[7] >> 2;
        IN_CONTEXT(*function = (CUfunction)loaded);
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned threads,
                        unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra)
{
    const module *kernel = (const module *)function;
    if (!parameters == !extra || x > INT32_MAX || y > 65535 || z > 65535)
        return CUDA_ERROR_INVALID_VALUE;
    if (parameters)
        memcpy(cuda_double.parameters + kernel->argument_offset, parameters[0],
               kernel->argument_bytes);
    else
        memcpy(cuda_double.parameters, extra[1], *(size_t *)extra[3]);
    cuda_double.argument_offset = kernel->argument_offset;
    IN_CONTEXT(cuda_double.launches++);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name, misc-unused-parameters) */
