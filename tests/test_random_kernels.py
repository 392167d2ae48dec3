"""A few of the random kernels of which scripts/fuzz runs many."""

import pytest
from compare import Comparison
from project import AMD, BUILD, tool
from simulating import each_amd_target


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    tool("clang-22")
    return Comparison(BUILD, tmp_path_factory.mktemp("random"))


@each_amd_target
def test_the_simulator_agrees_with_the_emulator(comparison, arch):
    assert comparison.failure(arch, seed=AMD.index(arch)) is None
