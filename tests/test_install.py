"""examples/quickstart as its own project, against an install that has moved."""

import re
import shutil

import pytest
from project import BUILD, ROOT, TARGETS, run, tool

ARCH = TARGETS[0]
ON_EMULATOR = {"LANEKIT_DEVICE": f"emu:{ARCH}"}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def build_quickstart(prefix, folder, *options):
    shutil.copytree(ROOT / "examples/quickstart", folder / "source")
    done = run(
        "cmake",
        "-S",
        "source",
        "-B",
        "build",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        f"-DLANEKIT_TARGETS={ARCH}",
        *options,
        cwd=folder,
    )
    run("cmake", "--build", folder / "build")
    return folder / "build/quickstart", done.stdout


def test_it_runs_and_the_checker_misses_its_barrier(prefix, tmp_path):
    program, _ = build_quickstart(prefix, tmp_path)
    assert "8192 of 8192" in run(program, env=ON_EMULATOR | {"LANEKIT_CHECK": "1"}).stdout
    assert "no device 'hip:63'" in run(program, env={"LANEKIT_DEVICE": "hip:63"}, status=1).stderr
    assert list((tmp_path / "build/kernels" / ARCH).glob("reverse.*"))
    assert "emu:sm_90" in run(prefix / "bin/lanekit", "devices").stdout

    source = tmp_path / "source/reverse.c"
    lines = source.read_text().splitlines()
    barrier = lines.index("    lk_barrier();") + 1
    source.write_text("\n".join(lines).replace("lk_barrier();", ""))
    run("cmake", "--build", tmp_path / "build")
    run(program, env=ON_EMULATOR, status=1)
    report = run(program, env=ON_EMULATOR | {"LANEKIT_CHECK": "1"}, status=1).stderr
    assert (
        "LDS race" in report
        and f"reverse.c:{barrier - 1}\n" in report
        and f"reverse.c:{barrier + 1}\n" in report
    )


def test_a_c_compiler_is_enough_and_gdb_stops_in_a_lane(prefix, tmp_path):
    program, log = build_quickstart(
        prefix,
        tmp_path,
        "-GNinja",
        "-DCMAKE_BUILD_TYPE=Debug",
        "-DLANEKIT_CLANG=OFF",
        "-DLANEKIT_NVCC=OFF",
    )
    assert len(re.findall("^-- lanekit: no ", log, re.M)) == 2
    line = (tmp_path / "source/reverse.c").read_text().splitlines().index("    lk_barrier();") + 2
    commands = [
        f"break reverse.c:{line} if at == 4 * 70",
        "run",
        "print mine.lki_data",
        "backtrace",
    ]
    session = run(
        tool("gdb"),
        "-batch",
        *(f"-ex={each}" for each in commands),
        program,
        env=ON_EMULATOR | {"LANEKIT_THREADS": "1"},
    )
    assert "{280, 281, 282, 283}" in session.stdout and "reverse_tiles" in session.stdout


def test_an_unknown_target_is_named(prefix, tmp_path):
    done = run(
        "cmake",
        "-S",
        ROOT / "examples/quickstart",
        "-B",
        tmp_path,
        f"-DCMAKE_PREFIX_PATH={prefix}",
        "-DLANEKIT_TARGETS=gfx942,gfx803",
        status=1,
    )
    assert "'gfx803'" in done.stderr


def test_the_readme_shows_this_kernel():
    source = (ROOT / "examples/quickstart/reverse.c").read_text()
    assert source[source.index("/* Reverses") :] in (ROOT / "README.md").read_text()
