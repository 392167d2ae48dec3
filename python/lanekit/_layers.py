"""The small steps of a transformer's layer."""

import math
from typing import Any

import numpy as np

from lanekit import _native
from lanekit._calls import Call, Shape, Tensor, View, on_host, require, require_rank
from lanekit._errors import InvalidArgumentError
from lanekit._operations import Activation, Where, finished, index_in
from lanekit._products import F32, I32, as_tensor, whole
from lanekit._types import DType, dtype_of, name_of

I64 = dtype_of("i64")
MAX_GROUPS = 1 << 16


def integers_of(call: Call, name: str, given: Any, dtypes: tuple[DType, ...] = (I32,)) -> View:
    """Other integers on the host become the last of `dtypes`. One that it cannot hold is out of
    any range, so it becomes -1."""
    host = on_host(given)
    if host is not None and host.dtype not in dtypes and (host.dtype.kind in "iu" or not host.size):
        fits = (host >= 0) & (host <= np.iinfo(dtypes[-1]).max)
        given = np.where(fits, host.astype(dtypes[-1]), -1)
    view = call.packed(given)
    if view.dtype not in dtypes:
        wanted = " or ".join(map(name_of, dtypes)) if host is None else "integers"
        raise InvalidArgumentError(f"{name} must be {wanted}, not {name_of(view.dtype)}")
    return view


def floats_of(call: Call, name: str, given: Any, shape: Shape) -> View:
    host = on_host(given)
    view = call.packed(given if host is None else host.astype(F32))
    require(name, view, shape, F32)
    return view


def cache_of(call: Call, name: str, tensor: Any) -> View:
    """On a device, it may be a view with its first three axes in any order."""
    if on_host(tensor) is None:
        view = call.view_on_device(tensor)
    else:
        view = call.writable(name, tensor, is_read=True)
    require_rank(name, view, 4, 4)
    if view.size and view.strides[3] != 1:
        raise InvalidArgumentError(f"{name} is written in place, so its rows must be packed")
    return view


def caches_of(call: Call, k_cache: Any, v_cache: Any) -> dict[str, Any]:
    """The members of lk_rope_problem that the caches settle."""
    if k_cache is None or v_cache is None:
        raise InvalidArgumentError("k_cache and v_cache come together")
    k, v = cache_of(call, "k_cache", k_cache), cache_of(call, "v_cache", v_cache)
    require("v_cache", v, (*k.shape[:3], v.shape[3]), k.dtype)
    if 0 in (*k.shape[1:], v.shape[3]):
        raise InvalidArgumentError(f"the caches have empty pages: {k.shape} and {v.shape}")
    problem: dict[str, Any] = dict(
        zip(("pages", "kv_heads", "page_size", "dim"), k.shape, strict=True)
    )
    problem |= {"k_cache": k.address, "k_strides": k.strides[:3], "cache_type": k.type}
    return problem | {"v_cache": v.address, "v_strides": v.strides[:3], "v_dim": v.shape[3]}


def heads_beside_caches(shape: Shape, problem: dict[str, Any]) -> int:
    dim, cached = problem["dim"], problem["kv_heads"] * (problem["dim"] + problem["v_dim"])
    heads, rest = divmod(math.prod(shape[1:]) - cached, dim)
    if heads < 0 or rest or shape[2:] not in ((), (dim,)):
        raise InvalidArgumentError(
            f"qkv has the shape {shape}, and a token must have heads of {dim} for Q, "
            f"and then {cached} values for the caches"
        )
    return int(heads)


def rope(
    qkv: Tensor,
    cosines: Any,
    sines: Any,
    positions: Any = None,
    *,
    interleaved: bool = False,
    k_cache: Any = None,
    v_cache: Any = None,
    slots: Any = None,
    k_scale: float = 1,
    v_scale: float = 1,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """Rotates tokens x heads x dim by the rows of the tables that `positions` pick.

    The tables have a column for each pair, and values beyond the pairs stay as they are. Pair i is
    values i and i + pairs, or if `interleaved` 2 i and 2 i + 1.

    With caches of pages x kv_heads x page_size x dim, a token has the heads of Q, K and V in turn,
    and the result is Q alone. Rotated K / k_scale and V / v_scale go to the token's slot, which is
    page * page_size + row. A slot outside the cache is skipped. Both lists default to 0, 1, 2...
    """
    positions, slots = as_tensor(positions), as_tensor(slots)
    call = Call(device, qkv, cosines, sines, positions, k_cache, v_cache, slots, out)
    source = call.packed(qkv)
    if k_cache is None and v_cache is None:
        if slots is not None:
            raise InvalidArgumentError("slots need k_cache and v_cache")
        require_rank("qkv", source, 3, 3)
        problem: dict[str, Any] = {"heads": source.shape[1], "dim": source.shape[2]}
    else:
        require_rank("qkv", source, 2)
        problem = caches_of(call, k_cache, v_cache)
        problem["heads"] = heads_beside_caches(source.shape, problem)
    tokens, table = source.shape[0], tuple(cosines.shape)
    # In C, a zero asks for the default.
    if len(table) != 2 or table[1] == 0:
        raise InvalidArgumentError(f"cosines must be positions x pairs, and has the shape {table}")
    if not (np.float32(k_scale) and np.float32(v_scale)):
        raise InvalidArgumentError("neither k_scale nor v_scale can be zero")
    for name, given in ("cosines", cosines), ("sines", sines):
        problem[name] = floats_of(call, name, given, table).address
    for name, given in ("positions", positions), ("slots", slots):
        if given is not None:
            require(name, listed := integers_of(call, name, given), (tokens,), I32)
            problem[name] = listed.address
    result, target = call.output(out, (tokens, problem["heads"], problem["dim"]), source.dtype)
    problem |= {"type": source.type, "tokens": tokens, "qkv": source.address, "q": target.address}
    problem |= {"table_rows": table[0], "rotary_dim": 2 * table[1]}
    problem |= {"k_scale": float(k_scale), "v_scale": float(v_scale)}
    call.stream.run(_native.rope(**problem, interleaved=bool(interleaved)))
    return finished(call, result)


def gated_activation(
    x: Tensor,
    activation: Activation = "silu",
    *,
    interleaved: bool = False,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """activation(gate) * up. A row has its gates and then its ups, or if `interleaved` pairs."""
    call = Call(device, x, out)
    source = call.packed(x)
    require_rank("x", source, 1)
    *rows, length = source.shape
    if length % 2:
        raise InvalidArgumentError(f"rows of {length} values do not halve into gates and ups")
    result, target = call.output(out, (*rows, length // 2), source.dtype)
    _native.gated_activation(
        *(call.stream, index_in(Activation, activation), source.type),
        *(target.address, source.address, math.prod(rows), length // 2, bool(interleaved)),
    )
    return finished(call, result)


def gather(x: Tensor, indices: Any, *, out: Tensor | None = None, device: Where = None) -> Tensor:
    """x[indices], for any type. An index outside x, even a negative one, gives zeros."""
    indices = as_tensor(indices)
    call = Call(device, x, indices, out)
    source, picks = call.packed(x), integers_of(call, "indices", indices, (I32, I64))
    require_rank("x", source, 1)
    result, target = call.output(out, picks.shape + source.shape[1:], source.dtype)
    _native.gather(
        *(call.stream, source.type, target.address, source.address, picks.type, picks.address),
        *(picks.size, source.shape[0], math.prod(source.shape[1:])),
    )
    return finished(call, result)


def gather_sum(
    x: Tensor, indices: Any, weights: Any = None, *, out: Tensor | None = None, device: Where = None
) -> Tensor:
    """Sums weights * x[indices] over the last axis of `indices`. One outside x adds nothing."""
    indices, weights = as_tensor(indices), as_tensor(weights)
    call = Call(device, x, indices, weights, out)
    source, picks = call.packed(x), integers_of(call, "indices", indices)
    require_rank("x", source, 1)
    require_rank("indices", picks, 1)
    *rows, k = picks.shape
    factors = 0 if weights is None else floats_of(call, "weights", weights, picks.shape).address
    result, target = call.output(out, (*rows, *source.shape[1:]), source.dtype)
    _native.gather_sum(
        *(call.stream, source.type, target.address, source.address, picks.address, factors),
        *(math.prod(rows), k, source.shape[0], math.prod(source.shape[1:])),
    )
    return finished(call, result)


def top_k_softmax(
    logits: Tensor,
    k: int,
    *,
    renormalize: bool = False,
    out: tuple[Tensor, Tensor] | None = None,
    device: Where = None,
) -> tuple[Tensor, Tensor]:
    """The f32 weights and the i32 columns of each row's k largest logits, largest first.

    The weights are shares of the whole row's softmax, or with `renormalize` sum to 1.
    """
    given_weights, given_choices = out or (None, None)
    call = Call(device, logits, given_weights, given_choices)
    source = call.packed(logits)
    require_rank("logits", source, 1)
    *rows, columns = source.shape
    if not 1 <= whole("k", k) <= columns:
        raise InvalidArgumentError(f"k is {k}, and must be from 1 to the row's {columns} logits")
    weights, weights_view = call.output(given_weights, (*rows, int(k)), F32)
    choices, choices_view = call.output(given_choices, (*rows, int(k)), I32)
    problem = {"type": source.type, "rows": math.prod(rows), "columns": columns, "k": int(k)}
    problem |= {"weights": weights_view.address, "choices": choices_view.address}
    problem |= {"logits": source.address, "renormalize": bool(renormalize)}
    call.stream.run(_native.top_k_softmax(**problem))
    return finished(call, (weights, choices))


def sort_choices(
    choices: Tensor,
    groups: int,
    *,
    out: tuple[Tensor, Tensor, Tensor] | None = None,
    device: Where = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Sorts tokens x k choices by group, and gives (ends, row_numbers, places).

    The first two are for `grouped_gemm`. `places` says where each choice went, for `gather_sum`. A
    choice outside the groups is dropped: its place is -1, as are the row numbers past the last end.
    """
    choices, given = as_tensor(choices), out or (None, None, None)
    call = Call(device, choices, *given)
    source = integers_of(call, "choices", choices)
    require_rank("choices", source, 1)
    if not 1 <= whole("groups", groups) <= MAX_GROUPS:
        raise InvalidArgumentError(f"groups is {groups}, and must be from 1 to {MAX_GROUPS}")
    ends, ends_view = call.output(given[0], (int(groups),), I32)
    row_numbers, rows_view = call.output(given[1], (source.size,), I32)
    places, places_view = call.output(given[2], source.shape, I32)
    _native.sort_choices(
        *(call.stream, ends_view.address, rows_view.address, places_view.address, source.address),
        *(math.prod(source.shape[:-1]), source.shape[-1], int(groups)),
    )
    return finished(call, (ends, row_numbers, places))
