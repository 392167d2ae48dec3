/* The list of back ends. One whose vendor's headers were missing keeps its prefix, and says so. */
#include "runtime/backend.h"
#include "runtime/error.h"

#define MISSING(name, vendor)                                                                     \
    static lk_status count_##name(int *count)                                                     \
    {                                                                                             \
        *count = 0;                                                                               \
        return FAIL(LK_ERROR_NO_DEVICE, "this lanekit was built without the " vendor " headers"); \
    }                                                                                             \
    const lki_backend lki_##name##_backend = {.prefix = #name, .count = count_##name};

#ifndef LKI_WITH_HIP
MISSING(hip, "HIP")
#endif
#ifndef LKI_WITH_CUDA
MISSING(cuda, "CUDA")
#endif

extern const lki_backend lki_hip_backend, lki_cuda_backend, lki_emu_backend, lki_sim_backend;

const lki_backend *const lki_backends[LKI_BACKEND_COUNT] = {&lki_hip_backend, &lki_cuda_backend,
                                                            &lki_emu_backend, &lki_sim_backend};
