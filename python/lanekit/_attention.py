"""Fused attention."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lanekit import _native
from lanekit._calls import Call, Tensor, View, on_host, require, require_rank
from lanekit._errors import InvalidArgumentError
from lanekit._kernels import Kernel
from lanekit._operations import Where, finished
from lanekit._products import F32, I32, as_tensor, whole
from lanekit._types import DType, dtype_of

Problem = dict[str, Any]


def heads_of(call: Call, name: str, tensor: Any, rank: int) -> View:
    view = call.strided(tensor) if on_host(tensor) is None else call.packed(tensor)
    require_rank(name, view, rank, rank)
    return view if view.strides[-1] == 1 and min(view.strides) > 0 else call.packed(tensor)


def converted(call: Call, name: str, tensor: Any, dtype: DType) -> View:
    """A tensor on the host may be of any type."""
    host = on_host(tensor)
    if host is not None and dtype == I32 and not np.array_equal(host, host.astype(I32)):
        raise InvalidArgumentError(f"{name} must hold whole numbers that fit in an i32")
    view = call.packed(tensor if host is None else host.astype(dtype))
    require(name, view, view.shape, dtype)
    return view


def sequences_of(
    call: Call, side: str, rows: View, starts: Any, longest: int | None
) -> tuple[int, Problem]:
    """The number of sequences among the queries or the keys, and where they lie."""
    if starts is None:
        if longest is not None:
            raise InvalidArgumentError(f"max_{side}_length needs {side}_starts")
        return rows.shape[0], {f"{side}_length": rows.shape[2]}
    view, tokens = converted(call, f"{side}_starts", starts, I32), rows.shape[0]
    require(f"{side}_starts", view, (max(view.size, 1),), I32)
    longest = None if longest is None else whole(f"max_{side}_length", longest)
    if (host := on_host(starts)) is not None:
        lengths = np.diff(host.astype(np.int64))
        if lengths.min(initial=0) < 0 or host[0] < 0 or host[-1] > tokens:
            raise InvalidArgumentError(f"{side}_starts must rise, within the {tokens} tokens")
        found = int(lengths.max(initial=0))
        if longest is not None and longest < found:
            raise InvalidArgumentError(f"max_{side}_length is {longest}, below a length of {found}")
        longest = found if longest is None else longest
    place = {f"{side}_starts": view.address, f"{side}_tokens": tokens}
    return view.size - 1, place | {f"{side}_length": tokens if longest is None else longest}


def pages_of(call: Call, keys: View, page_table: Any) -> tuple[int, Problem]:
    table = converted(call, "page_table", page_table, I32)
    require_rank("page_table", table, 2, 2)
    pages, _, page_size, _ = keys.shape
    if not page_size:
        raise InvalidArgumentError(f"k has the shape {keys.shape}, so its pages hold no keys")
    place = {"page_table": table.address, "pages": pages, "page_size": page_size}
    return table.shape[0], place | {"kv_length": table.shape[1] * page_size}


def bias_of(call: Call, bias: Any, dtype: DType, problem: Problem) -> Problem:
    view = converted(call, "bias", bias, dtype)
    full = tuple(problem[name] for name in ("batch", "heads", "q_length", "kv_length"))
    shape = (1,) * (4 - len(view.shape)) + view.shape
    if shape[3:] != full[3:] or any(shape[axis] not in (1, full[axis]) for axis in range(3)):
        raise InvalidArgumentError(
            f"bias has the shape {view.shape}, and needs {full}, or 1 for any size but the last"
        )
    names = "bias_shares_batch", "bias_shares_heads", "bias_shares_queries"
    return {"bias": view.address} | {name: shape[axis] == 1 for axis, name in enumerate(names)}


def tensors_of(queries: View, keys: View, values: View) -> Problem:
    require("k", keys, (*keys.shape[:-1], queries.shape[-1]), keys.dtype)
    if keys.dtype.itemsize != 1:
        require("k", keys, keys.shape, queries.dtype)
    require("v", values, (*keys.shape[:-1], values.shape[-1]), keys.dtype)
    problem = {"type": queries.type, "kv_type": keys.type}
    problem |= {"heads": queries.shape[1], "kv_heads": keys.shape[1]}
    problem |= {"dim": queries.shape[-1], "v_dim": values.shape[-1]}
    places: Problem = {}
    for name, view in ("q", queries), ("k", keys), ("v", values):
        strides = view.strides[:3] if len(view.shape) == 4 else (0, *view.strides[1::-1])
        places |= {name: view.address, f"{name}_strides": strides}
    return problem | places


def attention(
    q: Tensor,
    k: Any,
    v: Any,
    *,
    causal: bool = False,
    causal_from_start: bool = False,
    window: int | None = None,
    scale: float | None = None,
    softcap: float | None = None,
    sinks: Any = None,
    bias: Any = None,
    q_lengths: Any = None,
    kv_lengths: Any = None,
    q_starts: Any = None,
    kv_starts: Any = None,
    max_q_length: int | None = None,
    max_kv_length: int | None = None,
    page_table: Any = None,
    k_scale: float | None = None,
    v_scale: float | None = None,
    split_keys: int = 0,
    instance: Kernel | None = None,
    user: Sequence[Any] = (),
    lse: Any = None,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """softmax(scale * q @ k.T + bias) @ v, on tensors of batch x heads x length x dim.

    k and v may have fewer heads, and be e4m3 or e4m3fnuz. Under `causal`, the last query sees every
    key. `lse`, an f32 tensor of q's shape without its last axis, gets the log of each query's sum
    of exponentials.

    With `q_starts` or `kv_starts`, which have batch + 1 numbers, those tensors are tokens x heads x
    dim. If the starts are on the device, a `max_q_length` saves launching idle blocks. With a
    `page_table` of batch x pages, k and v are pages x heads x page size x dim.

    `instance` is a compiled instance of kernels/attention.h, whose hook reads up to two tensors
    of `user`.
    """
    lists = q_lengths, kv_lengths, q_starts, kv_starts, page_table, sinks
    q_lengths, kv_lengths, q_starts, kv_starts, page_table, sinks = given = [*map(as_tensor, lists)]
    where = instance._device_for(device) if instance else device
    call = Call(where, q, k, v, *given, bias, *user, lse, out)
    if page_table is not None and (kv_starts is not None or max_kv_length is not None):
        raise InvalidArgumentError("the keys are either packed or paged, but not both")
    if len(user) > 2:
        raise InvalidArgumentError(f"user has {len(user)} tensors, and a hook takes two")
    queries = heads_of(call, "q", q, 4 if q_starts is None else 3)
    keys = heads_of(call, "k", k, 4 if kv_starts is None else 3)
    values = heads_of(call, "v", v, len(keys.shape))
    batch, problem = sequences_of(call, "q", queries, q_starts, max_q_length)
    if page_table is None:
        kv_batch, place = sequences_of(call, "kv", keys, kv_starts, max_kv_length)
    else:
        kv_batch, place = pages_of(call, keys, page_table)
    if kv_batch != batch:
        raise InvalidArgumentError(f"there are {batch} sequences of q, and {kv_batch} of k")
    problem |= {"batch": batch} | place | tensors_of(queries, keys, values)

    # In C, a zero asks for the default.
    if scale == 0 or (problem["heads"] and not problem["kv_heads"]):
        raise InvalidArgumentError("neither the scale nor the number of k's heads can be zero")
    factors = {"scale": scale, "softcap": softcap, "k_scale": k_scale, "v_scale": v_scale}
    for name, number in (factors | {"window": window, "v's head size": values.shape[-1]}).items():
        if number == 0:
            raise InvalidArgumentError(f"{name} cannot be zero")
    problem |= {name: float(factor or 0) for name, factor in factors.items()}
    problem |= {"causal": bool(causal), "causal_from_start": bool(causal_from_start)}
    problem["window"] = whole("window", window or 0)
    problem["split_keys"] = whole("split_keys", split_keys)
    problem["sinks"] = call.vector("sinks", sinks, problem["heads"], F32)
    for name, lengths in ("q_lengths", q_lengths), ("kv_lengths", kv_lengths):
        problem[name] = call.vector(name, lengths, batch, I32)
    if bias is not None:
        problem |= bias_of(call, bias, queries.dtype, problem)
    problem["kernel"] = instance._address if instance else 0
    problem |= {f"user{place}": call.packed(each).address for place, each in enumerate(user)}

    result, target = call.output(out, (*queries.shape[:-1], values.shape[-1]), queries.dtype)
    if q_starts is not None and (out is None or on_host(out) is not None):
        # The kernel leaves alone the tokens that belong to no sequence.
        _native.memset(call.stream, target.address, 0, target.size * target.dtype.itemsize)
    if lse is not None:
        levels = call.writable("lse", lse, is_read=True)
        require("lse", levels, queries.shape[:-1], F32)
        problem["lse"] = levels.address
    needed = _native.attention_workspace(call.device._handle, **problem)
    problem["workspace"] = call.scratch((needed,), dtype_of("u8")).address if needed else 0
    call.stream.run(_native.attention(**problem, out=target.address, workspace_bytes=needed))
    return finished(call, result)
