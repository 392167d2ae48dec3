"""The tutorial's last chapter, as it is written, in a new environment outside the checkout. Only
the shipped kernels' objects come from the build under test, since they take minutes to compile."""

import re
import shutil
import sys

import pytest
from hip_programs import hipcc
from project import ALL, KERNEL_BUILD, ROOT, TARGETS, build_example, run, tool

CHAPTER = (ROOT / "docs/tutorial.md").read_text().rpartition("\n## ")[2]
INSTALLING, *STEPS = re.findall(r"^```sh\n(.*?)^```", CHAPTER, re.M | re.S)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    if TARGETS != ALL:
        pytest.skip("the wheel has every target")
    home = tmp_path_factory.mktemp("wheel")
    ignored = shutil.ignore_patterns(".*", "build*")
    repository = shutil.copytree(ROOT, home / "repository", ignore=ignored)
    git = [tool("git"), "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "lanekit"]:
        run(*git, *step)
    reuse = {"SKBUILD_CMAKE_ARGS": f"-DLANEKIT_KERNELS_FROM={KERNEL_BUILD}"}
    run("bash", "-ec", INSTALLING.replace("URL", repository.as_uri()), cwd=home, env=reuse)
    shutil.rmtree(repository)
    return home


def shell(home, commands):
    script = f". {home}/env/bin/activate\n{commands}"
    return run("bash", "-ec", script, cwd=home, env={"LANEKIT_CACHE": str(home / "cache")}).stdout


def test_from_pip_to_a_report(home):
    shutil.copytree(ROOT / "examples/rope", home, dirs_exist_ok=True)
    said = "".join(shell(home, step) for step in STEPS)
    assert "2 passed" in said and "18 ok on sim:gfx942 (modelled" in said
    assert "Your fastest variants" in (home / "results/report.html").read_text()


def test_the_command_the_headers_and_the_library_are_there(home, tmp_path):
    assert shell(home, "lanekit --version").split()[1] == shell(home, "pip show lanekit").split()[3]
    assert "copy_f32" in shell(home, "lanekit isa-report --kernel copy")
    prefix = home / f"env/lib/python3.{sys.version_info.minor}/site-packages/lanekit"
    build_example("quickstart", tmp_path, prefix, "-DLANEKIT_TARGETS=gfx942")
    assert "8192 of 8192" in run(tmp_path / "build/quickstart").stdout
    env = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LANEKIT_TARGETS": "gfx942"}
    run(tool("make"), cwd=tmp_path / "source", env=env)
    assert "8192 of 8192" in run(tmp_path / "source/quickstart").stdout


def test_hip_programs_run(home):
    hipcc(ROOT / "examples/hip_race/total.cpp", "-o", home / "total")
    assert "1 finding" in shell(home, "! lanekit exec --device sim:gfx90a --check ./total 2>&1")
    opener = "import ctypes; print(ctypes.CDLL('libamdhip64.so.6').hipSetDevice(0))"
    assert shell(home, f'lanekit exec python -c "{opener}"') == "0\n"
