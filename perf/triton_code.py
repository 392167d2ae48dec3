"""The GEMM's machine code and compile time beside Triton's, for gfx942, in one run:
scripts/bench triton_code [PLOT.svg]."""

import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from timing import ROOT, cpu_seconds, kernel_build, output_of

from lanekit_perf.files import write_whole
from lanekit_perf.isa.amd import read_amd
from lanekit_perf.report.figures import COLOURS, QUIET, new_figure, svg_of
from lanekit_perf.tables import text_table

INSTANCE = "gemm_f16_256x128x32"
# The best of CK's range for the same tile, from clang 22. No benchmark here builds CK.
CK_INSTRUCTIONS, CK_REGISTERS = 52, 214


class Entry(NamedTuple):
    name: str
    others: float  # instructions of the main loop, per 32 MFMAs
    registers: int
    lds_bytes: int
    seconds: float


def entry_of(name: str, code: Path, seconds: float, launch_lds: int = 0) -> Entry:
    kernel = max(read_amd(code), key=lambda each: each.mix["matrix"])
    if "32x32x8" not in kernel.matrix_instruction or kernel.scratch_bytes:
        raise SystemExit(f"{name} has scratch or other MFMAs than 32x32x8, so counts mislead")
    others = 32 * (kernel.loop_instructions / kernel.mix["matrix"] - 1)
    return Entry(name, others, kernel.vgprs, kernel.lds_bytes + launch_lds, seconds)


def measure_ours(folder: Path) -> Entry:
    code, source = folder / "ours.hsaco", ROOT / f"device/gemm/{INSTANCE}.c"
    return entry_of("lanekit", code, cpu_seconds(*kernel_build("gfx942", source, code)))


def measure_triton(folder: Path) -> tuple[Entry, float]:
    """The better of its two packings of K, and the time of a process's first compilation."""
    command = [Path(sys.prefix, "triton/bin/python"), ROOT / "perf/triton_peer/one_tile.py", folder]
    uncached = {"TRITON_ALWAYS_COMPILE": "1", "TRITON_HOME": str(folder)}
    builds = [json.loads(line) for line in output_of(command, uncached).splitlines()]
    entries = (
        entry_of(f"Triton {b['version']}", Path(b["path"]), b["seconds"], b["lds"]) for b in builds
    )
    return min(entries), builds[0]["first_seconds"]


def plot(ours: Entry, triton: Entry) -> str:
    panels: dict[str, list[float]] = {
        "Other instructions per 32 MFMAs": [ours.others, triton.others, CK_INSTRUCTIONS],
        "VGPRs and AGPRs": [ours.registers, triton.registers, CK_REGISTERS],
        "Compile time, CPU seconds": [round(ours.seconds, 2), round(triton.seconds, 2)],
    }
    figure = new_figure(9, 2.1)
    figure.suptitle(
        "An f16 GEMM with a 256\u00d7128\u00d732 tile, compiled for gfx942. Lower is better.",
        x=0.01,
        ha="left",
        fontweight="bold",
    )
    figure.supxlabel(
        "Machine code and compile time, not speed: none of these ran on a GPU. "
        "CK's best figures, taken separately.",
        x=0.01,
        ha="left",
        size=9,
    )
    for axes, (title, values) in zip(
        figure.subplots(1, 3, sharey=True), panels.items(), strict=True
    ):
        names = [ours.name, triton.name, "CK"][: len(values)]
        axes.bar_label(axes.barh(names, values, 0.65, color=[COLOURS[0], QUIET, QUIET]), padding=3)
        axes.set(title=title, xticks=[], xlim=(0, 1.18 * max(values)), ylim=(2.5, -0.5))
        axes.tick_params(length=0)
        axes.spines["bottom"].set_visible(False)
        axes.grid(False)
    axes.annotate(
        "12 to 25, for two kernels", (0, 2), (3, 0), textcoords="offset points", va="center"
    )
    return svg_of(figure)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours = measure_ours(Path(folder))
        triton, first_seconds = measure_triton(Path(folder))
    header = ("", "others per 32 MFMAs", "VGPRs and AGPRs", "LDS bytes", "CPU s", "of Triton's")
    rows = [
        (
            e.name,
            f"{e.others:g}",
            e.registers,
            e.lds_bytes,
            f"{e.seconds:.2f}",
            f"{e.seconds / triton.seconds:.2f}",
        )
        for e in (ours, triton)
    ]
    print(text_table(header, rows, "<>>>>>"))
    print(f"Triton's time is in a warm process. Its first compilation took {first_seconds:.2f} s.")
    if len(sys.argv) > 2:
        write_whole(Path(sys.argv[2]), plot(ours, triton))


if __name__ == "__main__":
    main()
