/* The timelines in Chrome's Trace Event Format. A kernel is a process there, and a wave a thread.
 */
#include "sim/model/estimates.h"

static void write_text(FILE *to, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == '"' || *at == '\\')
            fprintf(to, "\\u%04x", *at);
        else
            fputc(*at, to);
}

/* The format counts microseconds. These are written as whole nanoseconds with an exponent, since
 * the program's locale may have a decimal comma. */
static void write_track(FILE *to, const kernel_estimate *estimate, size_t process, int number)
{
    static const char *const names[ACTIVITIES] = {"issuing",   "matrix",       "wait: vector",
                                                  "wait: lds", "wait: memory", "wait: barrier"};
    const unit_profile *profile = &estimate->profile;
    const track *own = &profile->tracks[number];
    double nanoseconds = 1000 / estimate->longest.megahertz;
    fprintf(to,
            ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%zu,\"tid\":%d,"
            "\"args\":{\"name\":\"block %d, wave %d, SIMD %d\"}}",
            process, number + 1, number / profile->block_waves, number % profile->block_waves,
            own->simd);
    for (const timeline_span *each = own->spans; each < own->spans + own->count; each++) {
        long long start = (long long)(each->start * nanoseconds);
        long long end = (long long)(each->end * nanoseconds);
        if (start == end)
            continue;
        fprintf(to,
                ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%zu,\"tid\":%d,\"ts\":%llde-3,"
                "\"dur\":%llde-3,\"args\":{\"line\":\"",
                names[each->activity], process, number + 1, start, end - start);
        write_text(to, estimate->locations[each->index]);
        fputs("\"}}", to);
    }
}

static void write_kernel(FILE *to, const kernel_estimate *estimate, size_t process)
{
    fprintf(to, "%s\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%zu,\"args\":{\"name\":\"",
            process > 1 ? "," : "", process);
    write_text(to, estimate->shown.kernel);
    fprintf(to, " on one CU of %s (modelled%s%s)\"}}", estimate->shown.product,
            estimate->shown.calibrated ? "" : ", uncalibrated",
            estimate->longest.is_shortened ? ", long loops shortened" : "");
    for (int i = 0; estimate->locations && i < estimate->profile.track_count; i++)
        write_track(to, estimate, process, i);
}

static void write_all(FILE *to, const device_model *model)
{
    fputs("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"modelled\":true,\"format\":1},"
          "\"traceEvents\":[",
          to);
    for (size_t i = 0; i < model->count; i++)
        write_kernel(to, model->estimates[i], i + 1);
    fputs("\n]}\n", to);
}

lk_status lk_model_write_trace(lk_device *device, FILE *to)
{
    REQUIRE(to);
    return lki_write_estimates(device, to, write_all, "the trace");
}
