"""The README's commands, as they are written, in a tree where nothing has been built. Only
the shipped kernels' objects come from the build under test, since they take minutes to compile."""

import re
import shutil

import numpy as np
import pytest
from project import ALL, KERNEL_BUILD, ROOT, TARGETS, run, tool

BLOCKS = re.findall(r"^```sh\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)


@pytest.fixture
def shell(tmp_path):
    if TARGETS != ALL:
        pytest.skip("the README builds every target")
    tool("clang-22")
    tree = tmp_path / "lanekit"
    shutil.copytree(ROOT, tree, ignore=shutil.ignore_patterns(".*", "build*"))
    settings = tmp_path / "settings.cmake"
    settings.write_text(f'set(LANEKIT_KERNELS_FROM "{KERNEL_BUILD}" CACHE PATH "")\n')
    env = {"HOME": str(tmp_path), "CMAKE_TOOLCHAIN_FILE": str(settings)}
    return lambda commands: run("bash", "-ec", commands, cwd=tree, env=env).stdout


def test_the_commands_work_in_a_fresh_tree(shell, tmp_path):
    first, install = BLOCKS
    assert "8192 of 8192" in shell(install)
    assert (tmp_path / ".local/lib/liblanekit.so.0").exists()

    a, b = np.random.default_rng(0).integers(-4, 5, (2, 40, 40)).astype(np.float16)
    np.save(tmp_path / "lanekit/a.npy", a)
    np.save(tmp_path / "lanekit/b.npy", b)
    *multiplications, tests = first.splitlines()
    assert len(multiplications) == 2 and tests.startswith("scripts/test ")  # which is running this
    for command in multiplications:
        shell(f"rm -f c.npy; {command}")
        np.testing.assert_array_equal(np.load(tmp_path / "lanekit/c.npy"), a @ b)
