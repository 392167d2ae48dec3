"""The operations on rows. A row is the last axis."""

import math
from typing import Any, Literal

import numpy as np

from lanekit import _native
from lanekit._calls import Call, Tensor, View, require, require_rank
from lanekit._errors import InvalidArgumentError
from lanekit._operations import Where, finished, index_in
from lanekit._types import code_of, dtype_of

# These are in the order of their enums in C.
Reduction = Literal["sum", "max", "min", "argmax"]
SOFTMAX, LAYERNORM, RMSNORM, REDUCE, SCAN = range(1, 6)
F32 = dtype_of("f32")


def sizes_and_workspace(call: Call, source: View) -> dict[str, int]:
    """The members that both problems of rows have. Only a few long rows need a workspace."""
    require_rank("x", source, 1)
    rows, columns = math.prod(source.shape[:-1]), source.shape[-1]
    needed = _native.rows_workspace(call.device._handle, rows, columns)
    workspace = call.scratch((needed,), dtype_of("u8")).address if needed else 0
    return {"rows": rows, "columns": columns, "workspace": workspace, "workspace_bytes": needed}


def weights_of(call: Call, source: View, **weights: Any) -> dict[str, int]:
    """The addresses of those that are given, and their type."""
    views = {name: call.packed(each) for name, each in weights.items() if each is not None}
    dtype = next(iter(views.values()), source).dtype
    for name, view in views.items():
        require(name, view, source.shape[-1:], dtype)
    return {"weight_type": code_of(dtype)} | {name: view.address for name, view in views.items()}


def run_rows(call: Call, operation: int, source: View, target: View, **members: object) -> None:
    members |= sizes_and_workspace(call, source) | {"in": source.address, "out": target.address}
    call.stream.run(_native.rows(operation=operation, type=source.type, **members))


def map_rows(
    operation: int, x: Tensor, out: Tensor | None, device: Where, eps: float = 0, **weights: Any
) -> Tensor:
    """Runs an operation whose result is like its input."""
    call = Call(device, x, *weights.values(), out)
    source = call.packed(x)
    result, target = call.output(out, source.shape, source.dtype)
    run_rows(call, operation, source, target, eps=float(eps), **weights_of(call, source, **weights))
    return finished(call, result)


def softmax(x: Tensor, *, out: Tensor | None = None, device: Where = None) -> Tensor:
    """The softmax of each row. A row of nothing but -inf gives zeros."""
    return map_rows(SOFTMAX, x, out, device)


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
    return map_rows(LAYERNORM, x, out, device, eps, gamma=gamma, beta=beta)


def rmsnorm(
    x: Tensor,
    gamma: Any = None,
    *,
    eps: float = 1e-5,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """gamma * x / sqrt(mean(x * x) + eps). gamma is of x's type, or f32."""
    return map_rows(RMSNORM, x, out, device, eps, gamma=gamma)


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
    if isinstance(scale, int | float | np.generic):
        if not 0 < float(scale) < math.inf:
            raise InvalidArgumentError(f"scale is {scale}, and must be a positive number")
        scale = np.float32(scale)
    call = Call(device, x, residual, gamma, scale, row_scales, sum_out, out)
    source = call.packed(x)
    problem = sizes_and_workspace(call, source) | {"type": source.type, "x": source.address}
    problem |= weights_of(call, source, gamma=gamma)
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
    dtype = np.dtype(np.int64) if op == "argmax" else source.dtype
    result, target = call.output(out, source.shape[:-1], dtype)
    run_rows(call, REDUCE, source, target, reduction=index_in(Reduction, op))
    return finished(call, result)


def scan(x: Tensor, *, out: Tensor | None = None, device: Where = None) -> Tensor:
    """The running sum along each row."""
    return map_rows(SCAN, x, out, device)
