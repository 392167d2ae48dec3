"""Kernel files that get only some of their images, or are built with other headers."""

import re
import shutil

import pytest
from project import ROOT, TARGETS, build_example, build_of, install, run, tool

ARCH = next((arch for arch in TARGETS if arch.startswith("gfx")), None) or "gfx942"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    tool("clang-22")
    return install(tmp_path_factory.mktemp("install"))


def outcome(program, device, check=0):
    done = run(program, env={"LANEKIT_DEVICE": device, "LANEKIT_CHECK": str(check)}, status=None)
    assert done.returncode == bool(done.stderr)
    return done.stdout + done.stderr


def test_inline_assembly_runs_on_the_simulator_with_each_build_s_own_sizes(prefix, tmp_path):
    build_example("raw_instruction", tmp_path, prefix, "-DLANEKIT_TARGETS=gfx942:xnack+,gfx1151")
    program = tmp_path / "build/raw_instruction"
    assert "64 of 64" in outcome(program, "sim:gfx942", check=1)
    assert "32 of 32" in outcome(program, "sim:gfx1151", check=1)
    assert "32 of 32" in outcome(program, "sim:gfx1102")
    assert "without the emulator" in outcome(program, "emu:gfx942")
    assert "not built for gfx1100" in outcome(program, "sim:gfx1100")
    built = {path.name for path in (tmp_path / "build/kernels").iterdir()}
    assert built == {"gfx942", "gfx11-generic"}


def test_without_the_emulator_a_file_needs_its_gpu_s_compiler(prefix, tmp_path):
    options = "-DLANEKIT_TARGETS=gfx942", "-DLANEKIT_CLANG=OFF", "-DLANEKIT_HIPCC=OFF"
    source, path = ROOT / "examples/raw_instruction", f"-DCMAKE_PREFIX_PATH={prefix}"
    message = run("cmake", "-S", source, "-B", tmp_path, path, *options, status=1).stderr
    assert "no compiler for gfx942" in " ".join(message.split())


@pytest.mark.parametrize("images", ["code", "fast", "checked", "code,checked"])
def test_a_build_has_the_images_that_it_asks_for(images, prefix, tmp_path):
    options = f"-DLANEKIT_TARGETS={ARCH}", f"-DLANEKIT_IMAGES={images}"
    build_example("quickstart", tmp_path, prefix, *options)
    for image, kind, check in ("code", "sim", 0), ("fast", "emu", 0), ("checked", "emu", 1):
        said = outcome(tmp_path / "build/quickstart", f"{kind}:{ARCH}", check)
        assert ("8192 of 8192" if image in images else "LANEKIT_IMAGES") in said
    assert (tmp_path / "build/kernels" / build_of(ARCH)).exists() == ("code" in images)


def test_an_older_rocm_gets_a_chip_s_own_code_object(prefix, tmp_path):
    options = "-DLANEKIT_TARGETS=gfx1031", "-DLANEKIT_CODE_OBJECT_VERSION=5"
    build_example("quickstart", tmp_path, prefix, *options)
    header = (tmp_path / "build/kernels/gfx1031/reverse.hsaco").read_bytes()
    assert (header[8], header[48]) == (3, 0x37)  # ELFABIVERSION_AMDGPU_HSA_V5, and gfx1031
    assert "8192 of 8192" in outcome(tmp_path / "build/quickstart", "sim:gfx1031")
    assert "not built for gfx1030" in outcome(tmp_path / "build/quickstart", "sim:gfx1030")


GEMM = """
#define LK_GEMM_NAME own
#define LK_GEMM_TYPE lk_f16
#define LK_GEMM_M 64
#define LK_GEMM_N 64
#define LK_GEMM_K 32
#define LK_GEMM_UNFUSED
#include <lanekit/kernels/gemm.h>
"""
MAIN = """
#include <lanekit/lanekit.h>
#include <stdio.h>
LK_DECLARE_KERNEL(own);
int main(void)
{
    lk_device *device;
    uint16_t host[3] = {0x4000, 0x4200}, *memory;
    if (lk_device_open(NULL, &device) || lk_malloc(device, 6, LK_ALIGN_DEFAULT, (void **)&memory))
        return 1;
    lk_stream *stream = lk_default_stream(device);
    lk_gemm_problem p = LK_GEMM_PROBLEM;
    p.kernel = &own, p.type = LK_F16, p.m = p.n = p.k = 1;
    p.a = memory, p.b = memory + 1, p.c = memory + 2;
    if (lk_upload(stream, memory, host, 6) || lk_gemm(stream, &p) || lk_download(stream, host, memory, 6))
        return 1;
    p.beta = 1;
    if (lk_gemm(stream, &p) != LK_ERROR_INVALID_ARGUMENT) /* The kernel is unfused. */
        return 1;
    p.beta = 0, p.user[1] = memory;
    printf("%x, then %s", host[2], lk_gemm(stream, &p) ? lk_last_error() : "ok");
}
"""


# The header's own code still names these two, in a branch that f16 never takes.
SHORTER = "\n#define alpha_f64 alpha\n#define beta_f64 beta\n"


@pytest.mark.parametrize(
    ("last_members", "then"), [(SHORTER, "rebuild it"), (r"\g<0> const void *later[3];", "ok")]
)
def test_a_gemm_whose_arguments_are_shorter_or_longer_runs(last_members, then, prefix, tmp_path):
    other = shutil.copytree(prefix, tmp_path / "other", symlinks=True)
    header = other / "include/lanekit/kernels/gemm_arguments.h"
    header.write_text(re.sub(r"const void \*user\[2\];[^}]*", last_members, header.read_text()))
    (tmp_path / "own.c").write_text(GEMM)
    (tmp_path / "main.c").write_text(MAIN)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(own C)\nfind_package(lanekit REQUIRED)\n"
        "add_executable(own main.c)\nlanekit_add_kernels(own own.c)\n"
    )
    options = f"-DCMAKE_PREFIX_PATH={other}", "-DLANEKIT_TARGETS=gfx942", "-DLANEKIT_IMAGES=code"
    run("cmake", "-B", "build", *options, cwd=tmp_path)
    run("cmake", "--build", tmp_path / "build")
    said = outcome(tmp_path / "build/own", "sim:gfx942")
    assert said.startswith("4600, then") and said.endswith(then)  # 2 times 3
