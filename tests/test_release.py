"""What was built against a release goes on working with today's library."""

import platform
import re

import pytest
from project import BUILD, ROOT, TARGETS, run, tool

RELEASE = "0f97ff0"
RELEASED_TARGETS = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "sm_90"]
LIBRARY = BUILD / "liblanekit.so"
BASELINE = ROOT / f"tests/released/{RELEASE}.abi"
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(released C)
add_library(lanekit::lanekit SHARED IMPORTED)
set_target_properties(lanekit::lanekit PROPERTIES
  IMPORTED_LOCATION "${LIBRARY}" INTERFACE_LINK_LIBRARIES m
  INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)
include(cmake/lanekitKernels.cmake)
_lanekit_set_up(${PROJECT_SOURCE_DIR}/include)
add_subdirectory(examples/tutorial)
"""


def abidiff(baseline):
    if ".debug_info" not in run(tool("readelf"), "--sections", LIBRARY).stdout:
        pytest.skip("the library has no debug information")
    if platform.machine() != "x86_64":
        pytest.skip("the baseline is x86-64's")
    options = "--no-added-syms", "--no-architecture", "--exported-interfaces-only"
    allowed = "--suppressions", ROOT / "tests/released/allowed.suppr"
    return run(tool("abidiff"), *options, *allowed, baseline, LIBRARY, status=None)


def test_the_abi_is_the_release_s():
    done = abidiff(BASELINE)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("pattern", "changed", "named"),
    [
        (r"(name='LK_REDUCE_MAX' value=)'1'", r"\1'7'", "LK_REDUCE_MAX"),
        (r"(name='element_strides' type-id=')[^']*", r"\g<1>{int}", "element_strides"),
        (r"lk_scan_rows", "lk_gone", "lk_gone"),
    ],
)
def test_the_comparison_sees_a_break(pattern, changed, named, tmp_path):
    text = BASELINE.read_text()
    plain_int = re.search(r"<type-decl name='int' [^>]* id='([^']*)'", text)[1]
    (tmp_path / "other.abi").write_text(re.sub(pattern, changed.format(int=plain_int), text))
    done = abidiff(tmp_path / "other.abi")
    assert done.returncode != 0 and named in done.stdout


def test_a_program_and_kernels_built_with_the_release_s_headers_run(tmp_path):
    archive = tmp_path / "release.tar"
    folders = "include", "cmake", "examples/tutorial"
    if run(tool("git"), "archive", "-o", archive, RELEASE, *folders, cwd=ROOT, status=None).stderr:
        pytest.skip(f"this clone lacks commit {RELEASE}")
    if not (archs := [arch for arch in TARGETS if arch in RELEASED_TARGETS]):
        pytest.skip("no target of that release")
    run("tar", "xf", archive, cwd=tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    options = f"-DLIBRARY={LIBRARY}", f"-DLANEKIT_TARGETS={','.join(archs)}", "-DLANEKIT_NVCC=OFF"
    run("cmake", "-B", "build", *options, cwd=tmp_path)
    run("cmake", "--build", tmp_path / "build")
    program = tmp_path / "build/examples/tutorial/tutorial"
    simulated = [f"sim:{path.name}" for path in (tmp_path / "build").glob("**/kernels/gfx*")]
    for device in [*(f"emu:{arch}" for arch in archs), *simulated]:
        for checking in "01":
            settings = {"LANEKIT_DEVICE": device, "LANEKIT_CHECK": checking}
            done = run(program, env=settings, status=None)
            counts = re.findall(r"(\d+) of (\d+) values are right", done.stdout)
            # That program compares its two products exactly, which gfx1100's rounding spoils.
            exact = counts[:-2] if device.endswith("gfx1100") else counts
            assert len(counts) == 5 and all(right == of for right, of in exact), done.stderr
