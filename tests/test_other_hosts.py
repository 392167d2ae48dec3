"""Other builds of the library: by gcc and hipcc alone, by clang as a shared library, and for AArch64."""

import platform
import sys

import pytest
from project import BUILD, INSTANCES, ROOT, TARGETS, run, tool


def configure(folder, *options):
    tool("ninja")
    fixed = ["-GNinja", "-DLANEKIT_NVCC=OFF", "-DLANEKIT_HIP_INCLUDE=OFF", "-DLANEKIT_WERROR=ON"]
    run("cmake", "-S", ROOT, "-B", folder, *fixed, *options)


def validate(*command, operations=()):
    for options in ([], ["--check"]):
        report = run(*command, "validate", *operations, *options).stdout
        assert report.count(" ok\n") >= (len(operations) or 8)


def test_gcc_and_hipcc_build_every_shipped_kernel(tmp_path):
    compilers = [f"-DCMAKE_C_COMPILER={tool('gcc')}", f"-DLANEKIT_HIPCC={tool('hipcc')}"]
    configure(tmp_path, *compilers, "-DLANEKIT_CLANG=OFF", "-DLANEKIT_TARGETS=gfx90a")
    run("cmake", "--build", tmp_path, "--target", "lanekit_command")
    assert len(list(tmp_path.glob("kernels/gfx90a/*.hsaco"))) > len(INSTANCES) // 2
    validate(tmp_path / "lanekit", "--device=emu:gfx90a")


def test_clang_as_a_shared_library(tmp_path):
    options = [
        "-DBUILD_SHARED_LIBS=ON",
        "-DLANEKIT_TESTS=ON",
        "-DLANEKIT_CLANG=OFF",
        "-DLANEKIT_HIPCC=OFF",
    ]
    configure(
        tmp_path,
        f"-DCMAKE_C_COMPILER={tool('clang-22')}",
        f"-DLANEKIT_TARGETS={TARGETS[-1]}",
        f"-DLANEKIT_KERNELS_FROM={BUILD}",
        *options,
    )
    run("cmake", "--build", tmp_path, "--target", "lanekit_command", "lanekit_static", "bugs")
    run(
        sys.executable,
        "-m",
        "pytest",
        ROOT / "tests/test_bugs.py",
        env={"LANEKIT_BUILD_DIR": str(tmp_path)},
    )
    run("cmake", "--install", tmp_path, "--prefix", tmp_path / "first")
    command = (tmp_path / "first").rename(tmp_path / "moved") / "bin/lanekit"
    assert "moved" in next(
        line for line in run("ldd", command).stdout.splitlines() if "liblanekit" in line
    )
    validate(command, f"--device=emu:{TARGETS[-1]}", operations=["softmax", "transpose"])


def test_aarch64(tmp_path):
    """clang builds the shipped kernels, and the cross gcc those of quickstart."""
    if platform.machine() != "x86_64":
        pytest.skip("the cross compiler is for x86-64 hosts")
    cross = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"]
    configure(
        tmp_path,
        f"-DCMAKE_C_COMPILER={tool('aarch64-linux-gnu-gcc')}",
        *cross,
        "-DLANEKIT_TARGETS=gfx942",
        "-DLANEKIT_GPU_CHECKS=ON",
    )
    run("cmake", "--build", tmp_path, "--target", "lanekit_command", "quickstart")
    qemu = [tool("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu"]
    validate(*qemu, tmp_path / "lanekit", operations=["copy", "transpose", "reduce", "softmax"])
    for check in "01":
        assert (
            "8192 of 8192"
            in run(*qemu, tmp_path / "quickstart", env={"LANEKIT_CHECK": check}).stdout
        )
    gemm = run(*qemu, tmp_path / "lanekit", "bench", "gemm", "--shape", "70,40,48", "--check")
    assert "gemm" in gemm.stdout
