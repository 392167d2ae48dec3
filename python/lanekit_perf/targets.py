"""The targets, as their records in the headers give them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from lanekit_perf.files import project_file

RECORDS = project_file("include/lanekit/target/targets.h")


@dataclass(frozen=True)
class Peak:
    """Of one product, from its vendor's data sheet. Matrix rates are dense."""

    product: str
    compute_units: int
    gigahertz: float
    cache_mebibytes: int
    gb_per_s: float
    f32: float  # TFLOP/s
    f16: float  # also bf16
    i8: float  # also fp8, where there are such instructions

    def tflop_per_s(self, type_: str) -> float:
        if type_ in ("f16", "bf16"):
            return self.f16
        return self.i8 if re.match(r"[iu]8|e\dm\d", type_) else self.f32


@dataclass(frozen=True)
class Target:
    name: str
    build: str  # the processor that its code is compiled for, and the folder of that code
    build_symbol: str  # the same, as the headers spell it
    family: str
    code_object_version: int
    peak: Peak

    @property
    def is_amd(self) -> bool:
        return self.name.startswith("gfx")


def rows(pattern: str) -> Iterator[list[str]]:
    found = re.findall(pattern, RECORDS.read_text(), re.M)
    return csv.reader((",".join(parts) for parts in found), skipinitialspace=True)


def read_targets() -> Iterator[Target]:
    builds = {row[0]: row[1:] for row in rows(r"^#define LKI_BUILD_(\w+) +(.*)")}
    for name, build, _, product, units, clock, cache, *rates in rows(r"^ +X\((\w+),(.*)\)"):
        family, processor, _, version = builds[build]
        peak = Peak(product, int(units), float(clock), int(cache), *map(float, rates))
        yield Target(name, processor, build, family, int(version), peak)


TARGETS = {target.name: target for target in read_targets()}
# The first chip of each build stands for it.
BUILDS = {target.build: target for target in reversed(TARGETS.values())}
FIRST_CHIPS = [name for name, target in TARGETS.items() if BUILDS[target.build] is target]


def without_features(name: str) -> str:
    """gfx942:xnack+ is gfx942."""
    return re.sub(r"(:[a-z]+[+-])+$", "", name)
