// The timing model, and the measurement that `lanekit bench` makes.
#include "native.h"

extern "C" {
#include "cli/bench/samples.h"
}

namespace
{

nb::list estimates_of(Device &device)
{
    nb::list kernels;
    for (int i = 0; const lk_estimate *each = lk_estimate_at(device.handle.get(), i); i++)
        kernels.append(nb::make_tuple(each->kernel, each->product, each->calibrated, each->launches,
                                      each->seconds, each->cycles, each->blocks, each->limit));
    return kernels;
}

nb::object written_by(lk_status (*write)(lk_device *, FILE *), Device &device)
{
    char *text = nullptr;
    size_t bytes = 0;
    FILE *file = open_memstream(&text, &bytes);
    if (!file)
        throw std::bad_alloc();
    lk_status status = write(device.handle.get(), file);
    fclose(file);
    std::unique_ptr<char, void (*)(void *)> owned(text, free);
    check(status);
    return text_of({text, bytes});
}

std::shared_ptr<lk_event> new_event(Stream &stream)
{
    lk_event *event;
    check(lk_event_create(stream.device.handle.get(), &event));
    return {event, lk_event_destroy};
}

// Each launch takes the next of the turns, which have their own copies of the tensors.
auto measure(Stream &stream, const std::vector<Work> &turns, double budget_seconds)
{
    auto start = new_event(stream), stop = new_event(stream);
    lk_stream *queue = stream.handle.get();
    size_t next = 0;
    auto time = [&](int launches) {
        double seconds;
        if (launches > 1) // The clock must not start on an idle GPU.
            check(turns.at(next++ % turns.size()).queue(queue));
        check(lk_event_record(start.get(), queue));
        for (int i = 0; i < launches; i++)
            check(turns.at(next++ % turns.size()).queue(queue));
        check(lk_event_record(stop.get(), queue));
        check(lk_event_seconds(start.get(), stop.get(), &seconds));
        return seconds / launches;
    };
    samples taken = start_warming_up();
    while (!is_warm_after(&taken, time(taken.launches), budget_seconds))
        continue;
    while (!has_enough(&taken, budget_seconds))
        add_sample(&taken, time(taken.launches));
    summary found = summarise(&taken);
    return std::tuple(found.median, found.low, found.high, found.spread, found.stable, taken.count,
                      taken.launches);
}

} // namespace

void bind_timing(nb::module_ &module)
{
    module.def("model_launches", [](Device &device, int mode) {
        check(lk_model_launches(device.handle.get(), (lk_model_mode)mode));
    });
    module.def("model_part", [](Device &device, int units, int chiplets, int megahertz) {
        check(lk_model_part(device.handle.get(), units, chiplets, megahertz));
    });
    module.def("estimates", estimates_of);
    module.def("model_text", [](Device &device) { return written_by(lk_model_print, device); });
    module.def("model_trace",
               [](Device &device) { return written_by(lk_model_write_trace, device); });
    module.def("measure", measure, WithoutLock());
}
