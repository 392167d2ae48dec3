"""The grouped GEMM."""

import math
from typing import Any

import numpy as np

from lanekit import _native
from lanekit._calls import Call, Tensor, on_host, require, require_rank
from lanekit._errors import InvalidArgumentError
from lanekit._operations import Activation, Where, finished, index_in
from lanekit._products import F32, I32, as_tensor, scales_of
from lanekit._types import dtype_of


def indices_of(call: Call, name: str, given: Any, count: int, most: int) -> int:
    """Their address. Those on the host are checked, since that needs no wait."""
    host = None if given is None else on_host(given)
    if host is not None and host.size:
        if host.dtype.kind not in "iu" or host.min() < 0 or host.max() > most:
            raise InvalidArgumentError(f"{name} must be integers from 0 to {most}")
        if name == "ends" and (np.diff(host.ravel().astype(I32)) < 0).any():
            raise InvalidArgumentError("ends must not decrease: they are running sums of sizes")
    return call.vector(name, given, count, I32)


def grouped_gemm(
    a: Tensor,
    b: Any,
    ends: Any,
    *,
    row_numbers: Any = None,
    bias: Any = None,
    scale_a: Any = None,
    scale_b: Any = None,
    activation: Activation = "none",
    out_dtype: Any = None,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """Row i is activation(scales * (b[g] @ a[row_numbers[i]]) + bias[g]), where g is the first
    group with i < ends[g]. Without `row_numbers`, it takes a[i].

    b is groups x n x k. scale_a is one number, or one for each row of a. scale_b has one for each
    group, or is groups x n. Rows past the last end are zero, but an `out` on the device keeps its.
    """
    ends, row_numbers, scale_a, scale_b = map(as_tensor, (ends, row_numbers, scale_a, scale_b))
    call = Call(device, a, b, ends, row_numbers, bias, scale_a, scale_b, out)
    left, right = call.packed(a), call.packed(b)
    require_rank("a", left, 2, 2)
    require_rank("b", right, 3, 3)
    (a_rows, k), (groups, n, _) = left.shape, right.shape
    require("b", right, (groups, n, k), left.dtype)
    m = a_rows if row_numbers is None else math.prod(row_numbers.shape)
    dtype = F32 if left.dtype.itemsize == 1 else left.dtype
    if out_dtype is not None:
        dtype = dtype_of(out_dtype)
    elif out is not None:
        dtype = dtype_of(getattr(out, "dtype", dtype))
    per_column = scale_b is not None and len(scale_b.shape) == 2
    for name, given in ("bias", bias), ("scale_b", scale_b if per_column else None):
        if given is not None and tuple(given.shape) != (groups, n):
            raise InvalidArgumentError(
                f"{name} must have the shape {(groups, n)}, and has {tuple(given.shape)}"
            )

    problem: dict[str, Any] = {"type": left.type, "groups": groups, "m": m, "n": n, "k": k}
    problem |= {"a": left.address, "a_rows": a_rows, "b": right.address}
    problem["ends"] = indices_of(call, "ends", ends, groups, m)
    problem["row_numbers"] = indices_of(call, "row_numbers", row_numbers, m, a_rows - 1)
    problem["bias"] = call.vector("bias", bias, groups * n, F32)
    problem["a_scales"], problem["a_scale_per_row"] = scales_of(call, "scale_a", scale_a, a_rows)
    problem["b_scales"] = call.vector("scale_b", scale_b, groups * (n if per_column else 1), F32)
    problem |= {"b_scale_per_column": per_column, "activation": index_in(Activation, activation)}
    result, target = call.output(out, (m, n), dtype)
    if out is None or on_host(out) is not None:
        _native.memset(call.stream, target.address, 0, target.size * dtype.itemsize)
    call.stream.run(_native.grouped_gemm(**problem, c=target.address, out_type=target.type))
    return finished(call, result)
