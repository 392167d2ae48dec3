"""A report as a file, and what has become worse since."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path

from lanekit_perf.files import read_text
from lanekit_perf.isa.kernel import KINDS, Kernel
from lanekit_perf.problems import Refusal

FORMAT_VERSION = 1


def report_text(kernels: list[Kernel]) -> str:
    """JSON with one kernel a line, so that a diff of two reports can be read."""
    lines = ",\n".join(json.dumps(dataclasses.asdict(kernel)) for kernel in kernels)
    return f'{{"format": {FORMAT_VERSION}, "kernels": [\n{lines}\n]}}\n'


def kernel_from(record: dict[str, object]) -> Kernel:
    values = {}
    for each in dataclasses.fields(Kernel):
        value = values[each.name] = record[each.name]
        if each.name == "mix":
            valid = isinstance(value, dict) and all(type(value[kind]) is int for kind in KINDS)
        else:
            valid = type(value) is each.type
        if not valid:
            raise ValueError(f"'{each.name}' cannot be {value!r}")
    return Kernel(**values)  # type: ignore[arg-type]


def read_report(path: Path) -> list[Kernel]:
    try:
        report = json.loads(read_text(path))
        if report["format"] != FORMAT_VERSION:
            raise Refusal(
                f"{path}: the format is {report['format']!r}, and this lanekit reads {FORMAT_VERSION}"
            )
        return [kernel_from(record) for record in report["kernels"]]
    except (ValueError, KeyError, TypeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise Refusal(f"{path}: not a report that isa-report -o wrote: {cause}") from None


@dataclass
class Changes:
    compared: int = 0
    worse: list[str] = field(default_factory=list)
    better: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, kernel: Kernel, what: str, old: float, new: float, tolerance: float) -> None:
        """More is worse."""
        line = f"{kernel.arch} {kernel.name}: {what} {abs(old):g} -> {abs(new):g}"
        if new > old + abs(old) * tolerance:
            self.worse.append(line)
        elif new < old:
            self.better.append(line)


def loop_cost(old: Kernel, new: Kernel) -> tuple[str, float, float]:
    """A loop that is unrolled further is longer and no worse, so matrix work is the yardstick."""
    if old.mix["matrix"] and new.matrix_instruction == old.matrix_instruction:
        before, after = (
            round((k.loop_instructions - k.mix["matrix"]) * 32 / k.mix["matrix"], 1)
            for k in (old, new)
        )
        return "other instructions per 32 matrix ones", before, after
    what = "instructions in the hottest loop" if new.has_loop else "instructions"
    return what, old.loop_instructions, new.loop_instructions


def compare(earlier: list[Kernel], kernels: list[Kernel], tolerance: float) -> Changes:
    """`tolerance` is a share, and never excuses scratch, spills or lost occupancy."""
    changes = Changes()
    architectures = {kernel.arch for kernel in kernels}
    before = {(k.arch, k.name): k for k in earlier if k.arch in architectures}
    compilers = set()
    for new in kernels:
        old = before.pop((new.arch, new.name), None)
        if not old:
            changes.notes.append(f"{new.arch} {new.name} is new")
            continue
        changes.compared += 1
        if old.compiler != new.compiler:
            compilers.add(f"the compiler was {old.compiler}, and is {new.compiler}")
        changes.add(new, "scratch bytes", old.scratch_bytes, new.scratch_bytes, 0)
        changes.add(new, "spills", old.spills, new.spills, 0)
        changes.add(new, "occupancy", -old.occupancy, -new.occupancy, 0)
        changes.add(new, "VGPRs and AGPRs", old.vgprs, new.vgprs, tolerance)
        changes.add(new, "LDS bytes", old.lds_bytes, new.lds_bytes, tolerance)
        changes.add(new, *loop_cost(old, new), tolerance)
    changes.notes += [f"{arch} {name} is gone" for arch, name in before] + sorted(compilers)
    return changes
