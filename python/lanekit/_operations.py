"""The operations on elements."""

import math
from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np

from lanekit import _native
from lanekit._calls import Call, Tensor, View, require, require_rank
from lanekit._devices import Device
from lanekit._errors import InvalidArgumentError
from lanekit._types import dtype_of

Where = Device | str | None
# These are in the order of their enums in C.
Activation = Literal["none", "relu", "gelu", "gelu_tanh", "silu", "sigmoid", "tanh"]
ADD, MULTIPLY = 0, 1


def index_in(names: Any, name: str) -> int:
    if name not in get_args(names):
        raise InvalidArgumentError(f"{name!r} is not one of {', '.join(get_args(names))}")
    return get_args(names).index(name)


def finished(call: Call, result: Tensor) -> Tensor:
    call.finish()
    return result


def like_input(x: Any, out: Tensor | None, call: Call) -> tuple[Tensor, View, tuple[int, int, int]]:
    """The result, the input, and the first three arguments of most C functions."""
    source = call.packed(x)
    result, target = call.output(out, source.shape, source.dtype)
    return result, source, (source.type, target.address, source.address)


def copy(x: Tensor, *, out: Tensor | None = None, device: Where = None) -> Tensor:
    call = Call(device, x, out)
    result, source, tensors = like_input(x, out, call)
    _native.copy(call.stream, *tensors, source.size)
    return finished(call, result)


def convert(
    x: Tensor,
    dtype: Any,
    *,
    saturate: bool = False,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """Between float types. With `saturate`, what is too large becomes the largest value."""
    call = Call(device, x, out)
    source = call.packed(x)
    result, target = call.output(out, source.shape, dtype_of(dtype))
    function = _native.convert_saturating if saturate else _native.convert
    function(call.stream, target.type, target.address, source.type, source.address, source.size)
    return finished(call, result)


def permute(
    x: Tensor, axes: Sequence[int], *, out: Tensor | None = None, device: Where = None
) -> Tensor:
    """A packed copy, whose axis i is axis axes[i] of x."""
    call = Call(device, x, out)
    source = call.packed(x)
    order = tuple(axis + len(source.shape) * (axis < 0) for axis in axes)
    if sorted(order) != list(range(len(source.shape))):
        raise InvalidArgumentError(f"{axes} is no order of the axes of the shape {source.shape}")
    result, target = call.output(out, tuple(source.shape[axis] for axis in order), source.dtype)
    call.permute(target, source, source.shape, order)
    return finished(call, result)


def transpose(x: Tensor, *, out: Tensor | None = None, device: Where = None) -> Tensor:
    """A packed copy, with the last two axes exchanged."""
    call = Call(device, x, out)
    source = call.packed(x)
    require_rank("x", source, 2)
    *batch, rows, columns = source.shape
    result, target = call.output(out, (*batch, columns, rows), source.dtype)
    sizes = math.prod(batch), rows, columns
    _native.transpose(call.stream, source.type, target.address, source.address, *sizes)
    return finished(call, result)


def activate(
    x: Tensor, activation: Activation, *, out: Tensor | None = None, device: Where = None
) -> Tensor:
    call = Call(device, x, out)
    result, source, tensors = like_input(x, out, call)
    _native.activate_each(call.stream, index_in(Activation, activation), *tensors, source.size)
    return finished(call, result)


def combine(
    how: int, a: Tensor, b: Any, activation: Activation, out: Tensor | None, device: Where
) -> Tensor:
    call = Call(device, a, b, out)
    first, second = call.packed(a), call.packed(b)
    require("b", second, second.shape, first.dtype)
    try:
        shape = np.broadcast_shapes(first.shape, second.shape)
    except ValueError:
        raise InvalidArgumentError(f"{first.shape} and {second.shape} do not broadcast") from None
    result, target = call.output(out, shape, first.dtype)
    rank = max(len(shape), 1)
    sizes = [np.array(((1,) * rank + each.shape)[-rank:], np.int64) for each in (first, second)]
    _native.combine(
        *(call.stream, how, index_in(Activation, activation), first.type),
        *(target.address, first.address, second.address, rank),
        *(each.ctypes.data for each in sizes),
    )
    return finished(call, result)


def add(
    a: Tensor,
    b: Any,
    *,
    activation: Activation = "none",
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """activation(a + b), broadcast as in NumPy."""
    return combine(ADD, a, b, activation, out, device)


def multiply(
    a: Tensor,
    b: Any,
    *,
    activation: Activation = "none",
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """activation(a * b), broadcast as in NumPy."""
    return combine(MULTIPLY, a, b, activation, out, device)
