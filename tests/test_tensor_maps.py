"""Tensor maps and clusters: their text, their compile errors and their machine code."""

import re

import pytest
from project import (
    AMD,
    BUILD,
    KERNEL_BUILD,
    ROOT,
    TARGETS,
    compiler,
    kernel_file,
    lanekit,
    run,
    tool,
)

EXAMPLE = "f32 dims=1732,64 strides=6928 box=32,8 swizzle=128"


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        (EXAMPLE, EXAMPLE),
        (
            "  F32\tSwizzle = 128  BOX=32 , 8 dims=1732,64 fill=ZERO l2=none element_strides=1,1\r\n",
            EXAMPLE,
        ),
        ("u8 dims=4294967296 box=256 swizzle=none", "u8 dims=4294967296 box=256"),
        (
            "bf16 base=0X1F0 fill=NaN l2=256 element_strides=1,8 box=8,256 dims=8,1",
            "bf16 dims=8,1 strides=16 box=8,256 element_strides=1,8 l2=256 fill=nan base=0x1f0",
        ),
    ],
)
def test_canonical_text(text, canonical):
    assert lanekit("tensor-map", text).stdout == canonical + "\n"
    assert lanekit("tensor-map", *canonical.split()).stdout == canonical + "\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f32 dims=1733,64 box=32,8", "stride 6932 is not a multiple of 16"),
        ("f32 dims=64,2 strides=64 box=4,1", "stride 64 is less than the 64 x 4 bytes"),
        ("f32 dims=4,2 strides=1099511627776 box=4,1", "not below 2^40"),
        ("f64 dims=4294967296,4294967296,2 box=2,1,1", "not below 2^40"),
        ("f32 dims=4294967297 box=4", "4294967297, outside 1 to 2^32"),
        ("f32 dims=0 box=4", "is 0, outside"),
        ("f32 dims=4,4 box=4,257", "257 in dimension 1"),
        ("f32 dims=4 box=3", "12 bytes, is not a multiple of 16"),
        ("f32 dims=4 box=64 swizzle=128", "256 bytes, is over the swizzle of 128"),
        ("f32 dims=4 box=4 swizzle=16", "swizzle 16"),
        ("f32 dims=4 box=4 l2=32", "L2 promotion 32"),
        ("f32 dims=4 box=4 element_strides=9", "element stride 9"),
        ("f32 dims=4 box=4 base=8", "not a multiple of 16"),
        ("i32 dims=4 box=4 fill=nan", "not i32"),
        ("f32 dims=4 box=4 interleave=16", "'interleave' is not supported"),
        ("tf32 dims=4 box=4", "'tf32'"),
        ("f32 dims=4,1,1,1,1,1 box=4", "rank is 1 to 5"),
        ("f32 dims=4,4 box=4", "rank 2 needs 2"),
        ("f32 dims=4", "box is missing"),
        ("f32 dims=4 dims=4 box=4", "twice"),
        ("f32 dims=-4 box=4", "0 or more"),
        ("f32 dims=18446744073709551620 box=4", "too large"),
        ("f32 dims=4 box=4294967300", "too large"),
        ("f32 dims=4 box=4" + " " * 2000, "too long"),
        ("", "expected a type"),
    ],
    ids=lambda text: text[:50],
)
def test_refusal(text, cause):
    done = lanekit("tensor-map", text, status=2)
    assert cause in done.stderr and not done.stdout


@pytest.mark.parametrize("name", ["amd", "gcc", "hip", "nvcc"])
@pytest.mark.parametrize(
    "operand", ["(const lk_tensor_map *)args.c", "args.c", "(void *)args.f", "args.n"]
)
def test_only_a_map_has_a_map_address(tmp_path, name, operand):
    source = kernel_file(tmp_path, f"*(uint64_t *)args.f = lk_tensor_map_address({operand});")
    done = run(*compiler(name), source, "-o", tmp_path / "out", status=None)
    assert done.returncode == 0 if "lk_tensor_map" in operand else "and nothing else" in done.stderr


@pytest.mark.parametrize("name", ["amd", "gcc", "hip"])
@pytest.mark.parametrize(
    "use",
    [
        "lk_cluster_barrier();",
        "args.i[0] = lk_cluster_rank();",
        "LK_SHARED_BUFFER(int, b, 1); lk_set(lk_bind_cluster(b, 0), 0, 1);",
    ],
)
def test_amd_has_no_clusters(tmp_path, name, use):
    assert (
        "has no clusters"
        in run(*compiler(name), kernel_file(tmp_path, use), "-o", tmp_path / "out", status=1).stderr
    )


def ptx_of(name):
    if "sm_90" not in TARGETS:
        pytest.skip("sm_90 is not built")
    tool("nvcc")
    return next(KERNEL_BUILD.glob(f"**/sm_90/{name}.ptx")).read_text()


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        (
            "tensor_map_transpose_f32",
            [
                "cp.async.bulk.tensor.2d.shared::cluster.global",
                "cp.async.bulk.tensor.2d.global.shared::cta",
                "mbarrier.try_wait.parity",
                "fence.proxy.async",
            ],
        ),
        (
            "boxes_kernels",
            [
                "cp.reduce.async.bulk.tensor.5d",
                "cp.async.bulk.tensor.1d",
                "mbarrier.arrive.expect_tx",
            ],
        ),
        (
            "cluster_histogram_u8",
            [
                ".reqnctapercluster 4, 1, 1",
                "barrier.cluster.arrive",
                "mapa.u64",
                "atom.relaxed.cluster",
            ],
        ),
    ],
)
def test_ptx(name, parts):
    text = ptx_of(name)
    assert [part for part in parts if part not in text] == [] and ".local" not in text


@pytest.mark.parametrize(
    ("by", "arch"), [*(("amd", arch) for arch in AMD), ("hip", "gfx942"), ("hipcc", "gfx90a")]
)
@pytest.mark.parametrize(
    "source",
    ["device/tensor_map_transpose/tensor_map_transpose_f32.c", "tests/device/boxes_kernels.c"],
)
def test_amd_reads_a_map_in_place(by, arch, source):
    text = run(*compiler(by, arch), ROOT / source, "-o", "-").stdout
    assert set(re.findall(r"; ScratchSize: (\d+)", text)) == {"0"}
    assert re.search("buffer_load_(dwordx4|b128)", text) and re.search(
        "buffer_store_(dwordx4|b128)", text
    )


def test_the_gpu_checks_own_program_runs():
    report = run(BUILD / "tensor_map_check", f"emu:{TARGETS[-1]}").stdout
    assert "verdicts: skipped" in report and "0 of 1000 differ" in report
