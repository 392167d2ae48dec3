"""Turns a recipe and a shape into tensors and a launch."""

import inspect
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import lanekit
from lanekit import _native
from lanekit._calls import Call
from lanekit._kernels import Member
from lanekit._products import gemm_work, product_of
from lanekit._types import (
    DType,
    code_of,
    dtype_of,
    is_integer,
)
from lanekit_perf.own.formulas import evaluate, size, sizes
from lanekit_perf.own.recipe import Recipe, Variant


@dataclass(frozen=True)
class Tensor:
    shape: list[int]
    dtype: DType
    is_output: bool = False
    below: int | None = None
    fill: float | None = None

    @property
    def bytes(self) -> int:
        return int(np.prod(self.shape, dtype=object)) * self.dtype.itemsize

    def generate(self, random: np.random.Generator) -> NDArray[Any]:
        """An output starts at random too, so that an element that is never written shows."""
        if self.fill is not None:
            return np.full(self.shape, self.fill, self.dtype)
        if self.below is not None:
            return random.integers(0, max(self.below, 1), self.shape).astype(self.dtype)
        if is_integer(self.dtype):
            return random.integers(-4 * (self.dtype.kind == "i"), 5, self.shape).astype(self.dtype)
        return np.asarray(2 * random.random(self.shape, np.float32) - 1).astype(self.dtype)


@dataclass(frozen=True)
class Launch:
    tensors: dict[str, Tensor]
    names: dict[str, Any]  # all else that the reference may ask for
    flops: int
    prepare: Callable[[dict[str, lanekit.Array]], tuple[Call, _native.Work]]
    reference: Callable[[dict[str, Any]], Any]


def reference_of(recipe: Recipe) -> Callable[[dict[str, Any]], Any]:
    """The function gets those of the tensors, arguments, axes and macros that it names."""

    def call(known: dict[str, Any]) -> Any:
        path, name = recipe.reference
        sys.path.append(str(Path(path).parent))
        function = runpy.run_path(path).get(name)
        if not callable(function):
            raise ValueError(f"{path} has no function {name}")
        wanted = inspect.signature(function).parameters
        return function(**{key: value for key, value in known.items() if key in wanted})

    return call


def tensor_of(member: Member, given: Any, names: dict[str, Any]) -> Tensor:
    table = given if isinstance(given, dict) else {"shape": given}
    if not (element := table.get("type", member.element)):
        raise ValueError(
            f'argument {member.name} needs a type, as in {{ shape = ["n"], type = "f32" }}'
        )
    below = size(table["below"], names) if "below" in table else None
    fill = evaluate(table.get("fill"), names)
    return Tensor(
        sizes(table["shape"], names), dtype_of(element), not member.is_read_only, below, fill
    )


def kernel_launch(
    kernel: lanekit.Kernel, recipe: Recipe, shape: list[int], variant: Variant
) -> Launch:
    names, tensors, others = recipe.names_for(shape, variant), {}, {}
    kernel._check_names(recipe.arguments)
    for member in kernel._members:
        given = recipe.arguments[member.name]
        if member.is_pointer and given is not False:
            tensors[member.name] = tensor_of(member, given, names)
        else:
            others[member.name] = None if member.is_pointer else evaluate(given, names)
    grid, shared = sizes(recipe.grid, names), size(recipe.shared_bytes, names)
    return Launch(
        *(tensors, names | others, size(recipe.flops, names)),
        lambda arrays: kernel._prepare(grid, shared, others | arrays),
        reference_of(recipe),
    )


def gemm_launch(
    kernel: lanekit.Kernel,
    recipe: Recipe,
    shape: list[int],
    variant: Variant,
    type_: str,
    options: str,
) -> Launch:
    *batch, m, n, k = shape
    chosen = dict(word.partition("=")[::2] for word in options.split())
    turned = {name: f"transpose-{name}" in chosen for name in "ab"}
    dtype = dtype_of(type_)
    out = dtype_of(
        chosen.get("out-dtype", type_ if dtype.itemsize > 1 else "i32" if type_ == "i8" else "f32")
    )
    tensors = {
        "a": Tensor([*batch, *((k, m) if turned["a"] else (m, k))], dtype),
        "b": Tensor([*batch, *((n, k) if turned["b"] else (k, n))], dtype),
        "c": Tensor([*batch, m, n], out, is_output=True),
    }

    def prepare(arrays: dict[str, lanekit.Array]) -> tuple[Call, _native.Work]:
        call = Call(kernel.device, *arrays.values())
        problem = product_of(call, arrays["a"], arrays["b"], turned["a"], turned["b"])[0]
        problem |= {"c": call.packed(arrays["c"]).address, "out_type": code_of(out)}
        problem |= {"kernel": kernel._address, "split_k": int(chosen.get("split-k", 0))}
        return call, gemm_work(call, problem)

    def reference(known: dict[str, Any]) -> Any:
        a, b = (known[name].mT if turned[name] else known[name] for name in "ab")
        return reference_of(recipe)(known | {"a": a, "b": b}) if recipe.reference else a @ b

    return Launch(tensors, recipe.names_for([m, n, k], variant), 0, prepare, reference)
