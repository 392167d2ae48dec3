"""The emulator beside PoCL and Oclgrind, in one run. Start it with scripts/bench emulator."""

import os
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
from timing import Command, cpu_seconds, output_of


class Kernel(NamedTuple):
    name: str
    size: int
    oclgrind_size: int  # smaller, since it takes up to milliseconds a thread
    touched_bytes: int


class Result(NamedTuple):
    nanoseconds: float
    shadow_bytes: int
    resident_kib: int


MILLION = 1 << 20
KERNELS = [
    Kernel("saxpy", MILLION, 65536, 12 * MILLION),
    Kernel("tree_sum", MILLION, 16384, 4 * MILLION + 4 * MILLION // 256),
    Kernel("transpose", 1024, 256, 8 * MILLION),
    Kernel("sgemm", 256, 64, 12 * 256 * 256),
]
CHECK = {"LANEKIT_CHECK": "1"}
CORES = sorted(os.sched_getaffinity(0))


def measure(
    program: Command,
    kernel: str,
    size: int,
    environment: dict[str, str],
    cores: int = 1,
    seconds: float = 1,
) -> Result:
    pinned: Command = ["taskset", "-c", ",".join(map(str, CORES[:cores]))]
    fields = output_of([*pinned, *program, kernel, str(size), str(seconds)], environment).split()
    return Result(float(fields[0]), int(fields[1]), int(fields[2]))


def compare_with_peers(lanekit: Command, opencl: Command) -> None:
    print("ns per GPU thread, one core")
    print(
        f"{'':10}{'lanekit':>9}{'PoCL':>9}{'ratio':>7}{'checked':>10}{'Oclgrind':>11}{'speed-up':>10}{'shadow':>8}"
    )
    oclgrind: Command = [
        "oclgrind",
        "--data-races",
        "--uninitialized",
        "--num-threads",
        "1",
        *opencl,
    ]
    ratios = []
    for name, size, small, touched in KERNELS:
        ours = measure(lanekit, name, size, {}).nanoseconds
        pocl = measure(opencl, name, size, {"POCL_MAX_PTHREAD_COUNT": "1"}, seconds=2).nanoseconds
        checked = measure(lanekit, name, small, CHECK).nanoseconds
        theirs = measure(oclgrind, name, small, {}, seconds=0).nanoseconds
        shadow = measure(lanekit, name, size, CHECK, seconds=0).shadow_bytes / touched
        ratios.append(ours / pocl)
        print(
            f"{name:10}{ours:9.2f}{pocl:9.2f}{ours / pocl:7.2f}{checked:10.1f}{theirs:11.0f}{theirs / checked:10.0f}{shadow:7.1f}x"
        )
    waves = [measure(lanekit, "wave_sum", MILLION, mode).nanoseconds for mode in ({}, CHECK)]
    print(f"{'wave_sum':10}{waves[0]:9.2f}{'':16}{waves[1]:10.1f}")
    print(f"time against PoCL, geometric mean: {geometric_mean(ratios):.2f}")


def compare_gemm(build: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        a, c = Path(folder, "a.npy"), Path(folder, "c.npy")
        np.save(a, np.random.default_rng(0).standard_normal((1024, 1024)).astype(np.float16))
        ours = cpu_seconds(
            [build / "lanekit", "run", "gemm", a, a, "-o", c, "--device", "emu:gfx942"]
        )
    loop = cpu_seconds([build / "perf/plain_gemm", "1024"])
    print(
        f"run gemm 1024^3: {ours:.3f} CPU s; the float i-k-j loop: {loop:.3f}; ratio {ours / loop:.2f}"
    )


def measure_scaling(lanekit: Command) -> None:
    if len(CORES) > 1:
        for name, size in (("tree_sum", 4 * MILLION), ("sgemm", 512)):
            one, two = (measure(lanekit, name, size, {}, cores, 3).nanoseconds for cores in (1, 2))
            print(f"{name} on two cores: {one / two:.2f} times as fast")
    for size in (MILLION, 10 * MILLION):
        result = measure(lanekit, "tree_sum", size, {})
        beyond = result.resident_kib - 2 * 12 * size // 1024  # host and device copies of a, b and c
        print(
            f"tree_sum of {size // 256} blocks: {result.nanoseconds:.2f} ns per thread, {beyond} KiB beside the arrays"
        )


def main() -> None:
    build = Path(sys.argv[1])
    lanekit = [build / "perf/emulator_on_lanekit"]
    compare_with_peers(lanekit, [build / "perf/emulator_on_opencl"])
    compare_gemm(build)
    measure_scaling(lanekit)


if __name__ == "__main__":
    main()
