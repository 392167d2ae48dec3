"""Time and memory of `lanekit run` at ten times the size: scripts/bench scaling."""

import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

Shape = tuple[int, ...]
ROWS, COLUMNS = 1024, 4096
# Each job's arguments and type, then its inputs' shapes at the usual size. The first
# axis of the first input grows, or the last for a job marked "longer".
JOBS: dict[str, tuple[list[str], str, list[Shape]]] = {
    "copy": (["copy"], "f4", [(ROWS, COLUMNS)]),
    "copy, from Fortran order": (["copy"], "f4", [(ROWS, COLUMNS)]),
    "convert": (["convert", "--to", "e4m3"], "f4", [(ROWS, COLUMNS)]),
    "transpose": (["transpose"], "f4", [(ROWS, COLUMNS)]),
    "permute": (["permute", "--axes", "2,0,1"], "f4", [(ROWS, 64, 64)]),
    "reduce": (["reduce", "--op", "sum"], "f4", [(ROWS, COLUMNS)]),
    "scan, longer rows": (["scan"], "f4", [(ROWS, COLUMNS)]),
    "softmax": (["softmax"], "f4", [(ROWS, COLUMNS)]),
    "softmax, longer rows": (["softmax"], "f4", [(ROWS // 8, COLUMNS * 8)]),
    "gemm": (["gemm"], "f2", [(ROWS, 512), (512, 512)]),
}
# A child's peak memory starts from its parent's, so a small parent runs the command.
PROBE = ["/usr/bin/time", "--format", "%U %S %M"]


def write_inputs(folder: Path, label: str, factor: int) -> list[Path]:
    _, dtype, shapes = JOBS[label]
    first = list(shapes[0])
    first[-1 if "longer" in label else 0] *= factor
    paths = [folder / f"{i}.npy" for i in range(len(shapes))]
    for path, shape in zip(paths, [first, *shapes[1:]], strict=True):
        values = np.random.default_rng(0).random(math.prod(shape), np.float32).astype(dtype)
        np.save(path, values.reshape(shape, order="F" if "Fortran" in label else "C"))
    return paths


def cost(command: list[str | Path]) -> tuple[float, float]:
    """The least CPU seconds and peak MiB of three runs."""
    clean = {key: value for key, value in os.environ.items() if not key.startswith("LANEKIT_")}
    costs = []
    for _ in range(3):
        done = subprocess.run([*PROBE, *command], env=clean, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        user, system, kib = map(float, done.stderr.split())
        costs.append((user + system, kib / 1024))
    return min(costs)


def main() -> None:
    lanekit = Path(sys.argv[1]) / "lanekit"
    print(f"{'':36}{'CPU s':>7}{'x10':>7}{'ratio':>7}{'MiB':>7}{'x10':>7}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as name:
        for label, (arguments, _, _) in JOBS.items():
            for mode in ([], ["--check"]):
                options = ["--device", "emu:gfx942", "-o", "/dev/null", *mode]
                (time, memory), (more_time, more_memory) = (
                    cost(
                        [
                            lanekit,
                            "run",
                            *arguments,
                            *write_inputs(Path(name), label, factor),
                            *options,
                        ]
                    )
                    for factor in (1, 10)
                )
                print(
                    f"{' '.join([label, *mode]):36}{time:7.2f}{more_time:7.2f}{more_time / time:7.1f}"
                    f"{memory:7.0f}{more_memory:7.0f}{more_memory / memory:7.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
