#include "native.h"

namespace
{

struct Module {
    Device device;
    std::shared_ptr<lk_module> handle;
    std::string messages;
};

std::vector<const char *> ended_by_null(const std::vector<nb::bytes> &texts)
{
    std::vector<const char *> list(texts.size() + 1);
    for (size_t i = 0; i < texts.size(); i++)
        list[i] = texts[i].c_str();
    return list;
}

void compile(Module *self, const Device &device, const nb::bytes &path,
             const std::vector<nb::bytes> &defines, const std::vector<nb::bytes> &includes)
{
    auto macros = ended_by_null(defines), folders = ended_by_null(includes);
    const lk_source source = {sizeof source, path.c_str(), nullptr, macros.data(), folders.data()};
    nb::gil_scoped_release unlocked;
    lk_module *made;
    char *said;
    lk_status status = lk_module_compile(device.handle.get(), &source, &made, &said);
    std::unique_ptr<char, void (*)(void *)> owned(said, free);
    std::string messages = said ? said : "";
    if (status != LK_OK)
        throw Failure{status, lk_last_error(), messages};
    new (self) Module{device, {made, lk_module_free}, messages};
}

nb::list kernels_of(const Module &self)
{
    nb::list kernels;
    for (int i = 0; const lk_compiled_kernel *each = lk_compiled_kernel_at(self.handle.get(), i);
         i++) {
        nb::list members;
        for (int m = 0; const lk_argument *own = lk_argument_at(self.handle.get(), i, m); m++)
            members.append(nb::make_tuple(own->name, own->offset, own->count, own->bytes,
                                          own->type ? lk_type_name(own->type) : "", own->is_pointer,
                                          own->is_read_only));
        int threads;
        check(lk_kernel_sizes(each->kernel, self.device.handle.get(), &threads, nullptr));
        kernels.append(nb::make_tuple(each->name, (uintptr_t)each->kernel, threads,
                                      each->argument_bytes, each->spilled_registers,
                                      each->scratch_bytes, members));
    }
    return kernels;
}

Work launch(uintptr_t kernel, int64_t x, int64_t y, int64_t z, size_t shared_bytes,
            const nb::bytes &given)
{
    return {[=, arguments = std::string(given.c_str(), given.size())](lk_stream *stream) {
        return lk_launch_shared(stream, (const lk_kernel *)kernel, lk_grid_3d(x, y, z),
                                shared_bytes, arguments.data(), arguments.size());
    }};
}

} // namespace

void bind_kernels(nb::module_ &module)
{
    nb::class_<Module>(module, "Module")
        .def("__init__", compile)
        .def("messages", [](const Module &self) { return text_of(self.messages); })
        .def("kernels", kernels_of);
    module.def("launch", launch);
}
