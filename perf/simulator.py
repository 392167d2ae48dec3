"""sim: beside emu: on each shipped operation, in one run: scripts/bench simulator [ARCH...]."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from timing import Command, output_of

JOBS = [
    "copy --shape 4194304",
    "transpose --shape 1024,2048",
    "permute --shape 64,128,128 --axes 2,0,1",
    "convert --shape 2097152 --to e4m3",
    "add --shape 1024,2048",
    "multiply --shape 1024,2048",
    "activate --shape 1024,1024 --activation gelu",
    "reduce --shape 512,4096 --op sum",
    "scan --shape 256,4096",
    "softmax --shape 256,4096",
    "layernorm --shape 256,4096",
    "rmsnorm --shape 256,4096",
    "gemm --shape 512,512,512",
    "attention --shape 1,4,512,64",
    "conv2d --shape 2,28,28,64,64,3,3 --padding 1",
    "tensor-map-transpose --shape 512,512",
]
MIB = 1 << 20


def milliseconds(lanekit: Command, job: str, device: str, *options: str) -> float:
    """Of a launch on one core, which is all that a checked one uses."""
    command = [
        *lanekit,
        "bench",
        *job.split(),
        f"--device={device}",
        "--format=jsonl",
        *options,
    ]
    row = json.loads(output_of(command, {"LANEKIT_THREADS": "1"}).splitlines()[0])
    return float(row["median_ms"])


def compare_times(lanekit: Path, arch: str) -> None:
    print(
        f"{arch + ', ms on one core':28}{'emu':>8}{'sim':>8}{'ratio':>7}{'checked':>9}{'of sim':>8}"
    )
    ratios, checking = [], []
    for job in JOBS:
        emu, sim = (
            milliseconds([lanekit], job, f"{kind}:{arch}", "--seconds=0.3")
            for kind in ("emu", "sim")
        )
        checked = milliseconds([lanekit], job, f"sim:{arch}", "--check")
        ratios.append(sim / emu)
        checking.append(checked / sim)
        print(
            f"{job.split()[0]:28}{emu:8.1f}{sim:8.1f}{sim / emu:7.2f}{checked:9.0f}{checked / sim:8.1f}",
            flush=True,
        )
    print(f"{'geometric mean':44}{geometric_mean(ratios):7.2f}{geometric_mean(checking):17.1f}\n")


def compare_memory(lanekit: Path, arch: str) -> None:
    """The command holds each tensor once itself, and once on the device."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "x.npy")
        np.save(path, np.zeros((8192, 8192), np.float32))
        tensors = 2 * path.stat().st_size / MIB
        for kind in ("emu", "sim"):
            command = [
                str(lanekit),
                "run",
                "softmax",
                str(path),
                "-o",
                "/dev/null",
                f"--device={kind}:{arch}",
            ]
            done = subprocess.run(
                ["/usr/bin/time", "--format=%M", *command], capture_output=True, check=True
            )
            peak = int(done.stderr) / 1024
            print(
                f"{kind}: softmax of {tensors:.0f} MiB of tensors peaks at {peak:.0f} MiB, "
                f"{peak / tensors - 1:.2f} times them beside the command's own copy"
            )


def main() -> None:
    lanekit, archs = Path(sys.argv[1]) / "lanekit", sys.argv[2:] or ["gfx942"]
    for arch in archs:
        compare_times(lanekit, arch)
    compare_memory(lanekit, archs[0])


if __name__ == "__main__":
    main()
