/* The estimates, for people. */
#include "sim/model/estimates.h"

#include <lanekit/math.h>

#include <inttypes.h>

enum { MOST_LINES_SHOWN = 12, MOST_TRACKS_SHOWN = 16, COLUMNS = 80 };

static void print_summary(FILE *to, const kernel_estimate *estimate)
{
    const lk_estimate *shown = &estimate->shown;
    const prediction *longest = &estimate->longest;
    fprintf(to, "%s: %.4g ms on %s with %d CUs (modelled%s)", shown->kernel, shown->seconds * 1e3,
            shown->product, estimate->part.compute_units,
            shown->calibrated ? "" : ", uncalibrated");
    if (shown->launches > 1)
        fprintf(to, ", in %" PRId64 " launches; the longest:", shown->launches);
    const lk_grid *grid = &estimate->request.grid;
    fprintf(to, "\n  %.0f cycles at %.2f GHz; %" PRId64 " blocks, %d at once on a %s; limit: %s\n",
            longest->cycles, longest->megahertz / 1000, grid->x * grid->y * grid->z,
            longest->unit_blocks, longest->halves > 1 ? "WGP" : "CU", shown->limit);
    for (int i = 0; i < RESOURCES; i++)
        fprintf(to, "%s%s %.0f%%", i ? ", " : "  busy: ", lki_limit_names[i],
                100 * longest->use[i]);
    fputc('\n', to);
    if (longest->has_read_data)
        fputs("  Its branches or addresses may depend on what the tensors hold.\n", to);
    if (longest->has_cut_a_wait)
        fputs("  It waits for other blocks, and those waits count as over at once.\n", to);
}

static void print_share(FILE *to, double share)
{
    if (share < 0.0005)
        fprintf(to, "%8s", "");
    else
        fprintf(to, "%7.1f%%", 100 * share);
}

static void print_line(FILE *to, const lk_estimate_line *line)
{
    const double shares[] = {line->issuing, line->matrix, line->vector,
                             line->lds,     line->memory, line->barrier};
    for (int i = 0; i < ACTIVITIES; i++)
        print_share(to, shares[i]);
    fprintf(to, "  %s\n", line->location);
}

static void print_lines(FILE *to, const kernel_estimate *estimate)
{
    lk_estimate_line rest = {.location = "the other lines"};
    fprintf(to,
            "\n  The waves' modelled cycles, issuing or waiting for each:\n%8s%8s%8s%8s%8s%8s\n",
            "issuing", "matrix", "vector", "lds", "memory", "barrier");
    for (size_t i = 0; i < estimate->line_count; i++) {
        const lk_estimate_line *line = &estimate->lines[i];
        if (i < MOST_LINES_SHOWN) {
            print_line(to, line);
            continue;
        }
        rest.issuing += line->issuing;
        rest.matrix += line->matrix;
        rest.vector += line->vector;
        rest.lds += line->lds;
        rest.memory += line->memory;
        rest.barrier += line->barrier;
    }
    if (estimate->line_count > MOST_LINES_SHOWN)
        print_line(to, &rest);
}

/* Each column shows what the wave does for most of that time. */
static void print_track(FILE *to, const track *own, double column_cycles)
{
    double cycles[COLUMNS][ACTIVITIES] = {{0}};
    for (const timeline_span *each = own->spans; each < own->spans + own->count; each++)
        for (int i = (int)(each->start / column_cycles);
             i < COLUMNS && i * column_cycles < each->end; i++)
            cycles[i][each->activity] += lk_min((double)each->end, (i + 1) * column_cycles) -
                                         lk_max((double)each->start, i * column_cycles);
    for (int i = 0; i < COLUMNS; i++) {
        int most = 0;
        for (int kind = 0; kind < ACTIVITIES; kind++)
            most = cycles[i][kind] > cycles[i][most] ? kind : most;
        fputc(cycles[i][most] > 0 ? "#Mvl.|"[most] : ' ', to);
    }
    fputc('\n', to);
}

static void print_timeline(FILE *to, const kernel_estimate *estimate)
{
    const unit_profile *profile = &estimate->profile;
    int shown = lk_min(profile->track_count, (int)MOST_TRACKS_SHOWN);
    double end = 1;
    for (const track *each = profile->tracks; each < profile->tracks + shown; each++)
        end = each->count ? lk_max(end, (double)each->spans[each->count - 1].end) : end;
    fprintf(to,
            "\n  The first %.0f modelled cycles of one CU%s:\n"
            "  # issuing, M matrix, v vector, l lds, . memory, | barrier\n",
            end, estimate->longest.is_shortened ? ", with long loops shortened" : "");
    for (int i = 0; i < shown; i++) {
        fprintf(to, "  block %2d wave %2d  ", i / profile->block_waves, i % profile->block_waves);
        print_track(to, &profile->tracks[i], end / COLUMNS);
    }
}

static void print_all(FILE *to, const device_model *model)
{
    for (size_t i = 0; i < model->count; i++) {
        fputs(i ? "\n" : "", to);
        print_summary(to, model->estimates[i]);
        if (model->estimates[i]->line_count) {
            print_lines(to, model->estimates[i]);
            print_timeline(to, model->estimates[i]);
        }
    }
}

lk_status lk_model_print(lk_device *device, FILE *to)
{
    REQUIRE(to);
    return lki_write_estimates(device, to, print_all, "the estimates");
}
