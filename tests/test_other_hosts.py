"""The emulator built by clang as a shared library, and for AArch64."""

import platform
import sys

import pytest
from project import ROOT, run, tool

BARE = [
    "-GNinja",
    "-DLANEKIT_CLANG=OFF",
    "-DLANEKIT_NVCC=OFF",
    "-DLANEKIT_HIP_INCLUDE=OFF",
    "-DLANEKIT_WERROR=ON",
]


def test_clang(tmp_path):
    run(
        "cmake",
        "-S",
        ROOT,
        "-B",
        tmp_path,
        *BARE,
        f"-DCMAKE_C_COMPILER={tool('clang-22')}",
        "-DLANEKIT_TARGETS=gfx1201",
        "-DBUILD_SHARED_LIBS=ON",
        "-DLANEKIT_TESTS=ON",
    )
    run("cmake", "--build", tmp_path, "--target", "lanekit_command", "bugs")
    for options in ([], ["--check"]):
        assert (
            "FAILED"
            not in run(tmp_path / "lanekit", "validate", "--device=emu:gfx1201", *options).stdout
        )
    run(
        sys.executable,
        "-m",
        "pytest",
        ROOT / "tests/test_bugs.py",
        env={"LANEKIT_BUILD_DIR": str(tmp_path)},
    )
    symbols = run(
        "nm", "--dynamic", "--defined-only", tmp_path / "liblanekit.so"
    ).stdout.splitlines()
    assert symbols and all(line.split()[-1].startswith("lk_") for line in symbols)


def test_aarch64(tmp_path):
    if platform.machine() != "x86_64":
        pytest.skip("the cross compiler is for x86-64 hosts")
    run(
        "cmake",
        "-S",
        ROOT,
        "-B",
        tmp_path,
        *BARE,
        f"-DCMAKE_C_COMPILER={tool('aarch64-linux-gnu-gcc')}",
        "-DCMAKE_SYSTEM_NAME=Linux",
        "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
        "-DLANEKIT_TARGETS=gfx942",
    )
    run("cmake", "--build", tmp_path)
    for options in ([], ["--check"]):
        done = run(
            tool("qemu-aarch64"),
            "-L",
            "/usr/aarch64-linux-gnu",
            tmp_path / "lanekit",
            "validate",
            *options,
        )
        assert done.stdout.count(" ok\n") >= 8
