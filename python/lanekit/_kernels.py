"""Kernels of the user's own, compiled at run time."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lanekit import _native
from lanekit._arrays import shape_of
from lanekit._calls import Call, View, on_host
from lanekit._devices import Device, c_text, device_of
from lanekit._errors import InvalidArgumentError
from lanekit._types import (
    IN_LANEKIT,
    dtype_of,
    is_integer,
    name_of,
)

Path = str | os.PathLike[str]
# A pointer to one of these packed types takes an array of its halves, or of its bytes.
PARTS = {"f16x2": "f16", "bf16x2": "bf16"}
PARTS |= dict.fromkeys(("i4x2", "e2m1x2", "e2m3x32", "e3m2x32"), "u8")


@dataclass(frozen=True)
class Member:
    """Of a kernel's struct of arguments, as lk_argument has it. An unknown type is ""."""

    name: str
    offset: int
    count: int
    bytes: int
    type: str
    is_pointer: bool
    is_read_only: bool

    @property
    def element(self) -> str:
        return PARTS.get(self.type, self.type)


def flattened(arguments: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in arguments.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def number_bytes(member: Member, value: Any) -> bytes:
    if not member.type:
        if not isinstance(value, bytes) or len(value) > member.bytes:
            raise InvalidArgumentError(f"{member.name} takes at most {member.bytes} raw bytes")
        return value
    dtype, given = dtype_of(member.element), np.asarray(value)
    count = member.bytes // dtype.itemsize
    is_number = given.dtype.name in IN_LANEKIT and (
        is_integer(given.dtype) or not is_integer(dtype)
    )
    if not is_number or given.size != count:
        raise InvalidArgumentError(
            f"{member.name} takes {count} of {member.element}, not {value!r}"
        )
    if is_integer(dtype) and given.astype(dtype).tolist() != given.tolist():
        raise InvalidArgumentError(f"{member.name} is {member.element}, which cannot hold {value}")
    return given.astype(dtype).tobytes()


def same_memory(a: np.ndarray, b: np.ndarray) -> bool:
    return a.dtype == b.dtype and a.__array_interface__ == b.__array_interface__


def place_tensors(call: Call, tensors: list[tuple[Member, Any]]) -> list[View]:
    """A host tensor that is passed twice gets one copy, so that a kernel can work in place."""
    views: dict[int, View] = {}
    written: list[tuple[Member, np.ndarray, View]] = []
    for index, (member, tensor) in sorted(
        enumerate(tensors), key=lambda each: each[1][0].is_read_only
    ):
        host = on_host(tensor)
        for other, memory, view in written:
            if host is not None and same_memory(host, memory):
                views[index] = view
            elif host is not None and np.shares_memory(host, memory):
                raise InvalidArgumentError(f"{member.name} overlaps part of {other.name}")
        if index not in views and member.is_read_only:
            views[index] = call.packed(tensor)
        elif index not in views:
            views[index] = call.writable(member.name, tensor, is_read=True)
            written += [] if host is None else [(member, host, views[index])]
        if member.type and name_of(views[index].dtype) != member.element:
            raise InvalidArgumentError(
                f"{member.name} points to {member.element}, and got {name_of(views[index].dtype)}"
            )
    return [views[index] for index in range(len(tensors))]


class Kernel:
    """Call it with its grid of blocks, and a keyword for each member of its struct of arguments.

    A pointer takes a tensor or None, and one that is not const writes to that tensor.
    """

    def __init__(self, module: _native.Module, device: Device, index: int) -> None:
        self._module, self.device = module, device
        self.name, self._address, self.threads, self._bytes, *spills, members = module.kernels()[
            index
        ]
        self.spilled_registers, self.scratch_bytes = spills
        self._members = [Member(*each) for each in members]

    def __repr__(self) -> str:
        return f"<kernel {self.name}({', '.join(each.name for each in self._members)}) on {self.device.name}>"

    def _device_for(self, given: Device | str | None) -> Device:
        if given is not None and given is not self.device and given != self.device.name:
            raise InvalidArgumentError(
                f"{self.name} was compiled for {self.device!r}, not {given!r}"
            )
        return self.device

    def _check_names(self, names: Iterable[str]) -> None:
        known = [member.name for member in self._members]
        faults = [f"has no {name}" for name in names if name not in known]
        faults += [f"needs {name}" for name in known if name not in names]
        if faults:
            raise TypeError(f"{self.name}({', '.join(known)}) {', and '.join(faults)}")

    def _prepare(
        self, grid: int | Iterable[int], shared_bytes: int, arguments: Mapping[str, Any]
    ) -> tuple[Call, _native.Work]:
        blocks, given = shape_of(grid), dict(flattened(arguments))
        if not 1 <= len(blocks) <= 3 or not all(
            0 <= each < 1 << 63 for each in (*blocks, shared_bytes)
        ):
            raise InvalidArgumentError(
                f"no launch has the grid {grid} and {shared_bytes} bytes of LDS"
            )
        self._check_names(given)
        packed = bytearray(self._bytes)
        tensors: list[tuple[Member, Any]] = []
        offsets: list[int] = []
        for member in self._members:
            value = given[member.name]
            if not member.is_pointer:
                raw = number_bytes(member, value)
                packed[member.offset : member.offset + len(raw)] = raw
                continue
            if member.count > 1 and (
                not isinstance(value, list | tuple) or len(value) != member.count
            ):
                raise InvalidArgumentError(f"{member.name} takes a list of {member.count} tensors")
            for place, tensor in enumerate(value if member.count > 1 else [value]):
                if tensor is not None:
                    tensors.append((member, tensor))
                    offsets.append(member.offset + 8 * place)
        call = Call(self.device, *(tensor for _, tensor in tensors))
        for offset, view in zip(offsets, place_tensors(call, tensors), strict=True):
            packed[offset : offset + 8] = view.address.to_bytes(8, "little")
        x, y, z = (*blocks, 1, 1)[:3]
        return call, _native.launch(self._address, x, y, z, shared_bytes, bytes(packed))

    def __call__(
        self, grid: int | Iterable[int], shared_bytes: int = 0, /, **arguments: Any
    ) -> None:
        call, work = self._prepare(grid, shared_bytes, arguments)
        call.stream.run(work)
        call.finish()


class Module:
    """The kernels of one file, as attributes. Iterating gives each of them."""

    def __init__(self, handle: _native.Module, device: Device) -> None:
        kernels = (Kernel(handle, device, index) for index in range(len(handle.kernels())))
        self._kernels = {kernel.name: kernel for kernel in kernels}

    def __getattr__(self, name: str) -> Kernel:
        kernels: dict[str, Kernel] = vars(self).get("_kernels", {})
        if name not in kernels:
            raise AttributeError(f"there is no kernel {name}; the file has {', '.join(kernels)}")
        return kernels[name]

    def __iter__(self) -> Iterator[Kernel]:
        return iter(self._kernels.values())


def macro_text(value: object) -> str:
    return str(int(value) if isinstance(value, bool | np.bool_) else value)


def compile(
    path: Path,
    *,
    defines: Mapping[str, object] | None = None,
    includes: Iterable[Path] = (),
    device: Device | str | None = None,
) -> Module:
    """Compiles a file of LK_KERNELs for one device, or takes it from the cache on disk."""
    target = device_of(device)
    macros = [c_text(f"{name}={macro_text(value)}") for name, value in (defines or {}).items()]
    folders = [includes] if isinstance(includes, str | os.PathLike) else includes
    handle = _native.Module(
        target._handle, c_text(path), macros, [c_text(each) for each in folders]
    )
    if handle.messages():
        warnings.warn(handle.messages(), stacklevel=2)
    return Module(handle, target)
