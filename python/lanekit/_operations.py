"""The operations on elements and on rows. A row is the last axis."""

import math
from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np

from lanekit import _native
from lanekit._calls import Call, Tensor, View, require, require_rank
from lanekit._devices import Device
from lanekit._errors import InvalidArgumentError
from lanekit._types import (
    code_of,
    dtype_of,
)

Where = Device | str | None
# These are in the order of their enums in C.
Activation = Literal["none", "relu", "gelu", "gelu_tanh", "silu", "sigmoid", "tanh"]
Reduction = Literal["sum", "max", "min", "argmax"]
ADD, MULTIPLY = 0, 1


def index_in(names: Any, name: str) -> int:
    if name not in get_args(names):
        raise InvalidArgumentError(f"{name!r} is not one of {', '.join(get_args(names))}")
    return get_args(names).index(name)


def finished(call: Call, result: Tensor) -> Tensor:
    call.finish()
    return result


def rows_of(view: View) -> tuple[int, int]:
    require_rank("x", view, 1)
    return math.prod(view.shape[:-1]), view.shape[-1]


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


def softmax(x: Tensor, *, out: Tensor | None = None, device: Where = None) -> Tensor:
    call = Call(device, x, out)
    result, source, tensors = like_input(x, out, call)
    _native.softmax(call.stream, *tensors, *rows_of(source))
    return finished(call, result)


def weights_of(call: Call, source: View, **weights: Any) -> list[int]:
    """Their type, and then their addresses."""
    views = {name: call.packed(each) for name, each in weights.items() if each is not None}
    dtype = next(iter(views.values()), source).dtype
    for name, view in views.items():
        require(name, view, source.shape[-1:], dtype)
    return [code_of(dtype), *(views[name].address if name in views else 0 for name in weights)]


def layernorm(
    x: Tensor,
    gamma: Any = None,
    beta: Any = None,
    *,
    eps: float = 1e-5,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """gamma * (x - mean) / sqrt(variance + eps) + beta. The weights are of x's type, or f32."""
    call = Call(device, x, gamma, beta, out)
    result, source, tensors = like_input(x, out, call)
    weights = weights_of(call, source, gamma=gamma, beta=beta)
    _native.layernorm_mixed(call.stream, *tensors, *weights, *rows_of(source), float(eps))
    return finished(call, result)


def rmsnorm(
    x: Tensor,
    gamma: Any = None,
    *,
    eps: float = 1e-5,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """gamma * x / sqrt(mean(x * x) + eps). gamma is of x's type, or f32."""
    call = Call(device, x, gamma, out)
    result, source, tensors = like_input(x, out, call)
    weights = weights_of(call, source, gamma=gamma)
    _native.rmsnorm_mixed(call.stream, *tensors, *weights, *rows_of(source), float(eps))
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


def reduce(
    x: Tensor, op: Reduction = "sum", *, out: Tensor | None = None, device: Where = None
) -> Tensor:
    """One result for each row, of x's type or, for "argmax", i64."""
    call = Call(device, x, out)
    source = call.packed(x)
    sizes, dtype = rows_of(source), np.dtype(np.int64) if op == "argmax" else source.dtype
    result, target = call.output(out, source.shape[:-1], dtype)
    tensors = source.type, target.address, source.address
    _native.reduce_rows(call.stream, index_in(Reduction, op), *tensors, *sizes)
    return finished(call, result)


def scan(x: Tensor, *, out: Tensor | None = None, device: Where = None) -> Tensor:
    """The running sum along each row."""
    call = Call(device, x, out)
    result, source, tensors = like_input(x, out, call)
    _native.scan_rows(call.stream, *tensors, *rows_of(source))
    return finished(call, result)
