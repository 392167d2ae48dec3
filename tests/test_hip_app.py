"""Inside a HIP program, with hipcc and the real runtimes, as far as they go without a GPU, and
under lanekit exec."""

import ctypes
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from hip_programs import clang_with_hip_7, under_exec
from project import BUILD, ROOT, TARGETS, build_example, install, lanekit, run, tool

RUNTIMES = {"5.2": ("/usr/lib/x86_64-linux-gnu", 5), "6.3": (ROOT / ".rocm/lib", 6)}
needs_gfx90a = pytest.mark.skipif("gfx90a" not in TARGETS, reason="no gfx90a")


def runtime(version):
    folder, major = RUNTIMES[version]
    if not (library := Path(folder) / f"libamdhip64.so.{major}").exists():
        pytest.skip(f"no ROCm {version}")
    return library


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if not (BUILD / "tests/hip").is_dir():
        pytest.skip("no HIP back end")
    folder = tmp_path_factory.mktemp("install")
    return install(folder).rename(folder / "moved")  # hipcc 5.2 splits its arguments at spaces


@pytest.fixture(scope="module")
def application(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hip_app")
    build_example("hip_app", folder, prefix, f"-DCMAKE_CXX_COMPILER={tool('hipcc')}")
    return folder / "build/hip_app"


def test_lanekit_shares_the_applications_runtime(application):
    env = {"LD_LIBRARY_PATH": str(runtime("6.3").parent), "LD_DEBUG": "files"}
    done = run(application, status=None, env=env)
    assert set(re.findall(r"calling init: \S*/(libamdhip64\S*)", done.stderr)) == {
        "libamdhip64.so.5"
    }
    right, skipped = "48 of 48 results are right on hip:0", "skipped: no device 'hip:0'"
    assert done.stdout.startswith({0: right, 77: skipped}[done.returncode])


@needs_gfx90a
def test_the_application_is_right_under_its_own_ctest(application):
    log = run("ctest", "--verbose", "--no-tests=error", cwd=application.parent).stdout
    assert re.search("48 of 48 results are right on hip:0, .*simulator", log)


@needs_gfx90a
def test_the_application_is_right_as_a_graph(tmp_path):
    """Under HIP 7 it captures its three kernels, which lanekit refuses to under HIP 5.2."""
    source, program = ROOT / "examples/hip_app/main.cpp", tmp_path / "hip_app"
    clang_with_hip_7("gfx90a", source, tmp_path / "main.o", f"-I{ROOT}/include")
    libraries = f"-L{BUILD}", "-llanekit", BUILD / "exec/libamdhip64.so.7", f"-Wl,-rpath,{BUILD}"
    run(tool("clang++-22"), tmp_path / "main.o", *libraries, "-o", program)
    assert under_exec(program).stdout.startswith("48 of 48 results are right on hip:0")


def test_the_manuals_program_ends_in_its_race_report(prefix, tmp_path):
    page = (ROOT / "docs/exec.md").read_text()
    commands, with_cmake = re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S)
    (report,) = re.findall(r"^```\n(==lanekit.*?)^```", page, re.M | re.S)
    shutil.copytree(ROOT / "examples/hip_race", tmp_path, dirs_exist_ok=True)
    path = f"{prefix}/bin:{Path(tool('hipcc')).parent}:{os.environ['PATH']}"
    options = {"cwd": tmp_path, "env": {"PATH": path}}
    errors = run("bash", "-ec", commands, status=1, **options).stderr
    lines = r"(?:total\.cpp:|ERROR: )[\w ()]+"
    assert re.findall(lines, errors) == re.findall(lines, report) != []
    assert "LDS race" in run("bash", "-ec", with_cmake, status=8, **options).stdout

    source = tmp_path / "total.cpp"
    source.write_text(source.read_text().replace("if (step < 128)", ""))
    assert run("bash", "-ec", commands, **options).stdout == f"the total is {256 * 257 // 2}\n"
    run("bash", "-ec", with_cmake, **options)


def test_kernels_build_through_hipcc_alone(prefix, tmp_path):
    tool("hipcc")
    log = build_example(
        "quickstart", tmp_path, prefix, "-DLANEKIT_CLANG=OFF", "-DLANEKIT_TARGETS=gfx90a,gfx1201"
    )
    lacks = "this hipcc lacks gfx1201," in log
    assert (tmp_path / "build/kernels/gfx1201/reverse.hsaco").exists() != lacks
    program = tmp_path / "build/quickstart"
    on_hip = {"env": {"LANEKIT_DEVICE": "hip:0"}}
    assert "8192 of 8192 values are right on hip:0" in under_exec(program, **on_hip).stdout
    newer = under_exec(program, arch="gfx1201", status=int(lacks), **on_hip)
    assert ("no machine code for gfx1201" in newer.stderr) == lacks
    assert "8192 of 8192" in run(program, env={"LANEKIT_DEVICE": "emu:gfx1201"}).stdout


@pytest.mark.parametrize("version", RUNTIMES)
def test_the_runtime_has_every_call(prefix, version):
    library = runtime(version)
    env = {"LD_LIBRARY_PATH": str(library.parent), "LD_DEBUG": "files"}
    message = lanekit("validate", "--device", "hip:63", status=2, env=env).stderr
    assert f"calling init: {library}\n" in message
    assert "hipErrorNoDevice" in message or "this machine has" in message


def read_as_the_runtime_does(library, paths):
    """Prints each code object's ISA, and whether comgr finds its kernel and its log."""
    comgr = ctypes.CDLL(library)
    for path in paths:
        code, data, symbol = Path(path).read_bytes(), ctypes.c_void_p(), ctypes.c_void_p()
        name, size = ctypes.create_string_buffer(256), ctypes.c_size_t(256)
        executable = 8
        assert comgr.amd_comgr_create_data(executable, ctypes.byref(data)) == 0
        assert comgr.amd_comgr_set_data(data, ctypes.c_size_t(len(code)), code) == 0
        assert comgr.amd_comgr_get_data_metadata(data, ctypes.byref(symbol)) == 0
        assert comgr.amd_comgr_get_data_isa_name(data, ctypes.byref(size), name) == 0
        wanted = [f"{Path(path).stem}.kd".encode(), b"lki_print_log"]
        found = [
            comgr.amd_comgr_symbol_lookup(data, each, ctypes.byref(symbol)) == 0 for each in wanted
        ]
        print(name.value.decode(), *found)


@pytest.mark.parametrize(
    ("version", "known"), [("5.2", ["gfx90a"]), ("6.3", ["gfx90a", "gfx942", "gfx1100", "gfx1201"])]
)
def test_the_runtimes_reader_takes_the_code_objects(prefix, version, known):
    comgr = runtime(version).with_name("libamd_comgr.so.2")
    if not (archs := [arch for arch in known if arch in TARGETS]):
        pytest.skip(f"no target that ROCm {version} knows")
    for arch in archs:
        shipped = sorted(BUILD.glob(f"kernels/{arch}/*_f16*.hsaco"))
        talk = BUILD / f"tests/hip/hip_test_kernels.kernels/{arch}/talk.hsaco"
        reader = sys.executable, __file__, comgr, *shipped, talk
        lines = run(*reader, env={"PYTHONPATH": str(ROOT / "python")}).stdout.splitlines()
        isa = f"amdgcn-amd-amdhsa--{arch}"
        assert shipped and lines == [f"{isa} True False"] * len(shipped) + [f"{isa} True True"]


if __name__ == "__main__":  # in a process of its own, as each comgr brings its own LLVM
    read_as_the_runtime_does(sys.argv[1], sys.argv[2:])
