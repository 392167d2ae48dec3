"""Convolutions with groups, and the grouped GEMM, through the command and against NumPy."""

import json

import ml_dtypes
import numpy as np
import pytest
from project import AMD, TARGETS, each_target, lanekit, tool

RANDOM = np.random.default_rng(18)


def small(*shape, dtype=np.float16):
    """Every type holds these, and f32 holds their sums."""
    return RANDOM.integers(-4, 5, shape).astype(dtype)


def convolved(x, w, groups):
    """With a padding of one."""
    padded = np.pad(x.astype(float), [(0, 0), (1, 1), (1, 1), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, w.shape[1:3], (1, 2))
    parts = zip(np.split(windows, groups, 3), np.split(w.astype(float), groups), strict=True)
    return np.concatenate([np.einsum("npqcrs,krsc->npqk", *part) for part in parts], -1)


@each_target
@pytest.mark.parametrize(
    ("groups", "channels", "filters"), [(40, 1, 1), (7, 1, 3), (6, 4, 4), (3, 6, 2), (2, 16, 20)]
)
def test_convolution(compute, arch, groups, channels, filters):
    x, w = small(2, 6, 5, groups * channels), small(groups * filters, 3, 3, channels)
    bias = small(groups * filters)
    options = [f"--groups={groups}", "--padding=1", "--out-dtype=f32", f"--device=emu:{arch}"]
    got = compute("conv2d", x, w, "--bias", bias, *options)
    np.testing.assert_allclose(got, convolved(x, w, groups) + bias, atol=1e-3)


@pytest.mark.parametrize("channels", [1, 2, 3, 16])
def test_a_nan_stays_in_its_group(compute, channels):
    x, w = small(1, 4, 4, 8 * channels), small(8 * channels, 3, 3, channels)
    x[..., 2 * channels], w[5 * channels, 1, 1] = np.nan, np.nan
    got = compute("conv2d", x, w, "--groups=8", "--padding=1")
    np.testing.assert_array_equal(np.isnan(got), np.isnan(convolved(x, w, 8)))


@each_target
@pytest.mark.parametrize("gathers", [False, True])
def test_grouped_gemm(compute, arch, gathers):
    sizes = np.array([0, 130, 1, 0, 0, 29, 0])
    group = np.repeat(np.arange(len(sizes)), sizes)
    a = small(50 if gathers else len(group), 144, dtype=ml_dtypes.float8_e4m3fn)
    b = small(len(sizes), 24, 144, dtype=ml_dtypes.float8_e4m3fn)
    rows = RANDOM.integers(0, len(a), len(group)) if gathers else np.arange(len(a))
    scale_a, scale_b, bias = small(len(a)), small(len(sizes), 24), small(len(sizes), 24)
    sums = np.einsum("ik,ink->in", a.astype(float)[rows], b.astype(float)[group])
    got = compute(
        *("grouped-gemm", a.view(np.uint8), b.view(np.uint8), "--from=e4m3"),
        *("--ends", sizes.cumsum(), *(("--row-numbers", rows) if gathers else ())),
        *("--scale-a", scale_a, "--scale-b", scale_b, "--bias", bias, f"--device=emu:{arch}"),
    )
    expected = sums * scale_a[rows, None] * scale_b[group] + bias[group]
    np.testing.assert_allclose(got, expected, atol=1e-2)


def test_the_model_gets_the_groups_sizes():
    """If it saw zeros for them, every block would return at once, and K would cost nothing."""
    tool("clang-22")
    arch = next((each for each in TARGETS if each in AMD), None) or pytest.skip("no AMD target")
    options = [f"--device=sim:{arch}", "--model", "--format=jsonl"]
    shallow, deep = (
        json.loads(lanekit("bench", "grouped-gemm", f"--shape=4,512,256,{k},99", *options).stdout)
        for k in (128, 8192)
    )
    assert deep["cycles"] > 3 * shallow["cycles"]


X, A, B, ENDS = small(1, 3, 3, 6), small(5, 8), small(2, 4, 8), np.array([2, 5])
GROUPED = ["grouped-gemm", A, B, "--ends"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["conv2d", X, X, "--groups=0"], "one number, from 1"),
        (["conv2d", X, X, "--groups=4"], "4 does not divide the 6 channels"),
        (["conv2d", X, X, "--groups=2"], "--groups 2 needs 3"),
        (["conv2d", X, X[..., :3], "--groups=2"], "and the 1 filters"),
        (["grouped-gemm", A, B], "needs --ends"),
        (["grouped-gemm", A, B[0], "--ends", ENDS], "needs 3 dimensions"),
        (["grouped-gemm", A, B[..., 1:], "--ends", ENDS], "K, the last axis"),
        ([*GROUPED, ENDS, "--dtype=f32"], "takes f16, bf16, e4m3, e4m3fnuz"),
        ([*GROUPED, ENDS, "--out-dtype=i32"], "not i32"),
        ([*GROUPED, ENDS[:1]], "--ends needs (2,)"),
        ([*GROUPED, ENDS[::-1]], "group 1 ends at 2"),
        ([*GROUPED, ENDS + 1], "group 1 ends at 6"),
        ([*GROUPED, ENDS - 1], "have 4 rows in all"),
        ([*GROUPED, ENDS, "--row-numbers", np.arange(1, 6)], "row number 5 is not"),
        ([*GROUPED, ENDS, "--bias", small(4)], "--bias needs (2, 4)"),
        ([*GROUPED, ENDS, "--scale-b", small(4)], "--scale-b needs (2,)"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_refusals(compute, tmp_path, arguments, message):
    assert message in compute(*arguments, status=2) and not (tmp_path / "out.npy").exists()
