"""Without any one barrier of these shipped kernels, the checker has something to report."""

import re
import shutil

import pytest
from project import ROOT, run

BARRIER = re.compile(r"lk_(wave_|cluster_|shared_)?barrier\(\)")
FILES = [
    *sorted(ROOT.glob("device/*/*.h")),
    *sorted(ROOT.glob("device/*/*.c")),
    # The build is for sm_90, where no instance staggers its waves.
    ROOT / "include/lanekit/kernels/gemm/streamed.h",
    ROOT / "include/lanekit/kernels/attention/through_registers.h",
    ROOT / "include/lanekit/reduce.h",
]
SITES = [
    (path.relative_to(ROOT), found.start())
    for path in FILES
    for found in BARRIER.finditer(path.read_text())
]
# The block collectives have one barrier in their source, which each row kernel relies on.
OPERATIONS = {
    "reduce": ["softmax", "layernorm", "reduce", "scan"],
    "streamed": ["conv2d"],
    "through_registers": ["attention"],
    "direct": ["conv2d"],
    "cluster_histogram_u8": ["cluster-histogram"],
}


def operations_with(site):
    return OPERATIONS.get(site[0].stem, [site[0].stem])


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """One build, in which $DROPPED names a barrier to leave out."""
    folder = tmp_path_factory.mktemp("barriers")
    for part in ("cmake", "device", "include", "perf", "src"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "CMakeLists.txt", folder)
    for number, (name, start) in reversed(list(enumerate(SITES))):
        text = (folder / name).read_text()
        optional = rf'(atoi(getenv("DROPPED")) == {number} ? (void)0 : \g<0>)'
        (folder / name).write_text(text[:start] + BARRIER.sub(optional, text[start:], count=1))
    with (folder / "include/lanekit/target/emu/machine.h").open("a") as header:
        header.write("#include <stdlib.h>\n")
    run(
        "cmake",
        "-S",
        folder,
        "-B",
        folder / "build",
        "-GNinja",
        "-DCMAKE_BUILD_TYPE=Debug",
        "-DLANEKIT_TARGETS=sm_90",
        "-DLANEKIT_NVCC=OFF",
        "-DLANEKIT_SKIP_KERNELS=convert|elementwise|gemm",
    )
    run("cmake", "--build", folder / "build", "--target", "lanekit_command")
    tried = {name for site in SITES for name in operations_with(site)}
    run(
        folder / "build/lanekit",
        "validate",
        *tried,
        "--check",
        "--device=emu:sm_90",
        env={"DROPPED": "-1"},
    )
    return folder


@pytest.mark.parametrize("site", SITES, ids=lambda site: f"{site[0]}:{site[1]}")
def test_each_barrier_is_needed(copy, site):
    for operation in operations_with(site):
        done = run(
            copy / "build/lanekit",
            "validate",
            operation,
            "--check",
            "--device=emu:sm_90",
            status=1,
            env={"DROPPED": str(SITES.index(site))},
        )
        assert re.search("ERROR: (LDS race|access to a block that has)", done.stderr)
