"""The keys of a spec that describe a kernel file, and how to launch and check its variants."""

import ast
import hashlib
import itertools
import math
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lanekit_perf.own.formulas import evaluate, size, sizes

if TYPE_CHECKING:
    from lanekit_perf.spec import Group

KEYS = (
    *("kernel", "name", "defines", "includes", "axes", "check_shape", "grid", "shared_bytes"),
    *("arguments", "flops", "reference", "tolerance"),
)
TENSOR_KEYS = ("shape", "type", "below", "fill")
C_TYPES = {"f32": "float", "f64": "double"}
C_TYPES |= {
    f"{sign[0]}{bits}": f"{sign}{bits}_t" for sign in ("int", "uint") for bits in (8, 16, 32, 64)
}
C_TYPES |= {name: f"lk_{name}" for name in ("f16", "bf16", "e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz")}
Variant = dict[str, int | float | str]


@dataclass(frozen=True)
class Recipe:
    """It crosses to a variant's process as JSON. With no grid, it is an instance of gemm.h."""

    path: str
    name: str  # empty for the file's only kernel
    includes: list[str]
    axes: list[str]
    check_shape: list[int]
    grid: Any
    shared_bytes: Any
    arguments: dict[str, Any]
    flops: Any
    reference: list[str]  # a file and a function, or nothing
    tolerance: float | None

    @property
    def title(self) -> str:
        return self.name or re.sub(r"\W", "_", Path(self.path).stem)

    def names_for(self, shape: list[int], variant: Variant) -> dict[str, Any]:
        return dict(zip(self.axes, shape, strict=False)) | variant


def instance_of(recipe: Recipe, variant: Variant) -> str:
    return "own:" + shlex.join(
        [recipe.title, *(f"{name}={value}" for name, value in variant.items())]
    )


def parse_instance(instance: str) -> tuple[str, dict[str, str]]:
    name, *macros = shlex.split(instance.removeprefix("own:"))
    return name, {macro.partition("=")[0]: macro.partition("=")[2] for macro in macros}


def version_of(recipe: Recipe) -> str:
    """A sweep that resumes after an edit does the kernel's cases again."""
    source = Path(recipe.path)
    files = [source, *map(Path, recipe.reference[:1])]
    for folder in source.parent, *map(Path, recipe.includes):
        files += sorted(folder.glob("*.h"))
    digest = hashlib.sha256(
        repr([recipe.axes, recipe.grid, recipe.shared_bytes, recipe.arguments]).encode()
    )
    digest.update(repr([recipe.check_shape, recipe.flops, recipe.tolerance]).encode())
    for path in files:
        digest.update(path.read_bytes() if path.is_file() else b"")
    return f"{source.name} {digest.hexdigest()[:8]}"


def table_in(group: "Group", key: str, example: str) -> dict[str, Any]:
    table = group.values.get(key, {})
    if not isinstance(table, dict):
        raise group.mistake(key, f"{table!r} is not a table such as {{ {example} }}")
    return table


def one_text(group: "Group", key: str) -> str:
    if len(texts := group.texts(key)) > 1:
        raise group.mistake(key, "a sweep takes one; write a [[sweep]] for each")
    return "".join(texts).strip()


def existing(group: "Group", key: str, name: str) -> str:
    path = (group.path.parent / Path(name).expanduser()).absolute()
    if not (path.is_dir() if key == "includes" else path.is_file()):
        raise group.mistake(key, f"there is no {path}")
    return str(path)


def variants_of(group: "Group", most: int) -> list[Variant]:
    lists = {}
    for name, given in table_in(group, "defines", "TILE = [64, 128]").items():
        values = given if isinstance(given, list) else [given]
        if (
            not name.isidentifier()
            or not values
            or any(type(each) not in (int, float, str, bool) for each in values)
        ):
            raise group.mistake(
                "defines", f"{name} = {given!r} is not a macro with numbers or texts"
            )
        lists[name] = list(
            dict.fromkeys(int(each) if type(each) is bool else each for each in values)
        )
    if math.prod(map(len, lists.values())) > most:
        raise group.mistake("defines", f"the product of its lists is over the limit of {most:,}")
    return [dict(zip(lists, each, strict=True)) for each in itertools.product(*lists.values())]


def reference_of(group: "Group") -> list[str]:
    if "reference" not in group.values:
        return []
    file, _, function = one_text(group, "reference").rpartition(":")
    if not file or not function.isidentifier():
        raise group.mistake("reference", 'name a file and a function, as in "rope.py:rope"')
    path = existing(group, "reference", file)
    try:
        ast.parse(Path(path).read_bytes(), path)
    except (SyntaxError, ValueError) as error:
        raise group.mistake("reference", f"{path}: {error}") from None
    return [path, function]


def flattened(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """A table is a tensor if it has a shape, and otherwise a struct's members."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        is_struct = isinstance(value, dict) and "shape" not in value
        flat |= flattened(value, f"{prefix}{name}.") if is_struct else {prefix + name: value}
    return flat


def recipe_of(group: "Group") -> Recipe | None:
    values = group.values
    if "kernel" not in values:
        for key in KEYS:
            if key in group.own:
                raise group.mistake(key, 'it needs kernel = "FILE.c"')
        return None
    is_gemm = group.names("operations") == ["gemm"]
    needed = ["check_shape"] + (
        [] if is_gemm and "grid" not in values else ["grid", "arguments", "reference"]
    )
    for key in needed + ["axes"] * (not is_gemm):
        if key not in values:
            raise group.mistake(key, "it is missing, and a sweep with a kernel needs it")
    for key in () if "operations" in values else ("options", "instances", "peers", "profile"):
        if key in group.own:
            raise group.mistake(key, "it is for shipped operations, and there are none")
    axes = " ".join(group.texts("axes")).replace(",", " ").split() or ["m", "n", "k"]
    if len(set(axes)) < len(axes) or not all(name.isidentifier() for name in axes):
        raise group.mistake("axes", f"{axes} is not a list of different names")
    return Recipe(
        path=existing(group, "kernel", one_text(group, "kernel")),
        name=one_text(group, "name"),
        includes=[existing(group, "includes", name) for name in group.texts("includes")],
        axes=axes,
        check_shape=list(group.shape(values["check_shape"], key="check_shape").sizes),
        grid=values.get("grid"),
        shared_bytes=values.get("shared_bytes", 0),
        arguments=flattened(table_in(group, "arguments", 'x = ["rows", "columns"], n = "rows"')),
        flops=values.get("flops", 0),
        reference=reference_of(group),
        tolerance=group.share("tolerance"),
    )


def check_argument(given: Any, names: Mapping[str, object]) -> None:
    if not isinstance(given, dict):
        evaluate(given, names)
        return
    if unknown := set(given) - set(TENSOR_KEYS):
        raise ValueError(f"a tensor has {', '.join(TENSOR_KEYS)}, and no {min(unknown)}")
    if "type" in given and given["type"] not in list(C_TYPES):
        raise ValueError(f"{given['type']!r} is not one of {', '.join(C_TYPES)}")
    sizes(given["shape"], names)
    size(given.get("below", 1), names)
    evaluate(given.get("fill"), names)


def check_formulas(
    group: "Group", recipe: Recipe, key: str, shape: list[int], variant: Variant
) -> None:
    """`key` gave the shape."""
    if len(shape) not in ((len(recipe.axes),) if recipe.grid else (3, 4)):
        raise group.mistake(key, f"{shape} is not a size for each of {', '.join(recipe.axes)}")
    names = recipe.names_for(shape, variant)
    if len(names) < len(recipe.axes) + len(variant):
        raise group.mistake("defines", "a macro has the name of an axis")
    if not recipe.grid:
        return
    try:
        key = "grid"
        if not 1 <= len(sizes(recipe.grid, names)) <= 3:
            raise ValueError("it has one to three sizes")
        for key in "shared_bytes", "flops":
            size(getattr(recipe, key), names)
        key = "arguments"
        for given in recipe.arguments.values():
            check_argument(given, names)
    except ValueError as error:
        raise group.mistake(key, f"{error} (at the shape {shape})") from None
