"""Brings a call's tensors to its device, and its results back."""

import math
import sys
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from lanekit import _native
from lanekit._arrays import GPU_KINDS, ON_HOST, Array
from lanekit._devices import Device, device_of, native_stream, stream_of
from lanekit._errors import InvalidArgumentError
from lanekit._types import (
    FROM_DLPACK,
    DType,
    code_of,
    dtype_of,
    name_of,
)

Shape = tuple[int, ...]
# A NumPy array, a lanekit.Array, or a tensor that speaks DLPack.
Tensor = TypeVar("Tensor")
PINNED_KINDS = (3, 11)  # the DLDeviceTypes of CUDA's and ROCm's pinned host memory


def packed_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True)
class View:
    """A tensor in memory. Its strides count elements."""

    address: int
    shape: Shape
    strides: Shape
    dtype: DType
    owner: object

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def type(self) -> int:
        return code_of(self.dtype)

    @property
    def is_packed(self) -> bool:
        axes = zip(self.shape, self.strides, packed_strides(self.shape), strict=True)
        return not self.size or all(size == 1 or own == packed for size, own, packed in axes)

    @property
    def __array_interface__(self) -> dict[str, object]:
        """For host memory, as unsigned integers, since NumPy has no such code for bf16 or fp8."""
        size = self.dtype.itemsize
        layout = {"shape": self.shape, "strides": tuple(size * each for each in self.strides)}
        return {"version": 3, "typestr": f"=u{size}", "data": (self.address or 1, False), **layout}


def is_torch(tensor: object) -> bool:
    return "torch" in sys.modules and isinstance(tensor, sys.modules["torch"].Tensor)


def torch_stream(tensor: Any) -> int:
    return int(sys.modules["torch"].cuda.current_stream(tensor.device).cuda_stream)


def gpu_of(tensor: Any) -> str | None:
    """The device of another library's tensor, unless it is in host memory."""
    if isinstance(tensor, np.ndarray | np.generic | Array):
        return None
    if not hasattr(tensor, "__dlpack_device__"):
        raise TypeError(f"a {type(tensor).__name__} is not a NumPy array or a DLPack tensor")
    kind, number = tensor.__dlpack_device__()
    if kind == ON_HOST or kind in PINNED_KINDS:
        return None
    for name, known in GPU_KINDS.items():
        if kind == known:
            return f"{name}:{number}"
    raise InvalidArgumentError(f"lanekit cannot use a tensor of DLPack's device type {kind}")


def borrow(tensor: Any, **options: int) -> View:
    tensor = tensor.detach().resolve_neg() if is_torch(tensor) else tensor
    borrowed = _native.Borrowed(tensor.__dlpack__(**options))
    address, shape, strides, code, bits = borrowed.describe()
    if (code, bits) not in FROM_DLPACK:
        raise InvalidArgumentError(f"lanekit has no type {getattr(tensor, 'dtype', code)}")
    return View(address, tuple(shape), tuple(strides), dtype_of(FROM_DLPACK[code, bits]), borrowed)


def on_host(tensor: Any) -> NDArray[Any] | None:
    """The tensor's own memory as NumPy sees it, unless it is on a device."""
    if isinstance(tensor, np.ndarray | np.generic):
        return np.asarray(tensor)
    if isinstance(tensor, Array) or gpu_of(tensor):
        return None
    view = borrow(tensor)
    return np.asarray(view).view(view.dtype)


def choose_device(given: Device | str | None, tensors: list[Any]) -> Device:
    arrays = [tensor for tensor in tensors if isinstance(tensor, Array)]
    gpus = [name for name in map(gpu_of, tensors) if name]
    if arrays and not isinstance(given, Device):
        device = arrays[0].device
        if given and device_of(given).name != device.name:
            raise InvalidArgumentError(f"an array is on {device.name}, and the call is for {given}")
    else:
        device = device_of(given or next(iter(gpus), None))
    for name in gpus:
        if name != device.name:
            raise InvalidArgumentError(f"a tensor is on {name}, and the call is on {device.name}")
    for array in arrays:
        # Two openings of one GPU share its memory. Two of a CPU device do not.
        if array.device is not device and not (device.is_gpu and array.device.name == device.name):
            raise InvalidArgumentError(
                f"an array is on {array.device!r}, and the call is on another, {device!r}"
            )
    return device


class Call:
    """It keeps every copy that it makes, until it is dropped."""

    def __init__(self, device: Device | str | None, *tensors: Any) -> None:
        given = [tensor for tensor in tensors if tensor is not None]
        self.device = choose_device(device, given)
        on_device = [each for each in given if isinstance(each, Array) or gpu_of(each)]
        # Results are of the same kind as this.
        self.example: Any = next(iter(on_device or given), None)
        self.kept: list[View] = []
        self.results: list[tuple[View, NDArray[Any]]] = []
        usual = next((torch_stream(each) for each in on_device if is_torch(each)), 0)
        self.native_stream = native_stream(self.device, usual)
        self.stream = stream_of(self.device, usual)

    def view_on_device(self, tensor: Any) -> View:
        if isinstance(tensor, Array):
            view = View(
                tensor.address, tensor.shape, packed_strides(tensor.shape), tensor.dtype, tensor
            )
        else:
            # DLPack calls CUDA's null stream 1. The owner makes this stream wait for its own.
            null = int(self.device.name.startswith("cuda:"))
            view = borrow(tensor, stream=self.native_stream or null)
        self.kept.append(view)
        return view

    def scratch(self, shape: Shape, dtype: DType) -> View:
        # PyTorch's allocator knows its streams, so freeing what it gave need not wait.
        if is_torch(self.example) and gpu_of(self.example):
            return self.view_on_device(self.new_result(shape, dtype))
        return self.view_on_device(Array(shape, dtype, self.device))

    def upload(self, host: NDArray[Any]) -> View:
        packed = np.asarray(host, dtype_of(host.dtype), order="C")
        view = self.view_on_device(Array(packed.shape, packed.dtype, self.device))
        _native.upload(self.stream, view.address, packed.ctypes.data, packed.nbytes)
        return view

    def strided(self, tensor: Any) -> View:
        """As it lies on the device. From the host it comes packed, but stays transposed."""
        host = on_host(tensor)
        if host is None:
            return self.view_on_device(tensor)
        if host.ndim < 2 or min(host.shape[-2:]) < 2 or host.strides[-2] != host.itemsize:
            return self.upload(host)
        view = self.upload(host.swapaxes(-1, -2))
        return replace(view, shape=host.shape, strides=(*view.strides[:-2], 1, host.shape[-2]))

    def packed(self, tensor: Any) -> View:
        host = on_host(tensor)
        if host is not None:
            return self.upload(host)
        view = self.view_on_device(tensor)
        if view.is_packed:
            return view
        if is_torch(tensor):
            return self.view_on_device(tensor.contiguous())
        return self.unpermuted(view)

    def unpermuted(self, view: View) -> View:
        order = sorted(range(len(view.shape)), key=lambda axis: -view.strides[axis])
        sizes, strides = (
            tuple(each[axis] for axis in order) for each in (view.shape, view.strides)
        )
        if not replace(view, shape=sizes, strides=strides).is_packed:
            raise InvalidArgumentError(
                f"a GPU's tensor of shape {view.shape} has gaps, with strides {view.strides}: "
                "pass a packed copy"
            )
        copy = self.scratch(view.shape, view.dtype)
        self.permute(copy, view, sizes, tuple(np.argsort(order)))
        return copy

    def permute(self, to: View, source: View, sizes: Shape, axes: Shape) -> None:
        lists = np.array(sizes, np.int64), np.array(axes, np.intc)
        addresses = to.address, source.address, len(sizes), *(each.ctypes.data for each in lists)
        _native.permute(self.stream, source.type, *addresses)

    def vector(self, name: str, tensor: Any, count: int, dtype: DType) -> int:
        """The address of an optional list of numbers. One on the host may be of any type."""
        if tensor is None:
            return 0
        host = on_host(tensor)
        view = self.packed(tensor if host is None else host.astype(dtype))
        require(name, view, view.shape if view.size == count else (count,), dtype)
        return view.address

    def writable(self, name: str, tensor: Any, is_read: bool) -> View:
        """`finish` brings what is written there back to a tensor on the host."""
        host = on_host(tensor)
        if host is None:
            view = self.view_on_device(tensor)
            if not view.is_packed:
                raise InvalidArgumentError(f"{name} is written in place, so it must be packed")
            return view
        if not host.flags.writeable or isinstance(tensor, np.generic):
            raise InvalidArgumentError(f"{name} is read-only")
        view = self.upload(host) if is_read else self.scratch(host.shape, dtype_of(host.dtype))
        self.results.append((view, host))
        return view

    def output(self, out: Tensor | None, shape: Shape, dtype: DType) -> tuple[Tensor, View]:
        made = self.new_result(shape, dtype) if out is None else out
        view = self.writable("out", made, is_read=False)
        require("out", view, shape, dtype)
        return cast(Tensor, made), view

    def new_result(self, shape: Shape, dtype: DType) -> Any:
        if is_torch(self.example):
            return self.example.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype.name))
        if isinstance(self.example, Array) or gpu_of(self.example):
            return Array(shape, dtype, self.device)
        return np.empty(shape, dtype)

    def finish(self) -> None:
        for view, host in self.results:
            is_direct = host.flags.c_contiguous and host.dtype.isnative
            copy = host if is_direct else np.empty(view.shape, view.dtype)
            _native.download(self.stream, copy.ctypes.data, view.address, copy.nbytes)
            if not is_direct:
                host[...] = copy


def require(name: str, view: View, shape: Shape, dtype: DType) -> None:
    if (view.shape, view.dtype) != (shape, dtype):
        raise InvalidArgumentError(
            f"{name} must be {name_of(dtype)} of shape {shape}, "
            f"and is {name_of(view.dtype)} of shape {view.shape}"
        )


def require_rank(name: str, view: View, least: int, most: int = 64) -> None:
    if not least <= len(view.shape) <= most:
        count = least if least == most else f"at least {least}"
        raise InvalidArgumentError(f"{name} needs {count} axes, and has the shape {view.shape}")


def to_device(tensor: Any, device: Device | str | None = None) -> Array:
    """A copy that stays on the device. The results of calls that take one stay there too."""
    call = Call(device, tensor)
    view = call.packed(tensor)
    if isinstance(view.owner, Array) and view.owner is not tensor:
        return view.owner
    array = Array(view.shape, view.dtype, call.device)
    _native.copy(call.stream, view.type, array.address, view.address, view.size)
    return array
