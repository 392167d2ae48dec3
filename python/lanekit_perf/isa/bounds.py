"""The least time that a GPU could take over a case, from the emulator's counts and the data sheet.
Each unit is taken to run at its peak, and all to overlap perfectly."""

import math
import re
from dataclasses import dataclass

from lanekit_perf.isa.kernel import Kernel
from lanekit_perf.results import Row
from lanekit_perf.targets import TARGETS


@dataclass
class Bound:
    row: Row
    seconds: dict[str, float]  # that each unit needs

    @property
    def limit(self) -> str:
        return max(self.seconds, key=self.seconds.__getitem__)

    @property
    def least_seconds(self) -> float:
        return self.seconds[self.limit]


def flops_of(instruction: str) -> int:
    sizes = re.search(r"_(\d+)x(\d+)x(\d+)|\.m(\d+)n(\d+)k(\d+)", instruction)
    return 2 * math.prod(int(size) for size in sizes.groups() if size) if sizes else 0


def bound_of(row: Row, kernels: list[Kernel]) -> Bound:
    peak = TARGETS[row.arch].peak
    # Where the kernel is known, the padding of its tiles counts as work too.
    used = [k.matrix_instruction for k in kernels if k.name == row.kernel]
    issued = (row.matrix_instructions or 0) * flops_of(used[0]) if used else 0
    rate = peak.tflop_per_s(row.type)
    # An LDS instruction takes a cycle at the least, and each conflict one more.
    lds_cycles = (row.lds_instructions or 0) + (row.bank_conflicts or 0)
    return Bound(
        row,
        {
            "memory": row.bytes / peak.gb_per_s * 1e-9,
            "arithmetic": max(row.flops, issued) / rate * 1e-12,
            "LDS": lds_cycles / (peak.compute_units * peak.gigahertz) * 1e-9,
        },
    )
