"""Other builds of the library: by gcc and hipcc alone, by clang as a shared library, and for AArch64."""

import platform
import sys

import pytest
from project import BUILD, INSTANCES, ROOT, TARGETS, run, tool


def configure(folder, *options):
    tool("ninja")
    fixed = ["-GNinja", "-DLANEKIT_NVCC=OFF", "-DLANEKIT_HIP_INCLUDE=OFF", "-DLANEKIT_WERROR=ON"]
    run("cmake", "-S", ROOT, "-B", folder, *fixed, *options)


def validate(*command, operations):
    for options in ([], ["--check"]):
        report = run(*command, "validate", *operations, *options).stdout
        assert report.count(" ok\n") == len(operations)


def verify(*command, jobs):
    """bench holds what it times against the reference."""
    for job in jobs:
        for options in ([], ["--check"]):
            assert " ok" in run(*command, "bench", *job.split(), "--seconds=0", *options).stdout


def test_gcc_and_hipcc_build_every_kind_of_shipped_kernel(tmp_path):
    """The skipped ones differ from others in their types and sizes alone."""
    compilers = [f"-DCMAKE_C_COMPILER={tool('gcc')}", f"-DLANEKIT_HIPCC={tool('hipcc')}"]
    twins = "-DLANEKIT_SKIP_KERNELS=bf16|e5m2|fnuz|(conv2d|direct|normalize|softmax|scan|reduce)_f32|f16_128|attention_f16_256|elementwise_f16|x32(_kn)?$"
    configure(tmp_path, *compilers, twins, "-DLANEKIT_CLANG=OFF", "-DLANEKIT_TARGETS=gfx90a")
    run("cmake", "--build", tmp_path, "--target", "lanekit_command")
    assert len(list(tmp_path.glob("kernels/gfx90a/*.hsaco"))) > len(INSTANCES) // 3
    command = [tmp_path / "lanekit", "--device=emu:gfx90a"]
    validate(*command, operations=["copy", "convert", "transpose", "permute"])
    jobs = [f"gemm --shape 40,40,96 --dtype {dtype}" for dtype in ["f16", "f32", "i8", "e4m3"]]
    jobs += [f"{name} --shape 9,5000 --dtype f16" for name in ["softmax", "scan", "layernorm"]]
    verify(*command, jobs=[*jobs, "attention --shape 1,2,70,64", "conv2d --shape 1,9,9,8,8,3,3"])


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
        "-DLANEKIT_SKIP_KERNELS=attention|conv|grouped|elementwise|normalize|scan|softmax|gemm_([bei]|f32|f16_[12])",
    )
    run("cmake", "--build", tmp_path, "--target", "lanekit_command", "quickstart")
    qemu = [tool("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu"]
    validate(*qemu, tmp_path / "lanekit", operations=["copy", "transpose", "reduce"])
    for check in "01":
        assert (
            "8192 of 8192"
            in run(*qemu, tmp_path / "quickstart", env={"LANEKIT_CHECK": check}).stdout
        )
    verify(*qemu, tmp_path / "lanekit", jobs=["gemm --shape 70,40,48"])
