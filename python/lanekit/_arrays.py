"""Arrays that stay on a device."""

import copy
import math
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanekit import _native
from lanekit._devices import Device, device_of, stream_of
from lanekit._errors import InvalidArgumentError
from lanekit._types import (
    TO_DLPACK,
    dtype_of,
    name_of,
)

# Values of DLDeviceType.
ON_HOST = 1
GPU_KINDS = {"cuda": 2, "hip": 10}


def shape_of(given: int | Iterable[int]) -> tuple[int, ...]:
    return tuple(map(operator.index, given if isinstance(given, Iterable) else [given]))


class Array:
    """A packed, row-major array on a device. A new one is not set; `to_device` makes a copy."""

    def __init__(
        self, shape: int | Iterable[int], dtype: Any, device: Device | str | None = None
    ) -> None:
        self.shape, self.dtype, self.device = shape_of(shape), dtype_of(dtype), device_of(device)
        if min(self.shape, default=0) < 0 or self.nbytes >= 1 << 63:
            raise InvalidArgumentError(f"no array can have the shape {self.shape}")
        self._memory = _native.Memory(self.device._handle, self.nbytes)
        self.address = self._memory.address

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def __repr__(self) -> str:
        return f"lanekit.Array({self.shape}, {name_of(self.dtype)!r}, {self.device.name!r})"

    def reshape(self, *shape: int) -> "Array":
        """Another view of the same memory. One size may be -1."""
        other = copy.copy(self)
        other.shape = np.broadcast_to(0, self.shape).reshape(*shape).shape
        return other

    def numpy(self) -> NDArray[Any]:
        """Waits for the current stream, and gives a copy."""
        host = np.empty(self.shape, self.dtype)
        _native.download(stream_of(self.device), host.ctypes.data, self.address, self.nbytes)
        return host

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a device reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, _, number = self.device.name.partition(":")
        return (GPU_KINDS[kind], int(number)) if self.device.is_gpu else (ON_HOST, 0)

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> Any:
        """A GPU's memory is lent, once the current stream is done. Any other is copied."""
        self.device.synchronize()
        owner = self if self.device.is_gpu else self.numpy()
        address = owner.address if isinstance(owner, Array) else owner.ctypes.data
        element = TO_DLPACK[self.dtype.name]
        lent = _native.lend(owner, address, self.shape, *element, *self.__dlpack_device__())
        return lent.__dlpack__(**options)
