"""The operations that run on the matrix cores."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lanekit import _native
from lanekit._calls import Call, Shape, Tensor, View, on_host, require, require_rank
from lanekit._errors import InvalidArgumentError
from lanekit._kernels import Kernel
from lanekit._operations import Activation, Where, finished, index_in
from lanekit._types import (
    DType,
    code_of,
    dtype_of,
    name_of,
)

F32, F64, I32, U8 = map(dtype_of, ("f32", "f64", "i32", "u8"))


@dataclass(frozen=True)
class Matrices:
    view: View
    is_transposed: bool
    pitch: int
    stride: int  # from matrix to matrix


def as_matrices(view: View) -> Matrices | None:
    """None unless lk_gemm can follow its strides."""
    (rows, columns), (down, across) = view.shape[-2:], view.strides[-2:]
    batch = [axis for axis in zip(view.shape[:-2], view.strides, strict=False) if axis[0] != 1]
    stride = batch[-1][1] if batch else 0
    sizes = [size for size, _ in batch]
    if stride < 0 or any(
        step != stride * math.prod(sizes[i + 1 :]) for i, (_, step) in enumerate(batch)
    ):
        return None
    if (across == 1 or columns <= 1) and (down >= columns or rows <= 1):
        return Matrices(view, False, down if rows > 1 else columns, stride)
    if down == 1 and across >= rows:
        return Matrices(view, True, across, stride)
    return None


def transposed(view: View) -> View:
    shape, strides = ((*each[:-2], each[-1], each[-2]) for each in (view.shape, view.strides))
    return replace(view, shape=shape, strides=strides)


def matrices_of(call: Call, name: str, tensor: Any, is_transposed: bool) -> Matrices:
    for place in call.strided, call.packed:
        view = place(tensor)
        require_rank(name, view, 2)
        if found := as_matrices(transposed(view) if is_transposed else view):
            return found
    return Matrices(transposed(view) if is_transposed else view, False, 0, 0)  # It is empty.


def batch_of(a: View, b: View) -> Shape:
    """The leading axes are those of one input. The other has the same, or a single matrix."""
    rank = max(len(a.shape), len(b.shape)) - 2
    first, second = ((1,) * (rank + 2 - len(each.shape)) + each.shape[:-2] for each in (a, b))
    if first != second and 1 not in (math.prod(first), math.prod(second)):
        raise InvalidArgumentError(f"batches do not match: a is {a.shape}, and b is {b.shape}")
    return second if math.prod(first) == 1 else first


def scales_of(call: Call, name: str, given: Any, count: int) -> tuple[int, bool]:
    """Their address, and whether there are many."""
    many = given is not None and math.prod(given.shape) != 1
    return call.vector(name, given, count if many else 1, F32), many


def as_tensor(given: Any) -> Any:
    return np.array(given) if isinstance(given, float | int | list | tuple) else given


def is_fp8(dtype: DType) -> bool:
    return name_of(dtype).startswith(("e4m3", "e5m2"))


def product_of(
    call: Call, a: Any, b: Any, transpose_a: bool, transpose_b: bool
) -> tuple[dict[str, Any], Shape, DType]:
    """The members of lk_gemm_problem that the operands settle, the result's shape, and a's type."""
    left, right = matrices_of(call, "a", a, transpose_a), matrices_of(call, "b", b, transpose_b)
    (m, k), (depth, n) = left.view.shape[-2:], right.view.shape[-2:]
    if k != depth:
        raise InvalidArgumentError(
            f"K does not match: a is {left.view.shape}, and b is {right.view.shape}"
        )
    if not (is_fp8(left.view.dtype) and is_fp8(right.view.dtype)):
        require("b", right.view, right.view.shape, left.view.dtype)
    batch = batch_of(left.view, right.view)
    problem = {"type": left.view.type, "m": m, "n": n, "k": k, "batch": math.prod(batch)}
    problem["b_type"] = 0 if right.view.dtype == left.view.dtype else right.view.type
    for name, each in ("a", left), ("b", right):
        problem |= {name: each.view.address, f"ld{name}": each.pitch}
        problem |= {f"transpose_{name}": each.is_transposed, f"{name}_stride": each.stride}
    return problem | {"c_stride": m * n}, (*batch, m, n), left.view.dtype


def block_scales_of(call: Call, name: str, given: Any, shape: Shape, is_fp4: bool) -> int:
    if given is None:
        raise InvalidArgumentError(f"{name} is missing: block scales come in pairs")
    host = on_host(given)
    view = call.packed(given if host is None or is_fp4 else host.astype(F32))
    is_e8m0 = name_of(view.dtype) == "e8m0"
    require(name, view, shape, F32 if not is_fp4 else view.dtype if is_e8m0 else U8)
    return view.address


def with_block_scales(
    call: Call, problem: dict[str, Any], operands: dict[str, tuple[Any, Any]]
) -> dict[str, Any]:
    """Takes each operand with its scales. Operands of bytes become pairs of fp4."""
    problem = dict(problem)
    m, n, k = (problem[size] for size in "mnk")
    if min(n, k) <= 1 and problem["ldb"] <= n and not problem["transpose_b"]:
        problem |= {"transpose_b": True, "ldb": k}  # A vector lies both ways.
    if is_fp4 := problem["type"] == code_of(U8):
        problem |= {key: 2 * problem[key] for key in ("k", "lda", "ldb", "a_stride", "b_stride")}
        problem["type"] = _native.type_code("e2m1x2")
    blocks = -(-problem["k"] // (32 if is_fp4 else 128))
    rows = {"a": m, "b": n if is_fp4 else -(-n // 128)}
    for side, (operand, scales) in operands.items():
        batch = tuple(operand.shape[:-2])
        if math.prod(batch) > 1 and m * n * k and not problem[f"{side}_stride"]:
            raise InvalidArgumentError(
                f"{side} repeats one matrix: pass that matrix alone, with its block scales"
            )
        problem[f"{side}_block_scales"] = block_scales_of(
            call, f"block_scale_{side}", scales, (*batch, rows[side], blocks), is_fp4
        )
    return problem


def gemm_work(call: Call, problem: dict[str, Any], instance: str = "") -> _native.Work:
    needed = _native.gemm_workspace(call.device._handle, instance, **problem)
    workspace = call.scratch((needed,), dtype_of("u8")).address if needed else 0
    return _native.gemm(instance, **problem, workspace=workspace, workspace_bytes=needed)


def gemm(
    a: Tensor,
    b: Any,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    out_dtype: Any = None,
    alpha: float = 1,
    addend: Any = None,
    beta: float = 1,
    bias: Any = None,
    scale_a: Any = None,
    scale_b: Any = None,
    block_scale_a: Any = None,
    block_scale_b: Any = None,
    activation: Activation = "none",
    split_k: int = 0,
    instance: str | Kernel | None = None,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """activation(alpha * scales * (a @ b) + beta * addend + bias).

    A scale is one number, or one for each row of a or column of b. `instance` is the name of a
    shipped one, or a compiled instance of kernels/gemm.h.

    a and b may be of different fp8 types. For e4m3 and e4m3fnuz, block scales are f32 of the shapes
    (m, k / 128) and (n / 128, k / 128), rounded up, after their operand's batch axes. With block
    scales, uint8 operands are MX fp4: pairs along k, with e8m0 scales of (m, k / 32) and (n, k / 32).
    """
    scale_a, scale_b = as_tensor(scale_a), as_tensor(scale_b)
    own = instance if isinstance(instance, Kernel) else None
    tensors = a, b, addend, bias, scale_a, scale_b, block_scale_a, block_scale_b, out
    call = Call(own._device_for(device) if own else device, *tensors)
    problem, shape, dtype = product_of(call, a, b, transpose_a, transpose_b)
    if block_scale_a is not None or block_scale_b is not None:
        operands = {"a": (a, block_scale_a), "b": (b, block_scale_b)}
        problem = with_block_scales(call, problem, operands)
    if dtype.itemsize == 1:
        is_fused = activation != "none" or any(
            each is not None for each in (bias, scale_a, scale_b)
        )
        dtype = I32 if dtype == dtype_of("i8") and not is_fused else F32
    if out_dtype is not None:
        dtype = dtype_of(out_dtype)
    elif out is not None:
        dtype = dtype_of(getattr(out, "dtype", dtype))
    result, target = call.output(out, shape, dtype)
    precision = "_f64" if dtype == F64 else ""
    if addend is not None:
        require("addend", added := call.packed(addend), shape, dtype)
        problem |= {"addend": added.address, f"beta{precision}": float(beta)}
    problem["a_scales"], problem["a_scale_per_row"] = scales_of(call, "scale_a", scale_a, shape[-2])
    problem["b_scales"], problem["b_scale_per_column"] = scales_of(
        call, "scale_b", scale_b, shape[-1]
    )
    problem |= {"c": target.address, "out_type": target.type, f"alpha{precision}": float(alpha)}
    problem |= {
        "bias": call.vector("bias", bias, shape[-1], F32),
        "split_k": whole("split_k", split_k),
    }
    problem |= {
        "activation": index_in(Activation, activation),
        "kernel": own._address if own else 0,
    }
    call.stream.run(gemm_work(call, problem, instance if isinstance(instance, str) else ""))
    return finished(call, result)


def whole(name: str, number: Any) -> int:
    if not isinstance(number, int | np.integer) or not 0 <= number < 1 << 62:
        raise InvalidArgumentError(f"{name} cannot be {number!r}")
    return int(number)


def conv2d(
    x: Tensor,
    weights: Any,
    bias: Any = None,
    *,
    stride: int | tuple[int, int] = 1,
    padding: int | tuple[int, int] = 0,
    dilation: int | tuple[int, int] = 1,
    groups: int = 1,
    activation: Activation = "none",
    out_dtype: Any = None,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """Of batch x height x width x channels, with filters x height x width x channels / groups."""
    call = Call(device, x, weights, bias, out)
    source, filters = call.packed(x), call.packed(weights)
    require_rank("x", source, 4, 4)
    require_rank("weights", filters, 4, 4)
    channels = source.shape[3]
    if whole("groups", groups) == 0 or channels % groups:
        raise InvalidArgumentError(f"{groups} groups do not divide the {channels} channels")
    require("weights", filters, (*filters.shape[:3], channels // int(groups)), source.dtype)
    dtype = source.dtype if out_dtype is None else dtype_of(out_dtype)
    names = "batch", "height", "width", "channels", "filters", "filter_height", "filter_width"
    problem: dict[str, Any] = dict(zip(names, source.shape + filters.shape[:3], strict=True))
    problem |= {"type": source.type, "out_type": code_of(dtype), "groups": int(groups)}
    for name, given in ("stride", stride), ("padding", padding), ("dilation", dilation):
        problem[name] = [whole(name, each) for each in np.broadcast_to(given, 2)]
    shape = source.shape[0], *_native.conv2d_output_size(**problem), filters.shape[0]
    result, target = call.output(out, shape, dtype)
    problem |= {"in": source.address, "weights": filters.address, "out": target.address}
    problem |= {"bias": call.vector("bias", bias, filters.shape[0], F32)}
    call.stream.run(_native.conv2d(**problem, activation=index_in(Activation, activation)))
    return finished(call, result)
