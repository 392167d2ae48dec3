"""How long kernels take to compile, beside hipcc on an empty one and Triton on the same tile, in
one run: scripts/bench compile_time."""

import json
import sys
import tempfile
from pathlib import Path

from timing import ROOT, Command, cpu_seconds, kernel_build, output_of

from lanekit_perf.tables import text_table

ROUNDS = 7
GEMM = ROOT / "device/gemm/gemm_bf16_large.c"
GENCO = "hipcc --genco, an empty kernel"
SOURCES = {
    "empty.hip": "#include <hip/hip_runtime.h>\n__global__ void empty() {}\n",
    "empty.c": "#include <lanekit/device.h>\nLK_KERNEL(empty, int, args, 64) {}\n",
}


def triton_seconds() -> tuple[float, float]:
    """For a process's first compilation of the large tile, and for a later one, uncached."""
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.prefix, "triton/bin/python"), ROOT / "perf/triton_peer/one_tile.py"]
        uncached = {"TRITON_ALWAYS_COMPILE": "1", "TRITON_HOME": folder}
        times = json.loads(output_of(command, uncached))
    return times[0], min(times[1:])


def compile_times(folder: Path) -> dict[str, float]:
    """The least of each, taken by turns so that a busy moment falls on all alike."""
    for name, text in SOURCES.items():
        (folder / name).write_text(text)
    out = folder / "out"
    hipcc: Command = ["hipcc", "--offload-arch=gfx90a", "-O3", folder / "empty.hip", "-o", out]
    commands: dict[str, list[Command]] = {
        GENCO: [[*hipcc, "--genco"]],
        "hipcc -c, an empty kernel": [[*hipcc, "-c"]],
        "an empty kernel with <lanekit/device.h>": kernel_build("gfx942", folder / "empty.c", out),
        "the quickstart": kernel_build("gfx942", ROOT / "examples/quickstart/reverse.c", out),
        f"{GEMM.stem}, gfx942": kernel_build("gfx942", GEMM, out),
        f"{GEMM.stem}, gfx950": kernel_build("gfx950", GEMM, out),
        f"{GEMM.stem}, gfx1100": kernel_build("gfx1100", GEMM, out),
        "the same with LK_GEMM_UNFUSED, gfx942": kernel_build(
            "gfx942", GEMM, out, "-DLK_GEMM_UNFUSED"
        ),
    }
    rounds = [
        {name: cpu_seconds(*steps, runs=1) for name, steps in commands.items()}
        for _ in range(ROUNDS)
    ]
    return {name: min(each[name] for each in rounds) for name in commands}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        times = compile_times(Path(folder))
    times["Triton, a process's first"], times["Triton, in a warm process"] = triton_seconds()
    rows = [(name, f"{each:.2f}", f"{each / times[GENCO]:.2f}") for name, each in times.items()]
    print(text_table(("", "CPU s", "of --genco"), rows, "<>>"))


if __name__ == "__main__":
    main()
