"""What the benchmarks share."""

import os
import resource
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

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


def cpu_seconds(command: Command, runs: int = 5) -> float:
    """The least user and system time of a command and its children."""
    times = []
    for _ in range(runs):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output_of(command)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def clang_for(arch: str) -> Command:
    """The start of a command that compiles a kernel file into a code object, as the build does."""
    flags = f"-std=c11 --target=amdgcn-amd-amdhsa -mcpu={arch} -nogpulib -ffreestanding -O3"
    module = f"-mcode-object-version={4 if arch == 'gfx90a' else 5}", "-DLKI_MODULE"
    return ["clang-22", *flags.split(), *module, f"-I{ROOT}/include", f"-I{ROOT}/device"]
