/* The rest of what libamdhip64 exports. */
#include "exec/call.h"

#include <lanekit/convert.h>

#include <dlfcn.h>

/* A program that only mentions a call still starts. */
static hip_error refuse(const char *name)
{
    LOCK();
    the.call = name;
    return explain(hipErrorNotSupported, "this call is not supported");
}

#define MISSING(name)         \
    HIP_API name(void)        \
    {                         \
        return refuse(#name); \
    }
#include "exec/missing.inc"

/* HIP 5 declares these with C++'s linkage. */
#define MISSING_MANGLED(name, symbol)             \
    HIP_API mangled_##name(void) __asm__(symbol); \
    HIP_API mangled_##name(void)                  \
    {                                             \
        return refuse(#name);                     \
    }
/* clang-format off */
MISSING_MANGLED(hipCreateSurfaceObject, "_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc")
MISSING_MANGLED(hipDestroySurfaceObject, "_Z23hipDestroySurfaceObjectP13__hip_surface")
MISSING_MANGLED(hipHccModuleLaunchKernel,
                "_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_")
/* clang-format on */

#define MISSING_TEXT(name)          \
    EXPORTED const char *name(void) \
    {                               \
        refuse(#name);              \
        return "not supported";     \
    }
MISSING_TEXT(hipApiName)
MISSING_TEXT(hipGetCmdName)
MISSING_TEXT(hiprtcGetErrorString)

HIP_API hipGetProcAddress(const char *name, void **address, int version, uint64_t flags,
                          int *status)
{
    enum { FOUND, NOT_FOUND, FIRST_WITH_NEW_PROPERTIES = 600 };
    ENTER();
    VALID(name && address && flags <= 2);
    if (strcmp(name, "hipGetDeviceProperties") == 0 && version >= FIRST_WITH_NEW_PROPERTIES)
        name = "hipGetDevicePropertiesR0600";
    Dl_info own;
    void *library = dladdr(&the, &own) ? dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    *address = library ? dlsym(library, name) : NULL;
    if (status)
        *status = *address ? FOUND : NOT_FOUND;
    VALID(*address);
    return hipSuccess;
}

typedef struct channel_format {
    int x, y, z, w, kind;
} channel_format;

/* It returns no error, and runs in the constructor of each texture. */
EXPORTED channel_format hipCreateChannelDesc(int x, int y, int z, int w, int kind)
{
    return (channel_format){x, y, z, w, kind};
}

/* Host code that older compilers built takes its f16 conversions from here. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
EXPORTED float __gnu_h2f_ieee(uint16_t bits)
{
    return lk_to_f32((lk_f16){bits});
}

EXPORTED uint16_t __gnu_f2h_ieee(float value)
{
    return LK_CONVERT(lk_f16, value).bits;
}
/* NOLINTEND(bugprone-reserved-identifier) */
