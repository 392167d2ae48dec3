// Tensors from and to other libraries, by DLPack.
#include "native.h"

#include <nanobind/ndarray.h>

namespace
{

struct Borrowed {
    nb::ndarray<nb::ro> tensor;
};

auto describe(const Borrowed &self)
{
    const auto &tensor = self.tensor;
    std::vector<int64_t> shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
    std::vector<int64_t> strides(tensor.stride_ptr(), tensor.stride_ptr() + tensor.ndim());
    nb::dlpack::dtype type = tensor.dtype();
    return std::tuple((uintptr_t)tensor.data(), shape, strides, type.code, type.bits * type.lanes);
}

auto lend(nb::handle owner, uintptr_t address, const std::vector<size_t> &shape, uint8_t code,
          uint8_t bits, int device_type, int device_number)
{
    return nb::ndarray<nb::array_api>((void *)address, shape.size(), shape.data(), owner, nullptr,
                                      {code, bits, 1}, device_type, device_number);
}

} // namespace

void bind_tensors(nb::module_ &module)
{
    nb::class_<Borrowed>(module, "Borrowed")
        .def(nb::init<nb::ndarray<nb::ro>>(), nb::arg().noconvert())
        .def("describe", describe);
    module.def("lend", lend);
}
