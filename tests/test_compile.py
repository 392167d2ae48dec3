"""`lanekit compile`, and the example that builds with Make alone."""

import os
import shutil

import pytest
from project import ROOT, TARGETS, build_example, cached, install, run, tool

ARCH = next((arch for arch in TARGETS if arch.startswith("gfx")), None) or "gfx942"
ONE_TARGET = {"LANEKIT_TARGETS": ARCH}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    tool("clang-22")
    return install(tmp_path_factory.mktemp("install"))


@pytest.fixture
def compile_(prefix, tmp_path):
    shutil.copytree(ROOT / "examples/quickstart", tmp_path, dirs_exist_ok=True)
    (tmp_path / "tmp").mkdir()

    def compile_(*words, env=None, **options):
        env = ONE_TARGET | {"TMPDIR": str(tmp_path / "tmp")} | (env or {})
        done = run(prefix / "bin/lanekit", "compile", *words, env=env, cwd=tmp_path, **options)
        assert not list((tmp_path / "tmp").iterdir())
        return done.stderr

    return compile_


def linked(prefix, folder, name, device):
    library = prefix / cached("CMAKE_INSTALL_LIBDIR") / "liblanekit.a"
    run("cc", f"-I{prefix}/include", "main.c", name, library, "-lm", cwd=folder)
    return run(folder / "a.out", env={"LANEKIT_DEVICE": device}, status=None)


def test_make_and_pkg_config_are_enough(prefix, tmp_path):
    private = shutil.copytree(prefix, tmp_path / "private", symlinks=True)  # Make splits at spaces.
    folder = shutil.copytree(ROOT / "examples/quickstart", tmp_path / "quickstart")
    env = ONE_TARGET | {"PKG_CONFIG_PATH": f"{private}/{cached('CMAKE_INSTALL_LIBDIR')}/pkgconfig"}
    run(tool("make"), cwd=folder, env=env)
    for device in "emu", "sim":
        settings = {"LANEKIT_DEVICE": f"{device}:{ARCH}", "LANEKIT_CHECK": "1"}
        assert "8192 of 8192" in run(folder / "quickstart", env=settings).stdout
    run("make", "--question", cwd=folder, env=env)
    os.utime(private / "include/lanekit/access.h")
    run("make", "--question", "reverse.o", cwd=folder, env=env, status=1)
    run("make", cwd=folder, env=env)
    run("make", "--question", cwd=folder, env=env)


def test_the_object_is_the_one_that_cmake_makes(prefix, tmp_path):
    targets = f"{ARCH},gfx1151"
    build_example("quickstart", tmp_path, prefix, f"-DLANEKIT_TARGETS={targets}")
    words = "compile", tmp_path / "source/reverse.c", "-o", "own.o", "--targets", targets
    run(prefix / "bin/lanekit", *words, cwd=tmp_path / "build")
    made = tmp_path / "build/CMakeFiles/quickstart.kernels/reverse.o"
    assert (tmp_path / "build/own.o").read_bytes() == made.read_bytes()


def test_ninja_follows_the_dependency_file_through_odd_names(compile_, prefix, tmp_path):
    folder = tmp_path / "a $folder #1"
    folder.mkdir()
    shutil.move(tmp_path / "reverse.h", folder)
    command = f"'{prefix}/bin/lanekit' compile $in -o $out --images code '-Ia $$folder #1'"
    rule = f"rule kernel\n command = {command}\n depfile = reverse.d\n deps = gcc\n"
    (tmp_path / "build.ninja").write_text(f"{rule}build reverse.o: kernel reverse.c\n")
    said = [run(tool("ninja"), cwd=tmp_path, env=ONE_TARGET).stdout for _ in range(2)]
    os.utime(folder / "reverse.h")
    said.append(run("ninja", cwd=tmp_path, env=ONE_TARGET).stdout)
    assert ["no work" in each for each in said] == [False, True, False]


def test_paths_and_macros_stay_text(compile_, prefix, tmp_path):
    name = 'a "b" \\ é; touch x.c'
    source = (tmp_path / "reverse.c").read_text()
    (tmp_path / name).write_text(source + 'LK_STATIC_ASSERT(sizeof TEXT == 12, "");\n')
    compile_(name, "-o", "k.o", "-D", 'TEXT="$(touch y) "', "--images=code", "--code-folder", 'a"b')
    assert "8192 of 8192" in linked(prefix, tmp_path, "k.o", f"sim:{ARCH}").stdout
    assert not (tmp_path / "x.c").exists() and not (tmp_path / "y").exists()
    assert list((tmp_path / 'a"b').glob("*/*.hsaco"))


def test_the_file_s_declarations_hold(compile_, prefix, tmp_path):
    with (tmp_path / "reverse.c").open("a") as file:
        file.write("LK_ONLY_FOR(gfx1151, gfx90a);\r\n LK_WITHOUT_EMULATOR();\n")
    compile_("reverse.c", "-o", "k.o", "--targets=all", "--code-folder=code")
    assert {path.name for path in (tmp_path / "code").iterdir()} == {"gfx11-generic", "gfx90a"}
    assert "8192 of 8192" in linked(prefix, tmp_path, "k.o", "sim:gfx1150").stdout
    compile_("reverse.c", "-o", "k.o", "--targets=gfx942")
    assert "not built for gfx942" in linked(prefix, tmp_path, "k.o", "sim:gfx942").stderr


def test_without_clang(compile_, prefix, tmp_path):
    none = {"LANEKIT_CLANG": "OFF", "LANEKIT_HIPCC": "OFF"}
    assert "apt install clang-22" in compile_("reverse.c", "-o", "k.o", env=none)
    assert "8192 of 8192" in linked(prefix, tmp_path, "k.o", f"emu:{ARCH}").stdout
    tool("hipcc")
    compile_("reverse.c", "-o", "k.o", "--targets=gfx1031", env={"LANEKIT_CLANG": "OFF"})
    assert "8192 of 8192" in linked(prefix, tmp_path, "k.o", "sim:gfx1031").stdout


def test_an_error_is_shown_once_and_keeps_the_old_object(compile_, tmp_path):
    (tmp_path / "k.o").write_text("old")
    (tmp_path / "bad.c").write_text("#include <lanekit/device.h>\nLK_KERNEL(k, int, n, 64) { m; }")
    assert compile_("bad.c", "-o", "k.o", "--targets=all", status=1).count("bad.c:2:28: error") == 1
    assert (tmp_path / "k.o").read_text() == "old" and not (tmp_path / "k.d").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("reverse.c", "-o rope.o"),
        ("reverse.c main.c -o k.o", "one file at a time"),
        ("missing.c -o k.o", "missing.c: No such file"),
        ("reverse.c -o reverse.c", "the kernel file itself"),
        ("reverse.c -o /dev/null", "not a plain file"),
        ("reverse.c -o missing/k.o --images=code", "missing/k."),
        ("reverse.c -o k.o --targets gfx803", "'gfx803'"),
        ("reverse.c -o k.o --targets ,", "empty"),
        ("reverse.c -o k.o --images slow", "'slow'"),
        ("reverse.c -o k.o -Wall", "go after --"),
        ("reverse.c -o k.o -D", "needs a value"),
    ],
)
def test_bad_usage(compile_, tmp_path, words, message):
    assert message in compile_(*words.split(), status=2)
    assert not list(tmp_path.glob("*.[od]"))


def test_cmake_builds_a_driver_where_the_installed_one_cannot_run(prefix, tmp_path):
    foreign = shutil.copytree(prefix, tmp_path / "foreign", symlinks=True)
    (foreign / "bin/lanekit-compile").unlink()
    build_example("quickstart", tmp_path, foreign, f"-DLANEKIT_TARGETS={ARCH}")
    program = tmp_path / "build/quickstart"
    assert "8192 of 8192" in run(program, env={"LANEKIT_DEVICE": f"sim:{ARCH}"}).stdout


def test_a_static_program_is_told_how_to_compile_for_the_emulator(prefix, tmp_path):
    (tmp_path / "main.c").write_text("""#include <lanekit/lanekit.h>
        int main(void) {
            lk_device *device; lk_module *module; lk_source source = LK_SOURCE; source.text = "";
            if (lk_device_open(NULL, &device) || lk_module_compile(device, &source, &module, NULL))
                puts(lk_last_error());
        }""")
    assert "shared library" in linked(prefix, tmp_path, "-O0", f"emu:{ARCH}").stdout
