// The C library, as the Python package calls it. Device addresses cross as integers.
#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

#include <lanekit/lanekit.h>

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <memory>

namespace nb = nanobind;

using WithoutLock = nb::call_guard<nb::gil_scoped_release>;

struct Failure {
    lk_status status;
    std::string cause, messages;
};

inline void check(lk_status status)
{
    if (status != LK_OK)
        throw Failure{status, lk_last_error(), {}};
}

// Paths need not be UTF-8, and a message may be cut in the middle of a character.
inline nb::object text_of(const std::string &bytes)
{
    return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), (Py_ssize_t)bytes.size(), "replace"));
}

// Whatever lives on a device shares it, so that the device closes last.
struct Device {
    std::shared_ptr<lk_device> handle;
};

struct Stream {
    Device device;
    std::shared_ptr<lk_stream> handle;
};

// A launch whose arguments are ready, so that repeating it costs no time in Python.
struct Work {
    std::function<lk_status(lk_stream *)> queue;
};

void bind_devices(nb::module_ &module);
void bind_tensors(nb::module_ &module);
void bind_operations(nb::module_ &module);
void bind_attention(nb::module_ &module);
void bind_layers(nb::module_ &module);
void bind_rows(nb::module_ &module);
void bind_kernels(nb::module_ &module);
void bind_timing(nb::module_ &module);

#endif
