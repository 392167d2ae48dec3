"""The build under test, and its tools."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lanekit_perf import targets

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("LANEKIT_BUILD_DIR", ROOT / "build"))
# The first chip of each build stands for it.
ALL = targets.FIRST_CHIPS
AMD = [arch for arch in ALL if targets.TARGETS[arch].is_amd]
# A demonstration has no host code in the library.
INSTANCES = sorted(
    path
    for path in ROOT.glob("device/*/*.c")
    if (ROOT / f"src/ops/{path.parent.name}/{path.parent.name}.c").exists()
)


def cached(name):
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)
    return found[1] if found else ""


# A build under a sanitizer takes its kernels, and so their code objects, from another.
KERNEL_BUILD = Path(cached("LANEKIT_KERNELS_FROM") or BUILD)


def build_of(arch):
    return targets.TARGETS[arch].build


def family_of(arch):
    return targets.TARGETS[arch].family


def like(arch):
    """The first chip of its family, under which the tests' tables list what they expect."""
    return next(other for other in ALL if family_of(other) == family_of(arch))


def listed_in(variable):
    names = re.findall(r"[\w-]+", cached(variable).lower())
    builds = {build_of(name) if name in targets.TARGETS else name for name in names}
    return [arch for arch in ALL if builds & {"all", build_of(arch)}]


TARGETS = listed_in("LANEKIT_TARGETS") or ALL
# These have only the first instance of each operation.
SAMPLED = [arch for arch in listed_in("LKI_SAMPLE_TARGETS") if arch not in TARGETS]
each_target = pytest.mark.parametrize("arch", TARGETS)


def tool(name):
    path = shutil.which(cached("LANEKIT_NVCC") if name == "nvcc" else name)
    if not path:
        pytest.skip(f"no {name}")
    return path


def run(*command, status=0, env=None, **options):
    """Asserts the exit status, unless that is None."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("LANEKIT_")}
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        errors="replace",
        env=inherited | (env or {}),
        timeout=800,
        **options,
    )
    assert status is None or done.returncode == status, done.stdout[-3000:] + done.stderr[-6000:]
    return done


def lanekit(*arguments, env=None, **options):
    env = {"LANEKIT_DEVICE": f"emu:{TARGETS[0]}"} | (env or {})
    return run(BUILD / "lanekit", *arguments, env=env, **options)


def build_example(name, folder, prefix, *options, env=None):
    """Builds a copy of an example as a project of its own, and returns what CMake said."""
    shutil.copytree(ROOT / "examples" / name, folder / "source")
    arguments = ["-S", "source", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", *options]
    log = run("cmake", *arguments, cwd=folder, env=env).stdout
    run("cmake", "--build", folder / "build", env=env)
    return log


def install(folder):
    """Installs the build, then moves it."""
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def compiler(name, arch="gfx942"):
    """The start of a command that compiles one kernel file to assembly."""
    include = [f"-I{ROOT}/include", f"-I{ROOT}/device"]
    if name == "nvcc":
        return [tool("nvcc"), "-x", "cu", "-std=c++17", "-arch=sm_90", "-cubin", *include]
    program, *flags = {
        "amd": [
            "clang-22",
            "-std=c11",
            "--target=amdgcn-amd-amdhsa",
            f"-mcpu={build_of(arch)}",
            "-nogpulib",
            "-ffreestanding",
            *("-Xclang", "-target-feature", "-Xclang", "-unaligned-access-mode"),
            *("-Xclang", "-target-feature", "-Xclang", "-real-true16"),
        ],
        "hip": [
            "clang++-22",
            "-x",
            "hip",
            "-nogpuinc",
            "-nogpulib",
            "--cuda-device-only",
            f"--offload-arch={arch}",
        ],
        "hipcc": [
            "hipcc",
            "-x",
            "hip",
            "-std=c++17",
            "--cuda-device-only",
            "--offload-arch=gfx90a",
            "-Qunused-arguments",
        ],
        "gcc": [
            "gcc",
            "-std=c11",
            f"-DLKI_EMULATE={targets.TARGETS[arch].build_symbol}",
            "-DLK_STRICT_INDICES",
        ],
    }[name]
    return [tool(program), *flags, "-O3", "-S", "-Werror=incompatible-pointer-types", *include]


def kernel_file(folder, body, before="", threads=64):
    """Writes a kernel whose body starts on line 100."""
    path = folder / "user.c"
    path.write_text(
        "#include <lanekit/device.h>\n"
        "typedef struct { float *f; const float *c; lk_f16 *h; int *i; int n; } arguments;\n"
        f"{before}\nLK_KERNEL(user, arguments, args, {threads})\n{{\n"
        f"#line 100\n{body}\n}}\n"
    )
    return path
