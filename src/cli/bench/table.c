#include "cli/bench/results.h"

#include <inttypes.h>
#include <string.h>

static void write_heading(FILE *to, const contest *all)
{
    const job *call = &all->call;
    const contender *first = all->contenders;
    provenance from = provenance_of(all);
    fprintf(to, "%s %s %s on %s", call->operation->name, types_of(call).text,
            value_of(call->options, &shape_option), from.device->name);
    if (first->standing == VALID) {
        double seconds = summarise(&first->times).median;
        fprintf(to, ": %.4g ms, %.4g GB/s, %.4g TFLOP/s", seconds * 1e3,
                rate_of((double)bytes_moved(call), seconds) * 1e-9,
                flop_rate_of(all, first, seconds) * 1e-12);
    }
    bool timed = first->standing != PLANNED;
    fprintf(to, "%s\n%s; %s; commit %s",
            !timed || !from.device->emulated ? ""
            : !is_modelled(all)              ? " (emulator time on this CPU, not GPU time)"
            : first->estimate.calibrated     ? " (modelled, not measured)"
                                             : " (modelled and uncalibrated, not measured)",
            from.hardware, from.compiler, from.commit);
    if (all->tensors.copies > 1)
        fprintf(to, "; %" PRId64 " copies of the tensors in turn", all->tensors.copies);
    fputc('\n', to);
}

static void write_line(FILE *to, const contest *all, const contender *who, int width)
{
    fprintf(to, "%-*s", width, who->name);
    summary time = {0};
    if (who->standing == VALID) {
        const contender *first = all->contenders;
        double baseline = first->standing == VALID ? summarise(&first->times).median : 0;
        time = summarise(&who->times);
        fprintf(to, " %10.4g %6.1f%% %7d %9.4g %9.4g %6.2f", time.median * 1e3, 100 * time.spread,
                who->times.count, rate_of((double)bytes_moved(&all->call), time.median) * 1e-9,
                flop_rate_of(all, who, time.median) * 1e-12, rate_of(baseline, time.median));
    } else {
        fprintf(to, "%54s", "");
    }
    bool is_estimate = who->standing == VALID && is_modelled(all);
    if (is_estimate)
        fprintf(to, "  modelled%s, limit: %s", who->estimate.calibrated ? "" : ", uncalibrated",
                who->estimate.limit);
    else
        fprintf(to, "  %s", standing_name(who->standing));
    if (who->standing == VALID && !time.stable && !is_estimate)
        fputs(who->times.count == 1 ? ", one launch under the checker" : ", not stable", to);
    if (who->kernel && strcmp(who->kernel, who->name) != 0)
        fprintf(to, " (%s)", who->kernel);
    fputc('\n', to);
}

void write_table(FILE *to, const contest *all)
{
    size_t width = strlen("instance");
    for (int i = 0; i < all->count; i++)
        width = strlen(all->contenders[i].name) > width ? strlen(all->contenders[i].name) : width;
    write_heading(to, all);
    fprintf(to, "%-*s %10s %7s %7s %9s %9s %6s  %s\n", (int)width, "instance", "median ms",
            "spread", "samples", "GB/s", "TFLOP/s", "speed", "result");
    for (int i = 0; i < all->count; i++)
        write_line(to, all, &all->contenders[i], (int)width);
}
