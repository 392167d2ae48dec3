/* There is one device, and one context. */
#include "exec/memory.h"
#include "exec/streams.h"
#include "sim/wave.h"

#include <stdio.h>

static unsigned device_flags;

HIP_API hipInit(unsigned flags)
{
    ENTER();
    VALID(!flags);
    return hipSuccess;
}

static hip_error give(int *place, int value)
{
    ENTER();
    VALID(place);
    *place = value;
    return hipSuccess;
}

/* The last release of the major version that the program was linked against. */
HIP_API hipRuntimeGetVersion(int *version)
{
    ENTER();
    int minor = the.major_version == 5 ? 7 : the.major_version == 6 ? 4 : 1;
    return give(version, the.major_version * 10000000 + minor * 100000);
}

HIP_API hipDriverGetVersion(int *version) __attribute__((alias("hipRuntimeGetVersion")));

HIP_API hipGetDeviceCount(int *count)
{
    return give(count, 1);
}

HIP_API hipGetDevice(int *device)
{
    return give(device, 0);
}

HIP_API hipCtxGetDevice(int *device) __attribute__((alias("hipGetDevice")));

HIP_API hipSetDevice(int device)
{
    ENTER();
    DEMAND(device == 0, hipErrorInvalidDevice);
    return hipSuccess;
}

HIP_API hipDevicePrimaryCtxRelease(int device) __attribute__((alias("hipSetDevice")));

HIP_API hipDeviceGet(int *device, int ordinal)
{
    PASS(hipSetDevice(ordinal));
    return give(device, 0);
}

HIP_API hipDeviceCanAccessPeer(int *can, int device, int peer)
{
    PASS(hipSetDevice(device | peer));
    return give(can, 0);
}

HIP_API hipDeviceGetPCIBusId(char *text, int capacity, int device)
{
    PASS(hipSetDevice(device));
    VALID(text && snprintf(text, capacity > 0 ? (size_t)capacity : 0, "0000:00:00.0") < capacity);
    return hipSuccess;
}

HIP_API hipSetDeviceFlags(unsigned flags)
{
    ENTER();
    VALID(flags < 32);
    device_flags = flags;
    return hipSuccess;
}

HIP_API hipGetDeviceFlags(unsigned *flags)
{
    ENTER();
    return give((int *)flags, (int)device_flags);
}

/* AMD's caches and LDS have no settings. */
HIP_API hipDeviceSetCacheConfig(unsigned setting)
{
    ENTER();
    VALID(setting <= 3);
    return hipSuccess;
}

HIP_API hipDeviceSetSharedMemConfig(unsigned setting)
    __attribute__((alias("hipDeviceSetCacheConfig")));

HIP_API hipDeviceGetCacheConfig(int *setting)
{
    return give(setting, 0);
}

enum { STACK_LIMIT = 0 };

HIP_API hipDeviceGetLimit(size_t *value, int limit)
{
    ENTER();
    VALID(value);
    DEMAND(limit == STACK_LIMIT, hipErrorUnsupportedLimit);
    *value = DYNAMIC_STACK_BYTES;
    return hipSuccess;
}

HIP_API hipDeviceSetLimit(int limit, size_t value)
{
    ENTER();
    if (limit != STACK_LIMIT || value > DYNAMIC_STACK_BYTES)
        return explain(hipErrorUnsupportedLimit, "the only limit is a stack of up to %d bytes",
                       DYNAMIC_STACK_BYTES);
    return hipSuccess;
}

HIP_API hipDeviceReset(void)
{
    ENTER();
    the.fault = hipSuccess;
    PASS(hipDeviceSynchronize());
    reset_memory();
    return hipSuccess;
}

HIP_API hipCtxGetCurrent(void **context)
{
    ENTER();
    VALID(context);
    *context = &the;
    return hipSuccess;
}

HIP_API hipCtxPopCurrent(void **context)
{
    return hipCtxGetCurrent(context ? context : &(void *){NULL});
}

HIP_API hipDevicePrimaryCtxRetain(void **context, int device)
{
    PASS(hipSetDevice(device));
    return hipCtxGetCurrent(context);
}

HIP_API hipCtxCreate(void **context, unsigned flags, int device)
{
    PASS(hipSetDeviceFlags(flags));
    return hipDevicePrimaryCtxRetain(context, device);
}

HIP_API hipCtxSetCurrent(void *context)
{
    ENTER();
    DEMAND(!context || context == &the, hipErrorInvalidContext);
    return hipSuccess;
}

HIP_API hipCtxPushCurrent(void *context) __attribute__((alias("hipCtxSetCurrent")));
HIP_API hipCtxDestroy(void *context) __attribute__((alias("hipCtxSetCurrent")));

HIP_API hipCtxSynchronize(void)
{
    return hipDeviceSynchronize();
}
