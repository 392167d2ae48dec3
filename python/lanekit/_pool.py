"""Pooling of images, which are batch x height x width x channels."""

from typing import Any

from lanekit import _native
from lanekit._calls import Call, Tensor, require_rank
from lanekit._errors import InvalidArgumentError
from lanekit._operations import Where, finished
from lanekit._products import whole

# One number stands for both directions. Two are down, then across.
Pair = int | tuple[int, int]
MAX, AVERAGE = 0, 1


def pair_of(name: str, given: Pair) -> list[int]:
    both = list(given) if isinstance(given, tuple | list) else [given, given]
    if len(both) != 2 or (name != "padding" and 0 in both):
        raise InvalidArgumentError(f"{name} cannot be {given!r}")
    return [whole(name, each) for each in both]


def pool2d(
    x: Tensor, pairs: dict[str, Pair], problem: dict[str, Any], out: Tensor | None, device: Where
) -> Tensor:
    call = Call(device, x, out)
    source = call.packed(x)
    require_rank("x", source, 4, 4)
    problem = problem | {name: pair_of(name, given) for name, given in pairs.items()}
    problem |= zip(("batch", "height", "width", "channels"), source.shape, strict=True)
    shape = source.shape[0], *_native.pool2d_output_size(**problem), source.shape[3]
    result, target = call.output(out, shape, source.dtype)
    problem |= {"type": source.type, "in": source.address, "out": target.address}
    call.stream.run(_native.pool2d(**problem))
    return finished(call, result)


def max_pool2d(
    x: Tensor,
    window: Pair,
    *,
    stride: Pair | None = None,
    padding: Pair = 0,
    dilation: Pair = 1,
    ceil_mode: bool = False,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """The maximum of each window, as in PyTorch, but with the channels last."""
    pairs = {"window": window, "stride": window if stride is None else stride, "padding": padding}
    problem = {"pooling": MAX, "ceil_mode": bool(ceil_mode)}
    return pool2d(x, pairs | {"dilation": dilation}, problem, out, device)


def avg_pool2d(
    x: Tensor,
    window: Pair,
    *,
    stride: Pair | None = None,
    padding: Pair = 0,
    ceil_mode: bool = False,
    exclude_padding: bool = False,
    out: Tensor | None = None,
    device: Where = None,
) -> Tensor:
    """The average of each window, as in PyTorch, but with the channels last."""
    pairs = {"window": window, "stride": window if stride is None else stride, "padding": padding}
    problem = {"pooling": AVERAGE, "ceil_mode": bool(ceil_mode)}
    return pool2d(x, pairs, problem | {"exclude_padding": bool(exclude_padding)}, out, device)
