"""examples/unit_test, on a PATH that has gcc, its binutils, make and CMake, and nothing else."""

import re
import shutil

import pytest
from project import build_example, install, run, tool

PROGRAMS = "cc gcc as ld ar ranlib objcopy addr2line make cmake ctest uname"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unit_test")
    (folder / "bin").mkdir()
    for name in PROGRAMS.split():
        (folder / "bin" / name).symlink_to(tool(name))
    env = {"PATH": str(folder / "bin"), "CC": "gcc"}
    options = [
        "-DCMAKE_BUILD_TYPE=Debug",
        "-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF",
        "-DLANEKIT_HIPCC=OFF",
    ]
    log = build_example("unit_test", folder, install(folder), *options, env=env)
    assert "no clang 22 with lld and no hipcc" in log
    return folder, env


def line_of(folder, text):
    lines = (folder / "source/compact.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_it_passes_on_both_wave_sizes(built):
    folder, env = built
    output = run("ctest", "--verbose", cwd=folder / "build", env=env).stdout
    assert re.findall(r"Test +#\d: (\S+) \.+ +Passed", output) == [
        f"{subject}.{arch}" for arch in ["gfx942", "gfx1201"] for subject in ["rank", "compact"]
    ]
    assert output.count(f"block 1 keeps {sum(i % 3 > 0 for i in range(128, 256))}\n") == 2


@pytest.mark.parametrize(("arch", "wave_size"), [("gfx942", 64), ("gfx1201", 32)])
def test_gdb_stops_in_the_chosen_lane_alone(built, arch, wave_size):
    folder, _ = built
    line = line_of(folder, "lk_barrier()")
    commands = [
        f"lane-break compact.c:{line} 1 71",
        "run compact",
        "lane",
        "print value",
        "print place",
        "backtrace",
        "continue",
    ]
    script = folder / "moved here/share/lanekit/lanekit.gdb"
    session = run(
        tool("gdb"),
        "-batch",
        "-x",
        script,
        *(f"-ex={each}" for each in commands),
        folder / "build/compact_test",
        env={"LANEKIT_DEVICE": f"emu:{arch}"},
    ).stdout
    place = sum(i % 3 > 0 for i in range(199 - 71 % wave_size, 199))
    assert f"block (1, 0, 0), thread 71\n$1 = 199\n$2 = {place}\n#0  lki_body_compact" in session
    assert session.count("Breakpoint 1.") == 1 and "exited normally" in session


@pytest.mark.parametrize(
    ("right", "wrong", "finding"),
    [
        ("lk_barrier();", "lk_wave_barrier();", "LDS race"),
        ("place += lk_get", "place += 64 + lk_get", "failed assertion"),
    ],
)
def test_a_bug_fails_it(built, tmp_path, right, wrong, finding):
    folder, env = built
    source = folder / "source/compact.c"
    original = shutil.copy(source, tmp_path)
    source.write_text(source.read_text().replace(right, wrong))
    try:
        run("cmake", "--build", folder / "build", env=env)
        output = run("ctest", "--output-on-failure", cwd=folder / "build", env=env, status=8).stdout
    finally:
        shutil.copyfile(original, source)
    assert "2 tests failed out of 4" in output
    assert all(re.search(f"{finding}.* on emu:{arch}", output) for arch in ["gfx942", "gfx1201"])
