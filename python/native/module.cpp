#include "native.h"

static void raise_failure(const std::exception_ptr &thrown, void *)
{
    try {
        std::rethrow_exception(thrown);
    } catch (const Failure &failure) {
        nb::object error =
            nb::module_::import_("lanekit._errors")
                .attr("error_for")(lk_status_name(failure.status), text_of(failure.cause),
                                   text_of(failure.messages));
        PyErr_SetObject(error.type().ptr(), error.ptr());
    }
}

NB_MODULE(_native, module)
{
    nb::set_leak_warnings(false); // Devices that are opened by name last as long as the process.
    nb::register_exception_translator(raise_failure);
    bind_devices(module);
    bind_tensors(module);
    bind_operations(module);
    bind_attention(module);
    bind_layers(module);
    bind_rows(module);
    bind_kernels(module);
    bind_timing(module);
}
