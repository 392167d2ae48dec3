#include "cli/commands.h"

#include <lanekit/runtime.h>

#include <stdio.h>
#include <string.h>

outcome devices_command(const options *given)
{
    STEP(allow_only(given, NULL, NULL, "devices"));
    if (given->word_count > 1)
        return REFUSE("devices takes no arguments");
    lk_device *preferred;
    const lk_device_info *info;
    outcome result = outcome_of(lk_device_open(NULL, &preferred));
    printf("%-12s %-8s %4s %8s %6s %9s  %s\n", "device", "arch", "wave", "LDS KiB", "units", "GiB",
           "description");
    for (int i = 0; (info = lk_device_at(i)); i++) {
        char padded[80];
        snprintf(padded, sizeof padded, " %s ", info->arch);
        printf("%-12s %-8s %4d %8zu %6d %9.1f  %s%s%s\n", info->name, info->arch, info->wave_size,
               info->max_shared_bytes >> 10, info->compute_units,
               (double)info->memory_bytes / (1 << 30), info->description,
               !info->supported                        ? " (unsupported)"
               : strstr(" " BUILT_TARGETS " ", padded) ? ""
                                                       : " (not in LANEKIT_TARGETS)",
               info == lk_device_describe(preferred) ? " (default)" : "");
    }
    lk_device_close(preferred);
    return result;
}
