#include "cli/bench/results.h"

#include "cli/model.h"
#include "commit.h"
#include "compilers.h"

#include <string.h>

provenance provenance_of(const contest *all)
{
    const lk_device_info *info = lk_device_describe(all->call.device);
    static const char *const compilers[] = {EMULATOR_COMPILER, HIP_COMPILER, CUDA_COMPILER};
    /* The simulator runs the code that a HIP device would. */
    int family = strncmp(info->name, "emu:", 4) == 0    ? 0
                 : strncmp(info->name, "cuda:", 5) == 0 ? 2
                                                        : 1;
    provenance from = {info, compilers[family], COMMIT, ""};
    if (is_modelled(all))
        describe_modelled_part(all->call.options, info, from.hardware, sizeof from.hardware);
    else
        snprintf(from.hardware, sizeof from.hardware, "%s", info->description);
    return from;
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
