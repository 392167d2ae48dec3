"""The vendors' modules compile, link and load. Without a GPU, none of their kernels runs."""

import pytest
from project import ROOT, run
from sweeping import bench


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    run("cmake", "-S", ROOT, "-B", folder, "-DLANEKIT_TARGETS=gfx90a,sm_90", "-DLANEKIT_CLANG=OFF")
    return folder


def check_module(build, name, version, *problem):
    if name not in (build / "peers/list.txt").read_text().split():
        pytest.skip(f"no {version}")
    run("cmake", "--build", build, "--target", f"peer-{name}", env={"HCC_AMDGPU_TARGET": "gfx90a"})
    # Under the emulator's name it is loaded and asked what it supports, as on a GPU.
    (build / name).mkdir()
    (build / name / "emu-vendor.so").symlink_to(build / f"peers/{name}.so")
    listing = *problem, "--peers", "--list"
    rows = bench(*listing, env={"LANEKIT_PEERS": str(build / name)})
    assert rows[1]["instance"] == "peer:vendor" and rows[1]["kernel"].startswith(f"{version} ")


def test_cublas(build):
    check_module(build, "cuda-cublas", "cuBLAS", "gemm", "--shape=64,64,64")


def test_cub(build):
    check_module(build, "cuda-cub", "CUB", "scan", "--shape=4,64")


def test_rocprim(build):
    check_module(build, "hip-rocprim", "rocPRIM", "reduce", "--shape=4,64", "--op=max")
