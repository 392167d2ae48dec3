"""compare.py BUILD SECONDS [FIRST_SEED]: compares sim: with emu: on random kernels, on each AMD target
in turn, until the time is up or they differ."""

import itertools
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generate import kernel_file


def run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


class Comparison:
    """An install of the build, and a project against it for each target."""

    def __init__(self, build, folder):
        self.folder = folder
        done = run("cmake", "--install", build, "--prefix", folder / "prefix")
        assert done.returncode == 0, done.stdout

    def failure(self, arch, seed):
        """What went wrong, or None."""
        project = self.folder / arch
        is_new = not project.exists()
        project.mkdir(exist_ok=True)
        (project / "kernels.c").write_text(kernel_file(seed))
        options = f"-DCMAKE_PREFIX_PATH={self.folder}/prefix", f"-DLANEKIT_TARGETS={arch}"
        configure = (
            "cmake",
            "-S",
            Path(__file__).parent,
            "-B",
            project,
            "-DCMAKE_C_COMPILER=clang-22",
        )
        steps = [(*configure, *options)] * is_new
        for step in [*steps, ("cmake", "--build", project), (project / "compare_devices", arch)]:
            done = run(*step)
            if done.returncode != 0:
                return f"seed {seed} on {arch}:\n{done.stdout[-3000:]}"
        return None if done.stdout == "4 kernels agree\n" else done.stdout


def main(build, seconds, first_seed="0"):
    devices = run(Path(build, "lanekit"), "devices").stdout
    archs = re.findall(r"^sim:(\w+) (?!.*not in LANEKIT_TARGETS)", devices, re.M)
    deadline = time.monotonic() + float(seconds)
    folder = tempfile.TemporaryDirectory(prefix="random-kernels-")
    comparison = Comparison(build, Path(folder.name))
    for seed in itertools.count(int(first_seed)):
        if failure := comparison.failure(archs[seed % len(archs)], seed):
            kept = Path(build, f"random-kernels-{seed}.c")
            kept.write_text(kernel_file(seed))
            sys.exit(f"{failure}\nThe kernels are kept in {kept}")
        if time.monotonic() > deadline:
            count = 4 * (seed + 1 - int(first_seed))
            print(f"kernels: no difference in {count} kernels, of seeds {first_seed} to {seed}")
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
