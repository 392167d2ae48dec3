"""The sources as HIP, and the back ends against the vendors' real libraries, short of a GPU."""

from pathlib import Path

import pytest
from hip_programs import under_exec
from project import INSTANCES, ROOT, cached, compiler, lanekit, run, tool

# Instances of one header differ only in their types and sizes.
ONE_PER_HEADER = list(
    {path.stem.split("_")[0]: path for path in INSTANCES if "parts" not in path.stem}.values()
)


@pytest.mark.parametrize(("by", "arch"), [("hipcc", "gfx90a"), ("hip", "gfx1100")])
@pytest.mark.parametrize("source", ONE_PER_HEADER, ids=lambda path: path.stem)
def test_shipped_kernels_compile_as_hip(by, arch, source):
    text = run(*compiler(by, arch), "-Wall", "-Wextra", source, "-o", "-").stdout
    assert f".amdhsa_kernel {source.stem}\n" in text and "; ScratchSize: 0\n" in text


@pytest.mark.parametrize("name", ["atomics", "buffers", "waves", "tiles"])
@pytest.mark.parametrize(("by", "arch"), [("hipcc", "gfx90a"), ("hip", "gfx1201")])
def test_the_whole_library_compiles_as_hip(by, arch, name):
    assert (
        ".amdhsa_kernel"
        in run(*compiler(by, arch), ROOT / f"tests/device/{name}_kernels.c", "-o", "-").stdout
    )


def test_a_hip_program_links_and_starts(tmp_path):
    program = tmp_path / "application"
    run(
        tool("hipcc"),
        "-std=c++17",
        "--offload-arch=gfx90a",
        "-O2",
        f"-I{ROOT}/include",
        ROOT / "tests/hip/application.hip",
        "-o",
        program,
    )
    assert b"add_neighbours" in program.read_bytes() and b"reverse_tiles.kd" in program.read_bytes()
    done = run(program, status=None)
    assert (done.returncode, done.stdout) in [(0, ""), (77, "no GPU for 3\n")]
    under_exec(program)


def refusal(vendor, **options):
    if not Path(cached(f"LANEKIT_{vendor.upper()}_INCLUDE") or "none").is_dir():
        pytest.skip(f"no {vendor} back end")
    return lanekit("validate", "--device", f"{vendor}:63", status=2, **options).stderr


def test_the_real_hip_runtime_has_every_call():
    message = refusal("hip")
    assert "hipErrorNoDevice" in message or "this machine has" in message


def test_cuda_starts_without_a_driver():
    message = refusal("cuda")
    assert (
        "cannot load libcuda.so.1" in message
        or "CUDA_ERROR" in message
        or "this machine has" in message
    )


def test_the_cuda_toolkits_stub_driver_has_every_call(tmp_path):
    stubs = list(Path(tool("nvcc")).resolve().parent.parent.glob("lib*/stubs/libcuda.so"))
    if not stubs:
        pytest.skip("no stub driver")
    (tmp_path / "libcuda.so.1").symlink_to(stubs[0])
    assert "looking for GPUs failed" in refusal("cuda", env={"LD_LIBRARY_PATH": str(tmp_path)})
