"""lanekit exec on other people's kernels: Debian's rocPRIM and rocRAND, checked."""

from pathlib import Path

import pytest
from hip_programs import SOURCES, cases_of, hipcc, under_exec

LINKED = {"rocprim": [], "rocrand": ["-lrocrand"]}


@pytest.fixture(scope="module")
def program(request, tmp_path_factory):
    name = request.param
    if not Path("/usr/include", name).is_dir():
        pytest.skip(f"no {name}")
    path = tmp_path_factory.mktemp(name) / name
    hipcc(SOURCES / f"{name}.hip", "-o", path, *LINKED[name])
    return path


@pytest.mark.parametrize(
    ("program", "case"),
    [(name, case) for name in LINKED for case in cases_of(name)],
    indirect=["program"],
    scope="module",
)
def test_it_is_right_and_has_no_finding(program, case):
    done = under_exec(program, case)
    assert (done.stdout, done.stderr) == ("done\n", "")
