"""What the benchmarks share."""

import os
import resource
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from lanekit_perf.targets import TARGETS

Command = Sequence[str | Path]
ROOT = Path(__file__).resolve().parent.parent


def output_of(command: Command, environment: Mapping[str, str] | None = None) -> str:
    """Runs a command without the caller's LANEKIT_ settings."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("LANEKIT_")}
    done = subprocess.run(
        command, env=inherited | dict(environment or {}), capture_output=True, text=True
    )
    if done.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def cpu_seconds(*steps: Command, runs: int = 5) -> float:
    """The least user and system time of some commands and their children."""
    times = []
    for _ in range(runs):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        for step in steps:
            output_of(step)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def kernel_build(arch: str, source: Path, code: Path, *flags: str) -> list[Command]:
    """The steps from a kernel file to its code object, as lanekit_add_kernels takes them."""
    target, unlinked = TARGETS[arch], code.with_suffix(".gpu")
    clang = (
        f"clang-22 --target=amdgcn-amd-amdhsa -mcpu={target.build} "
        f"-mcode-object-version={target.code_object_version} "
        "-nogpulib -ffreestanding -O3 -std=c11 -DLKI_MODULE -c -gdwarf-4 -gline-tables-only "
        "-Xclang -target-feature -Xclang -unaligned-access-mode "
        "-Xclang -target-feature -Xclang -real-true16"
    )
    return [
        [*clang.split(), f"-I{ROOT}/include", f"-I{ROOT}/device", *flags, source, "-o", unlinked],
        ["ld.lld-22", "--no-undefined", "-shared", unlinked, "-o", code],
    ]
