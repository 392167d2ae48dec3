"""The same launches through lanekit exec and on sim: directly: scripts/bench exec [ARCH]."""

import sys
from pathlib import Path
from statistics import geometric_mean

from simulator import JOBS, milliseconds

# These end so soon that the cost of a call shows.
SMALL_JOBS = ["copy --shape 1024", "softmax --shape 4,64", "gemm --shape 16,16,16"]
ROUNDS = 5


def compare(lanekit: Path, arch: str, jobs: list[str]) -> None:
    """The two take turns, so that a change in the machine's speed touches both."""
    under_exec = lanekit, "exec", f"--device=sim:{arch}", "--", lanekit
    ratios = []
    for job in jobs:
        rounds = [
            (
                milliseconds([lanekit], job, f"sim:{arch}", "--seconds=0.1"),
                milliseconds(under_exec, job, "hip:0", "--seconds=0.1"),
            )
            for _ in range(ROUNDS)
        ]
        direct, through = map(min, zip(*rounds, strict=True))
        ratios.append(through / direct)
        print(f"{job.split()[0]:28}{direct:10.4f}{through:10.4f}{ratios[-1]:7.2f}", flush=True)
    print(f"{'geometric mean':48}{geometric_mean(ratios):7.2f}\n")


def main() -> None:
    lanekit, (arch, *_) = Path(sys.argv[1]) / "lanekit", [*sys.argv[2:], "gfx942"]
    print(f"{arch + ', ms on one core':28}{'sim':>10}{'exec':>10}{'ratio':>7}")
    compare(lanekit, arch, JOBS)
    compare(lanekit, arch, SMALL_JOBS)


if __name__ == "__main__":
    main()
