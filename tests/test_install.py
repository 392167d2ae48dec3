"""examples/quickstart as its own project: against an install, the packages and a git repository."""

import re
import shutil
import sys

import pytest
from project import BUILD, ROOT, TARGETS, build_example, cached, install, run, tool

ARCH = TARGETS[0]
ON_EMULATOR = {"LANEKIT_DEVICE": f"emu:{ARCH}"}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("install"))


def build_quickstart(prefix, folder, *options):
    build_example("quickstart", folder, prefix, f"-DLANEKIT_TARGETS={ARCH}", *options)
    assert "8192 of 8192" in run(folder / "build/quickstart", env=ON_EMULATOR).stdout
    return folder / "build/quickstart"


def libraries(prefix):
    return prefix / cached("CMAKE_INSTALL_LIBDIR")


def dynamic_section(path):
    return run("readelf", "--dynamic", path).stdout


def test_it_runs_and_the_checker_misses_its_barrier(prefix, tmp_path):
    program = build_quickstart(prefix, tmp_path)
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


def test_only_lk_symbols_are_exported(prefix):
    def defined(*arguments):
        listing = run("nm", "--defined-only", "--extern-only", *arguments).stdout
        return re.findall(r"^\w+ \w (\S+)$", listing, re.M)

    assert "soname: [liblanekit.so.0]" in dynamic_section(libraries(prefix) / "liblanekit.so")
    exported = defined("--dynamic", libraries(prefix) / "liblanekit.so.0")
    assert [name for name in exported if not name.startswith("lk_")] == []
    headers = "".join(path.read_text() for path in (prefix / "include").rglob("*.h"))
    assert set(re.findall(r"^LK_API [^;]*?\b(lk_\w+)\(", headers, re.M)) - set(exported) == set()
    linked = defined(libraries(prefix) / "liblanekit.a")
    assert set(exported) <= set(linked)
    assert [name for name in linked if not name.startswith(("lk_", "lki_"))] == []


@pytest.mark.parametrize("kind", ["shared", "static"])
def test_either_library_serves_a_library_of_kernels_in_a_cxx_project(prefix, tmp_path, kind):
    shutil.copytree(ROOT / "examples/quickstart", tmp_path, dirs_exist_ok=True)
    (tmp_path / "main.c").rename(tmp_path / "main.cpp")
    main = (tmp_path / "main.cpp").read_text().replace("{in, out,", "{(float *)in, (float *)out,")
    (tmp_path / "main.cpp").write_text(main)
    (tmp_path / "empty.cpp").write_text("")
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(user CXX)
        find_package(lanekit 0.1 REQUIRED COMPONENTS {kind})
        add_library(kernels STATIC empty.cpp)
        lanekit_add_kernels(kernels reverse.c)
        add_executable(user main.cpp)
        target_include_directories(user PRIVATE "{prefix}/include")
        target_link_libraries(user PRIVATE kernels)
    """)
    tool("g++")
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DLANEKIT_TARGETS={ARCH}"]
    run("cmake", "-B", "build", *options, cwd=tmp_path)
    run("cmake", "--build", tmp_path / "build")
    program = tmp_path / "build/user"
    assert ("liblanekit.so.0" in dynamic_section(program)) == (kind == "shared")
    assert "8192 of 8192" in run(program, env=ON_EMULATOR | {"LANEKIT_CHECK": "1"}).stdout


SOFTMAX = r"""
#include <lanekit/lanekit.h>
int main(void)
{
    lk_device *device;
    void *row;
    float out[4];
    if (lk_device_open(NULL, &device) || lk_malloc(device, 16, LK_ALIGN_DEFAULT, &row))
        return 1;
    lk_stream *stream = lk_default_stream(device);
    if (lk_memset(stream, row, 0, 16) || lk_softmax(stream, LK_F32, row, row, 1, 4) ||
        lk_download(stream, out, row, 16))
        return 1;
    printf("%g\n", out[3]);
}
"""


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(prefix, tmp_path, static):
    (tmp_path / "here").symlink_to(prefix)  # a shell splits the flags at a space
    folder = libraries(tmp_path / "here")
    query = [tool("pkg-config"), "--cflags", "--libs", *["--static"] * static, "lanekit"]
    flags = run(*query, env={"PKG_CONFIG_PATH": f"{folder}/pkgconfig"}).stdout
    flags = flags.replace("-llanekit", "-l:liblanekit.a") if static else flags
    (tmp_path / "main.c").write_text(SOFTMAX)
    run("cc", "main.c", *flags.split(), cwd=tmp_path)
    env = ON_EMULATOR | ({} if static else {"LD_LIBRARY_PATH": str(folder)})
    assert run(tmp_path / "a.out", env=env).stdout == "0.25\n"


def test_a_process_can_open_many_plugins_that_each_hold_lanekit(prefix, tmp_path):
    copies = [
        shutil.copy(libraries(prefix) / "liblanekit.so", tmp_path / f"{i}.so") for i in range(8)
    ]
    opener = (
        "import ctypes, sys; print(sum(ctypes.CDLL(p).lk_device_open(0, 0) for p in sys.argv[1:]))"
    )
    assert run(sys.executable, "-c", opener, *copies).stdout == "8\n"


def expect_the_stand_in(prefix):
    """It serves a program that asks for it, and lies where the loader does not look."""
    opener = "import ctypes; print(ctypes.CDLL('libamdhip64.so.6').hipSetDevice(0))"
    assert run(prefix / "bin/lanekit", "exec", sys.executable, "-c", opener).stdout == "0\n"
    assert {path.parent.parts[-2:] for path in prefix.rglob("libamdhip64*")} == {
        ("lanekit", "exec")
    }


def test_the_stand_in_for_hip_moves_with_the_install(prefix):
    expect_the_stand_in(prefix)


def test_the_initialisers_of_problems_are_clean_in_cxx(prefix):
    header = "".join(path.read_text() for path in prefix.glob("include/lanekit/**/*.h"))
    names = set(re.findall(r"#define (LK_\w+_PROBLEM)\b", header))
    source = "#include <lanekit/lanekit.h>\n" + "".join(
        f"{name.lower()} a_{name.lower()} = {name};\n" for name in names
    )
    flags = "-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{prefix}/include"
    assert len(names) >= 3
    run(tool("g++"), "-std=c++17", *flags, "-xc++", "-", input=source)


def test_the_debian_package(tmp_path):
    tool("dpkg-shlibdeps")
    run("cpack", "-G", "DEB", "-B", tmp_path, cwd=BUILD)
    (package,) = tmp_path.glob("lanekit_0.*.deb")
    assert "libc6" in run("dpkg-deb", "--field", package, "Depends").stdout
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    build_quickstart(tmp_path / "root/usr", tmp_path)
    assert (
        " ok" in run(tmp_path / "root/usr/bin/lanekit", "validate", "copy", env=ON_EMULATOR).stdout
    )
    expect_the_stand_in(tmp_path / "root/usr")


def test_the_tarball(tmp_path):
    run("cpack", "-G", "TGZ", "-B", tmp_path, cwd=BUILD)
    (package,) = tmp_path.glob("lanekit-0.*.tar.gz")
    run("tar", "xf", package, cwd=tmp_path)
    build_quickstart(tmp_path / package.name.removesuffix(".tar.gz"), tmp_path)


PARENT = """
cmake_minimum_required(VERSION 3.21)
project(parent C)
enable_testing()

function(settings result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(BUILD_.*|CPACK_.*|CMAKE_(C_|CXX_|BUILD_|POSITION|EXPORT|.*_FLAGS|INSTALL_RPATH).*)")
  foreach(name IN LISTS names)
    string(APPEND text "${name}=${${name}}\\n")
  endforeach()
  foreach(name COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
    get_directory_property(value ${name})
    string(APPEND text "${name}=${value}\\n")
  endforeach()
  file(WRITE ${PROJECT_BINARY_DIR}/${result} "${text}")
endfunction()

settings(before)
include(FetchContent)
FetchContent_Declare(lanekit GIT_REPOSITORY "${URL}" GIT_TAG main)
FetchContent_MakeAvailable(lanekit)
settings(after)
add_subdirectory(quickstart)
add_executable(operations operations.c)
target_link_libraries(operations PRIVATE lanekit::lanekit)
"""
OPERATIONS = """
#include <lanekit/lanekit.h>
#include <stdio.h>
static void say(lk_status status) { puts(status == LK_OK ? "ok" : lk_last_error()); }
int main(void)
{
    lk_device *device;
    float *x;
    if (lk_device_open(NULL, &device) || lk_malloc(device, 12, LK_ALIGN_DEFAULT, (void **)&x))
        return 1;
    lk_stream *stream = lk_default_stream(device);
    lk_gemm_problem p = LK_GEMM_PROBLEM;
    p.type = LK_F32, p.m = p.n = p.k = 1, p.a = x, p.b = x + 1, p.c = x + 2;
    say(lk_convert(stream, LK_F16, x, LK_F32, x + 1, 1));
    say(lk_convert(stream, LK_F32, x, LK_F32, x + 1, 1));
    say(lk_gemm(stream, &p));
}
"""


def test_fetch_content(tmp_path):
    repository, build = tmp_path / "repository", tmp_path / "build"
    for folder in ["cmake", "device", "include", "src", "tests"]:
        shutil.copytree(ROOT / folder, repository / folder)
    shutil.copy(ROOT / "CMakeLists.txt", repository)
    git = [tool("git"), "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in [
        ["init", "-b", "main"],
        ["add", "."],
        ["commit", "--no-gpg-sign", "-m", "lanekit"],
    ]:
        run(*git, *step)
    shutil.copytree(ROOT / "examples/quickstart", tmp_path / "quickstart")
    (tmp_path / "CMakeLists.txt").write_text(PARENT)
    (tmp_path / "operations.c").write_text(OPERATIONS)
    options = [
        f"-DURL={repository.as_uri()}",
        f"-DLANEKIT_TARGETS={ARCH}",
        "-DLANEKIT_OPERATIONS=none",
    ]
    run("cmake", "-B", build, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options, cwd=tmp_path)
    run("cmake", "--build", build)
    assert "8192 of 8192" in run(build / "quickstart/quickstart", env=ON_EMULATOR).stdout

    assert "CMAKE_BUILD_TYPE=\n" in (build / "before").read_text()
    assert (build / "after").read_text() == (build / "before").read_text()
    (command,) = re.findall(
        r'"command": "(.*quickstart/main.c)"', (build / "compile_commands.json").read_text()
    )
    assert not re.search(" -[WDOf]|-std", command)
    assert "Total Tests: 0" in run("ctest", "-N", cwd=build).stdout
    built = build / "_deps/lanekit-build"
    assert not [name for name in ["tests", "lanekit", "liblanekit.so"] if (built / name).exists()]
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()

    assert not (built / "kernels").exists()
    assert run(build / "operations", env=ON_EMULATOR).stdout.count("LANEKIT_OPERATIONS") == 3
    run("cmake", build, "-DLANEKIT_OPERATIONS=convert")
    run("cmake", "--build", build)
    *converted, multiplied = run(build / "operations", env=ON_EMULATOR).stdout.splitlines()
    assert converted == ["ok", "ok"] and "LANEKIT_OPERATIONS" in multiplied
    assert "'gem'" in run("cmake", build, "-DLANEKIT_OPERATIONS=gem", status=1).stderr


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
    assert "'gfx803'" in done.stderr and "docs/architecture.md" in done.stderr


def test_the_readme_shows_this_kernel():
    source = (ROOT / "examples/quickstart/reverse.c").read_text()
    assert source[source.index("/* Reverses") :] in (ROOT / "README.md").read_text()
