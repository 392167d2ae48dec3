#include "native.h"

#include <lanekit/emulator.h>
#include <lanekit/tuning.h>

namespace
{

struct Memory {
    Device device;
    void *address = nullptr;

    Memory(const Device &owner, size_t bytes) : device(owner)
    {
        check(lk_malloc(device.handle.get(), bytes, LK_ALIGN_DEFAULT, &address));
    }
    Memory(const Memory &) = delete;
    ~Memory()
    {
        nb::gil_scoped_release unlocked; // On a GPU, freeing waits.
        lk_free(device.handle.get(), address);
    }
};

void open_device(Device *self, const std::string &name)
{
    lk_device *opened;
    check(lk_device_open(name.empty() ? nullptr : name.c_str(), &opened));
    new (self) Device{{opened, lk_device_close}};
}

void open_stream(Stream *self, const Device &device, uintptr_t native)
{
    lk_stream *stream = lk_default_stream(device.handle.get());
    if (!native) {
        new (self) Stream{device, {device.handle, stream}};
        return;
    }
    check(lk_stream_wrap(device.handle.get(), (void *)native, &stream));
    new (self) Stream{device, {stream, lk_stream_destroy}};
}

auto describe(const Device &self)
{
    const lk_device_info *info = lk_device_describe(self.handle.get());
    return std::tuple(info->name, info->arch, info->description, info->wave_size);
}

std::vector<std::string> device_names()
{
    std::vector<std::string> names;
    for (int i = 0; lk_device_at(i); i++)
        if (lk_device_at(i)->supported)
            names.emplace_back(lk_device_at(i)->name);
    return names;
}

} // namespace

void bind_devices(nb::module_ &module)
{
    module.def("device_names", device_names, WithoutLock());
    nb::class_<Device>(module, "Device")
        .def("__init__", open_device, WithoutLock())
        .def("describe", describe)
        .def("check",
             [](Device &self, bool on) { check(lk_emulator_check(self.handle.get(), on)); })
        .def("seed",
             [](Device &self, uint64_t seed) { check(lk_emulator_seed(self.handle.get(), seed)); })
        .def("load_tuning", [](Device &self, const nb::bytes &path) {
            check(lk_tuning_load(self.handle.get(), path.c_str()));
        });
    nb::class_<Memory>(module, "Memory")
        .def(nb::init<const Device &, size_t>(), WithoutLock())
        .def_prop_ro("address", [](const Memory &self) { return (uintptr_t)self.address; });
    nb::class_<Stream>(module, "Stream")
        .def("__init__", open_stream)
        .def(
            "run", [](Stream &self, const Work &work) { check(work.queue(self.handle.get())); },
            WithoutLock());
    nb::class_<Work>(module, "Work").doc() = "A launch that is ready to be queued.";
}
