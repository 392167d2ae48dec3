#include "cli/bench/results.h"

#include "commit.h"
#include "compilers.h"

#include <string.h>

provenance provenance_of(const lk_device *device)
{
    const lk_device_info *info = lk_device_describe(device);
    static const char *const compilers[] = {EMULATOR_COMPILER, HIP_COMPILER, CUDA_COMPILER};
    /* The simulator runs the code that a HIP device would. */
    int family = strncmp(info->name, "emu:", 4) == 0    ? 0
                 : strncmp(info->name, "cuda:", 5) == 0 ? 2
                                                        : 1;
    return (provenance){info, compilers[family], COMMIT};
}

const char *standing_name(standing of)
{
    static const char *const names[] = {
        [PLANNED] = "planned", [VALID] = "ok", [INVALID] = "wrong", [FAILED] = "failed"};
    return names[of];
}

double rate_of(double amount, double seconds)
{
    return seconds > 0 ? amount / seconds : 0;
}

double flop_rate_of(const contest *all, const contender *who, double seconds)
{
    return who->kind == BY_DEVICE_COPY ? 0 : rate_of(all->call.flops, seconds);
}
