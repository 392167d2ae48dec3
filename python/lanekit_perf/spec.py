"""Reads a sweep's spec into problems. docs/sweeps.md lists its keys."""

import difflib
import itertools
import math
import shlex
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lanekit_perf.columns import IGNORED, column_name, fields_of, plain
from lanekit_perf.files import read_text
from lanekit_perf.own import recipe
from lanekit_perf.problems import Refusal, say
from lanekit_perf.shapes import Shape, parse_sizes, read_shapes

FORMAT_VERSION = 1
MOST_PROBLEMS = 100_000
KEYS = (
    *("operations", "shapes", "shapes_from", "columns", "types", "options", "instances"),
    *("peers", "profile", "seconds", "timeout"),
    *("model", "compute_units", "chiplets", "mhz"),
    *recipe.KEYS,
)
# A sweep sets these itself.
RESERVED_OPTIONS = (
    *("--device", "--shape", "--dtype", "--from", "--instance", "--peers", "--profile", "--check"),
    *("--seconds", "--cache", "--list", "--format", "--output", "-o", "--help", "-h", "--"),
    *("--model", "--trace", "--compute-units", "--chiplets", "--mhz"),
)


class Group:
    """One [[sweep]] table, over the keys at the top of the file."""

    def __init__(self, path: Path, values: dict[str, object], own: set[str], number: int) -> None:
        self.path, self.values, self.own, self.number = path, values, own, number
        self.instances = [name.lower() for name in self.names("instances")] or ["default"]
        self.peers = self.flag("peers")
        self.profile = self.flag("profile")
        self.seconds = self.duration("seconds", 0.5, 3600)
        self.timeout = self.duration("timeout", 600, 86400)
        self.part: dict[str, int] = {}
        self.model = self.model_options()
        self.recipe = recipe.recipe_of(self)
        self.variants = recipe.variants_of(self, MOST_PROBLEMS) if self.recipe else []
        self.version = recipe.version_of(self.recipe) if self.recipe else ""
        self.has_operations = "operations" in values or not self.recipe
        if own_kernel := self.recipe:
            for variant in self.variants:
                recipe.check_formulas(
                    self, own_kernel, "check_shape", own_kernel.check_shape, variant
                )

    def model_options(self) -> tuple[str, ...]:
        """Those of `lanekit bench`; none unless the sweep is modelled."""
        words = ["--model"] if self.flag("model") else []
        if words and self.profile:
            raise self.mistake("profile", "a modelled sweep runs nothing, so it has no counts")
        for key in ("compute_units", "chiplets", "mhz"):
            if key not in self.values:
                continue
            if not words:
                raise self.mistake(key, "it needs model = true")
            if type(value := self.values[key]) is not int or value < 1:
                raise self.mistake(key, f"{value!r} is not a positive whole number")
            self.part[key] = value
            words.append(f"--{key.replace('_', '-')}={value}")
        return tuple(words)

    def mistake(self, key: str, message: str) -> Refusal:
        inherited = key in self.values and key not in self.own
        table = f"[[sweep]] {self.number}, " if self.number and not inherited else ""
        return Refusal(f"{self.path}: {table}key '{key}': {message}")

    def flag(self, key: str) -> bool:
        value = self.values.get(key, False)
        if not isinstance(value, bool):
            raise self.mistake(key, f"{value!r} is not true or false, without quotes")
        return value

    def duration(self, key: str, default: float, most: int) -> float:
        value = self.values.get(key, default)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= most:
            raise self.mistake(key, f"{value!r} is not a number of seconds above 0, up to {most}")
        return value

    def share(self, key: str) -> float | None:
        if (value := self.values.get(key)) is None:
            return None
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not 0 <= value < math.inf
        ):
            raise self.mistake(key, f"{value!r} is not a number from 0 up")
        return value

    def items(self, key: str) -> list[object]:
        """A lone value serves for a list of one."""
        if key not in self.values:
            return []
        value = self.values[key]
        if value == []:
            raise self.mistake(key, "the list is empty")
        return value if isinstance(value, list) else [value]

    def texts(self, key: str) -> list[str]:
        texts = []
        for item in self.items(key):
            if not isinstance(item, str) or "\0" in item:
                raise self.mistake(key, f"{item!r} is not text in quotes")
            texts.append(item)
        return texts

    def names(self, key: str) -> list[str]:
        names = plain(" ".join(self.texts(key))).replace(",", " ").lower().split()
        if key in self.values and (not names or any(name.startswith("-") for name in names)):
            raise self.mistake(key, f"{self.values[key]!r} is not a list of names")
        return list(dict.fromkeys(names))

    def shape(self, value: object, label: str = "", key: str = "shapes") -> Shape:
        origin = f"shape {value!r}"
        parts = value if isinstance(value, list) else [value]
        sizes = tuple(size for size in parts if type(size) is int and size >= 0)
        if sizes and len(sizes) == len(parts):
            return Shape(sizes, origin, label)
        if not isinstance(value, str):
            raise self.mistake(key, f'{value!r} is not a shape such as [2, 3] or "2x3"')
        try:
            return Shape(parse_sizes(value), origin, label)
        except ValueError as error:
            raise self.mistake(key, f"{origin}: {error}") from None

    def columns(self, operation: str) -> dict[str, str]:
        given, known = self.values.get("columns", {}), [*fields_of(operation), IGNORED]
        if not isinstance(given, dict):
            raise self.mistake("columns", f'{given!r} is not a table such as {{ B = "batch" }}')
        for field in given.values():
            if not isinstance(field, str) or column_name(field) not in known:
                raise self.mistake(
                    "columns", f"{operation} has no field {field!r}, but has {', '.join(known)}"
                )
        return {column_name(heading): column_name(field) for heading, field in given.items()}

    def shapes(self, operation: str) -> Iterator[tuple[str, Shape]]:
        """Each with the key that gave it."""
        if "shapes" not in self.values and "shapes_from" not in self.values:
            raise self.mistake("shapes", "it is missing, and so is 'shapes_from'")
        for item in self.items("shapes"):
            for label, value in item.items() if isinstance(item, dict) else [("", item)]:
                yield "shapes", self.shape(value, " ".join(label.split()))
        mapping = self.columns(operation) if "shapes_from" in self.values else {}
        for name in self.texts("shapes_from"):
            path = self.path.parent / Path(name.strip()).expanduser()
            try:
                shapes, notes = read_shapes(path, operation, mapping)
            except OSError as error:
                raise self.mistake("shapes_from", f"{path}: {error.strerror}") from None
            except Refusal as refusal:
                raise self.mistake("shapes_from", str(refusal)) from None
            for note in notes:
                say(f"{path}: {note}")
            yield from (("shapes_from", shape) for shape in shapes)

    def option_words(self, key: str, text: str) -> tuple[str, ...]:
        try:
            words = shlex.split(plain(text))
        except ValueError as error:
            raise self.mistake(key, f"{text!r}: {error}") from None
        for word in words:
            if word.partition("=")[0] in RESERVED_OPTIONS:
                raise self.mistake(key, f"{word} is not an option of an operation")
        return tuple(words)


@dataclass(frozen=True)
class Problem:
    """What one call of `lanekit bench` is given, but for the instance."""

    group: Group
    operation: str
    shape: Shape
    shape_key: str
    type: str  # empty for the operation's default
    options: tuple[str, ...]

    def arguments(self) -> list[str]:
        sizes = ",".join(map(str, self.shape.sizes))
        # In a spec, a comma separates the items of a list, so two operands' types have a plus.
        typed = [f"--dtype={self.type.replace('+', ',')}"] if self.type else []
        return [self.operation, f"--shape={sizes}", *typed, *self.options]


def problems_of(group: Group) -> Iterator[Problem]:
    if group.recipe and not group.has_operations:
        for key, shape in group.shapes(""):
            for type_ in [shape.type] if shape.type else group.names("types") or [""]:
                yield Problem(group, group.recipe.title, shape, key, type_, ())
        return
    if "operations" not in group.values:
        raise group.mistake("operations", "it is missing")
    types = group.names("types") or [""]
    variants = [group.option_words("options", text) for text in group.texts("options")] or [()]
    for operation in group.names("operations"):
        for key, shape in group.shapes(operation):
            own = group.option_words(key, shape.options)
            for type_, words in itertools.product([shape.type] if shape.type else types, variants):
                yield Problem(group, operation, shape, key, type_, words + own)


def checked_keys(where: str, table: dict[str, object], known: tuple[str, ...]) -> dict[str, object]:
    values: dict[str, object] = {}
    for typed, value in table.items():
        key = plain(typed).lower().replace("-", "_")
        if key not in known:
            near = difflib.get_close_matches(key, known, 1)
            hint = f"did you mean '{near[0]}'?" if near else f"the keys are {', '.join(known)}"
            raise Refusal(f"{where}unknown key '{typed}'; {hint}")
        if key in values:
            raise Refusal(f"{where}key '{typed}' is given twice")
        values[key] = value
    return values


def groups_of(path: Path, model: bool) -> list[Group]:
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    try:
        top = checked_keys(f"{path}: ", tomllib.loads(text), (*KEYS, "format", "sweep"))
    except tomllib.TOMLDecodeError as error:
        place = str(error).partition("at line ")[2].partition(",")[0]
        line = ": " + text.split("\n")[int(place) - 1].strip()[:200] if place else ""
        raise Refusal(f"{path}: not TOML: {error}{line}") from None
    version = top.pop("format", FORMAT_VERSION)
    if str(version) != str(FORMAT_VERSION):
        raise Refusal(f"{path}: key 'format': this lanekit reads {FORMAT_VERSION}, not {version!r}")
    if model:
        top["model"] = True
    if "sweep" not in top:
        return [Group(path, top, set(top), 0)]
    tables = top.pop("sweep")
    groups = []
    for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
        if not isinstance(table, dict):
            raise Refusal(f"{path}: key 'sweep': write each sweep under a line [[sweep]]")
        own = checked_keys(f"{path}: [[sweep]] {number}: ", table, KEYS)
        groups.append(Group(path, top | own, set(own), number))
        if groups[-1].model != groups[0].model:
            raise groups[-1].mistake("model", "all sweeps of a file need the same model, or none")
    return groups


def read_spec(path: Path, model: bool = False) -> list[Problem]:
    every = itertools.chain.from_iterable(map(problems_of, groups_of(path, model)))
    problems = list(itertools.islice(every, MOST_PROBLEMS + 1))
    if not problems:
        raise Refusal(f"{path}: key 'shapes': there are none")
    if sum(max(len(each.group.variants), 1) for each in problems) > MOST_PROBLEMS:
        raise Refusal(f"{path}: the product of its lists is over the limit of {MOST_PROBLEMS:,}")
    return problems
