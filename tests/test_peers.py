"""The vendors' modules compile, link and load. Without a GPU only rocPRIM's run, simulated."""

import json

import pytest
from hip_programs import under_exec
from project import BUILD, ROOT, TARGETS, run
from sweeping import bench


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    run("cmake", "-S", ROOT, "-B", folder, "-DLANEKIT_TARGETS=gfx90a,sm_90", "-DLANEKIT_CLANG=OFF")
    return folder


def build_module(build, name):
    if name not in (build / "peers/list.txt").read_text().split():
        pytest.skip(f"no library for {name}")
    run("cmake", "--build", build, "--target", f"peer-{name}", env={"HCC_AMDGPU_TARGET": "gfx90a"})


def check_module(build, name, version, *problem):
    build_module(build, name)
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


@pytest.mark.parametrize("shape", ["1,5000", "5,300"])
@pytest.mark.parametrize("job", ["reduce --op=sum", "reduce --op=max", "reduce --op=min", "scan"])
def test_rocprim_is_right_on_a_simulated_gpu(build, job, shape):
    if "gfx90a" not in TARGETS:
        pytest.skip("no gfx90a")
    build_module(build, "hip-rocprim")
    options = f"--shape={shape}", "--peers", "--device=hip:0", "--seconds=0.001", "--format=jsonl"
    command, env = (
        [BUILD / "lanekit", "bench", *job.split()],
        {"LANEKIT_PEERS": str(build / "peers")},
    )
    rows = map(json.loads, under_exec(*command, *options, env=env).stdout.splitlines())
    (row,) = (row for row in rows if row["instance"] == "peer:rocprim")
    assert (row["status"], row["emulated"]) == ("ok", True)
