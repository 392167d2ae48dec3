"""The operations on rows. A row is the last axis."""

import math
from typing import Any, Literal

import numpy as np

from lanekit import _native
from lanekit._calls import Call, Tensor, View, require, require_rank
from lanekit._operations import Where, finished, index_in, like_input
from lanekit._types import code_of, dtype_of

# These are in the order of their enum in C.
Reduction = Literal["sum", "max", "min", "argmax"]
F32 = dtype_of("f32")


def rows_of(view: View) -> tuple[int, int]:
    require_rank("x", view, 1)
    return math.prod(view.shape[:-1]), view.shape[-1]


def sizes_and_workspace(call: Call, source: View) -> dict[str, int]:
    """The members that both problems of rows have. Only a few long rows need a workspace."""
    rows, columns = rows_of(source)
    needed = _native.rows_workspace(call.device._handle, rows, columns)
    workspace = call.scratch((needed,), dtype_of("u8")).address if needed else 0
    return {"rows": rows, "columns": columns, "workspace": workspace, "workspace_bytes": needed}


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


def add_rmsnorm(
    x: Tensor,
    residual: Any = None,
    gamma: Any = None,
    *,
    eps: float = 1e-5,
    out_dtype: Any = None,
    scale: Any = None,
    row_scales: Any = None,
    sum_out: Any = None,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """rmsnorm(x + residual, gamma), in one pass. `sum_out`, which may be `residual`, gets the sum.

    An `out_dtype` of i8, e4m3 or e4m3fnuz quantises the result. It is then divided by `scale`, or
    each row by a scale of its own, which `row_scales` gets: an f32 tensor with one for each row.
    """
    scale = np.float32(scale) if isinstance(scale, int | float) else scale
    call = Call(device, x, residual, gamma, scale, row_scales, sum_out, out)
    source = call.packed(x)
    problem = sizes_and_workspace(call, source) | {"type": source.type, "x": source.address}
    problem["weight_type"], problem["gamma"] = weights_of(call, source, gamma=gamma)
    problem["scale"] = call.vector("scale", scale, 1, F32)
    if residual is not None:
        addend = call.packed(residual)
        require("residual", addend, source.shape, source.dtype)
        problem["residual"] = addend.address
    if sum_out is not None:
        total = call.writable("sum_out", sum_out, is_read=False)
        require("sum_out", total, source.shape, source.dtype)
        problem["sum"] = total.address
    if row_scales is not None:
        scales = call.writable("row_scales", row_scales, is_read=False)
        require("row_scales", scales, source.shape[:-1], F32)
        problem["row_scales"] = scales.address
    dtype = source.dtype if out_dtype is None else dtype_of(out_dtype)
    result, target = call.output(out, source.shape, dtype)
    problem |= {"out_type": target.type, "out": target.address}
    call.stream.run(_native.add_rmsnorm(**problem, eps=float(eps)))
    return finished(call, result)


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
