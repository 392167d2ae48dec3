"""Fused attention."""

from typing import Any

from lanekit import _native
from lanekit._calls import Call, Tensor, View, on_host, require, require_rank
from lanekit._errors import InvalidArgumentError
from lanekit._operations import Where, finished
from lanekit._products import F32, I32, as_tensor
from lanekit._types import code_of


def heads_of(call: Call, name: str, tensor: Any) -> View:
    view = call.strided(tensor) if on_host(tensor) is None else call.packed(tensor)
    require_rank(name, view, 4, 4)
    return view if view.strides[3] == 1 and min(view.strides) > 0 else call.packed(tensor)


def attention(
    q: Tensor,
    k: Any,
    v: Any,
    *,
    causal: bool = False,
    scale: float | None = None,
    q_lengths: Any = None,
    kv_lengths: Any = None,
    lse: Any = None,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """softmax(scale * q @ k.T) @ v, on tensors of batch x heads x length x dim.

    k and v may have fewer heads. Under `causal`, the last query sees every key. `lse`, an f32
    tensor of batch x heads x length, gets the log of each query's sum of exponentials.
    """
    q_lengths, kv_lengths = as_tensor(q_lengths), as_tensor(kv_lengths)
    call = Call(device, q, k, v, q_lengths, kv_lengths, lse, out)
    views = {name: heads_of(call, name, each) for name, each in (("q", q), ("k", k), ("v", v))}
    (batch, heads, q_length, dim), dtype = views["q"].shape, views["q"].dtype
    kv_heads, kv_length = views["k"].shape[1:3]
    problem: dict[str, Any] = {"type": code_of(dtype), "causal": bool(causal), "dim": dim}
    for name, view in views.items():
        require(name, view, view.shape if name == "q" else (batch, kv_heads, kv_length, dim), dtype)
        problem |= {name: view.address, f"{name}_strides": view.strides[:3]}
    if scale == 0 or (heads and not kv_heads):  # In C, a zero asks for the default.
        raise InvalidArgumentError("neither the scale nor the number of k's heads can be zero")
    result, target = call.output(out, views["q"].shape, dtype)
    if q_lengths is not None and (out is None or on_host(out) is not None):
        _native.memset(call.stream, target.address, 0, target.size * dtype.itemsize)
    if lse is not None:
        levels = call.writable("lse", lse, is_read=True)
        require("lse", levels, (batch, heads, q_length), F32)
        problem["lse"] = levels.address
    problem |= {"batch": batch, "heads": heads, "kv_heads": kv_heads, "scale": float(scale or 0)}
    problem |= {"q_length": q_length, "kv_length": kv_length, "out": target.address}
    for name, lengths in ("q_lengths", q_lengths), ("kv_lengths", kv_lengths):
        problem[name] = call.vector(name, lengths, batch, I32)
    call.stream.run(_native.attention(**problem))
    return finished(call, result)
