"""Reads what `lanekit tune` has found for kernels of the user's own."""

import json
import math
import os
from collections.abc import Iterable
from pathlib import Path

from lanekit._arrays import shape_of
from lanekit._errors import InvalidArgumentError
from lanekit._types import (
    dtype_of,
    name_of,
)

FORMAT_VERSION = 1


def distance(a: Iterable[int], b: Iterable[int]) -> float:
    return math.dist(*([math.log2(max(size, 1)) for size in each] for each in (a, b)))


def tuned_defines(
    path: str | os.PathLike[str], kernel: str, shape: int | Iterable[int], dtype: object = None
) -> dict[str, str]:
    """The macros of the kernel's fastest variant at the nearest shape, for `compile`."""
    sizes, wanted = shape_of(shape), None if dtype is None else name_of(dtype_of(dtype))
    try:
        stored = json.loads(Path(path).read_bytes())
        if (version := stored["lanekit-variants"]) != FORMAT_VERSION:
            raise ValueError(f"its format is {version}, and this lanekit reads {FORMAT_VERSION}")
        entries = [
            (distance(sizes, each["shape"]), each["type"], dict(each["defines"]))
            for each in stored["variants"]
            if (each["kernel"], len(each["shape"])) == (kernel, len(sizes))
            and wanted in (None, each["type"])
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise InvalidArgumentError(f"{path} is not a whole file of variants: {error}") from None
    if not entries:
        raise InvalidArgumentError(
            f"{path} has no {kernel} of {wanted or 'any type'} with {len(sizes)} axes"
        )
    if len(types := {each[1] for each in entries}) > 1:
        raise InvalidArgumentError(
            f"{path} has {kernel} in {', '.join(sorted(types))}: give a dtype"
        )
    return min(entries, key=lambda each: each[0])[2]
