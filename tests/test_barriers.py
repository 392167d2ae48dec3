"""Without any one barrier of a shipped kernel, the checker has something to report."""

import re
import shutil

import pytest
from project import ROOT, run

BARRIER = re.compile(r"lk_(wave_|cluster_)?barrier\(\)")
FILES = [
    *sorted(ROOT.glob("device/*.h")),
    *sorted(ROOT.glob("device/demonstrations/*.c")),
    *sorted(ROOT.glob("include/lanekit/kernels/*.h")),
    ROOT / "include/lanekit/reduce.h",
]
SITES = [
    (path.relative_to(ROOT), found.start())
    for path in FILES
    for found in BARRIER.finditer(path.read_text())
]
# The block collectives have one barrier in their source, which each row kernel relies on.
OPERATIONS = {
    "reduce": ["softmax", "reduce", "scan"],
    "cluster_histogram_u8": ["cluster-histogram"],
}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("barriers")
    for part in ("cmake", "device", "include", "src"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "CMakeLists.txt", folder)
    run(
        "cmake",
        "-S",
        folder,
        "-B",
        folder / "build",
        "-GNinja",
        "-DCMAKE_BUILD_TYPE=Debug",
        "-DLANEKIT_TARGETS=sm_90",
        "-DLANEKIT_CLANG=OFF",
        "-DLANEKIT_NVCC=OFF",
    )
    run("cmake", "--build", folder / "build")
    run(folder / "build/lanekit", "validate", "--check", "--device=emu:sm_90")
    return folder


@pytest.mark.parametrize(("name", "start"), SITES, ids=str)
def test_each_barrier_is_needed(copy, name, start):
    text = (ROOT / name).read_text()
    (copy / name).write_text(text[:start] + BARRIER.sub("(void)0", text[start:], count=1))
    try:
        run("cmake", "--build", copy / "build")
    finally:
        (copy / name).write_text(text)
    for operation in OPERATIONS.get(name.stem, [name.stem]):
        done = run(
            copy / "build/lanekit", "validate", operation, "--check", "--device=emu:sm_90", status=1
        )
        assert re.search("ERROR: (LDS race|access to a block that has)", done.stderr)
