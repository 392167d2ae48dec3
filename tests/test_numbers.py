"""Tails, saturation, integers and special values, against NumPy."""

import math

import ml_dtypes
import numpy as np
import pytest
from project import TARGETS

RANDOM = np.random.default_rng(14)
DEVICES = [
    f"{kind}:{arch}"
    for arch in TARGETS
    for kind in ("emu", "sim")
    if f"{kind}:{arch}" != "sim:sm_90"
]
each_device = pytest.mark.parametrize("device", DEVICES)
TYPES = {"f32": (np.float32, 1e-4), "f16": (np.float16, 2e-3), "bf16": (ml_dtypes.bfloat16, 2e-2)}
# Round a vector, a wave's row, a block's step, and what softmax and the norms hold in registers.
LENGTHS = [8, 9, 256, 1024, 1025, 2049, 8192, 8193, 16385]
SPECIALS = [[np.inf], [-np.inf], [np.nan], [np.inf, -np.inf], [np.inf, np.inf]]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def test_gelu_keeps_its_tail(compute):
    x = np.array([-5, -5.5, -6, -13], np.float32)
    exact = [value * math.erfc(-value / math.sqrt(2)) / 2 for value in x.tolist()]
    np.testing.assert_allclose(compute("activate", x, "--activation", "gelu"), exact, rtol=1e-6)
    fused = compute("gemm", x[:, None], np.ones((1, 1), np.float32), "--activation", "gelu")
    np.testing.assert_allclose(fused[:, 0], exact, rtol=1e-6)


@each_device
@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("e4m3", ml_dtypes.float8_e4m3fn),
        ("e5m2", ml_dtypes.float8_e5m2),
        ("e4m3fnuz", ml_dtypes.float8_e4m3fnuz),
        ("f16", np.float16),
    ],
)
def test_quantising_saturates_on_request(compute, device, name, dtype):
    x = np.array([1000, 465, -1000, 1e9, np.inf, -np.inf, np.nan, 1.3], np.float32)
    largest = float(ml_dtypes.finfo(dtype).max)
    got = compute("convert", x, "--to", name, "--saturate", "--device", device).view(dtype)
    expected = np.clip(x, -largest, largest).astype(dtype)
    np.testing.assert_array_equal(got.astype(np.float32), expected.astype(np.float32))


@each_device
@pytest.mark.parametrize("name", ["f16", "bf16"])
def test_norms_take_f32_weights(compute, device, name):
    dtype, tolerance = TYPES[name]
    x = RANDOM.standard_normal((3, 1030)).astype(dtype)
    # Neither the weights nor their difference would survive rounding to the rows' type.
    gamma = np.full(1030, 1e5 + 0.5, np.float32)
    options = ["--from", name, "--device", device]
    got = compute("rmsnorm", x, gamma, "--eps", "1e6", *options).view(dtype)
    wide = x.astype(float)
    expected = wide / np.sqrt((wide**2).mean(1, keepdims=True) + 1e6) * gamma
    np.testing.assert_allclose(got.astype(float), expected, rtol=tolerance, atol=1e-4)
    signs = np.tile([1, -1], 515).astype(dtype)
    got = compute("layernorm", signs, gamma / 100, 2 - gamma / 100, "--eps", "0", *options).view(
        dtype
    )
    np.testing.assert_allclose(got[::2].astype(float), 2, rtol=2e-3)


@each_device
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_integer_rows_are_exact(compute, device, dtype):
    ones = np.ones(524288, dtype)
    assert np.array_equal(compute("scan", ones, "--device", device), ones.cumsum())
    limits = np.iinfo(dtype)
    for length in 77, 5003:
        x = RANDOM.integers(-limits.max // length, limits.max // length, (5, length), dtype)
        for op, expected in ("sum", x.sum(1)), ("max", x.max(1)):
            got = compute("reduce", x, "--op", op, "--device", device)
            assert got.dtype == dtype and np.array_equal(got, expected)
        assert np.array_equal(compute("scan", x, "--device", device), x.cumsum(1))
        x[0], x[1], x[2, 5::7], x[3, -1] = limits.min, limits.max, limits.max, limits.min
        for op in "min", "max", "argmax":
            assert np.array_equal(
                compute("reduce", x, "--op", op, "--device", device), getattr(x, op)(1)
            )


def test_a_sum_that_would_wrap_is_refused(compute):
    x = np.array([2**31 - 1, 1, -5], np.int32)
    assert compute("reduce", x, "--op", "sum") == 2**31 - 5
    assert "--dtype i64" in compute("scan", x, status=2)
    assert "i32 cannot hold" in compute("reduce", x[:2], "--op", "sum", status=2)
    assert compute("scan", x, "--dtype", "i64")[1] == 2**31


def test_a_gemm_of_no_columns_takes_their_scales(compute):
    a, b = np.ones((3, 8), np.float16), np.ones((8, 0), np.float16)
    assert compute("gemm", a, b, "--scale-b", np.ones(0, np.float32)).shape == (3, 0)


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


@each_device
def test_attention_takes_a_negative_scale(compute, device):
    q, k, v = RANDOM.uniform(0.1, 1, (3, 1, 1, 70, 64)).astype(np.float16)
    scores = np.where(np.tri(70), -2 * q.astype(float) @ k.swapaxes(2, 3), -np.inf)
    got = compute("attention", q, k, v, "--scale", "-2", "--causal", "--device", device)
    np.testing.assert_allclose(got, softmax(scores) @ v, rtol=3e-3)


def rms_normalized(x):
    return x / np.sqrt((x * x).mean(1, keepdims=True) + 1e-5)


ROW_OPERATIONS = {
    "softmax": softmax,
    "rmsnorm": rms_normalized,
    "layernorm": lambda x: rms_normalized(x - x.mean(1, keepdims=True)) + 1,
    "scan": lambda x: x.cumsum(1),
    "reduce --op sum": lambda x: x.sum(1),
    "reduce --op max": lambda x: x.max(1),
    "reduce --op min": lambda x: x.min(1),
    "reduce --op argmax": lambda x: x.argmax(1),
}


def rows_with_specials(length):
    """Each special at the start, in the middle and at the end of a row."""
    x = RANDOM.uniform(0.5, 1, (len(SPECIALS), 3, length))
    for rows, specials in zip(x, SPECIALS, strict=True):
        for row, place in zip(rows, (0, length // 2, length - 1), strict=True):
            row[[place, place - 3][: len(specials)]] = specials
    return x.reshape(-1, length)


@each_device
@pytest.mark.parametrize("job", ROW_OPERATIONS)
def test_special_values_do_the_same_in_a_row_of_any_length(compute, device, job):
    for name, (dtype, tolerance) in TYPES.items():
        for length in LENGTHS:
            x = rows_with_specials(length).astype(dtype)
            op, *options = job.split()
            weights = [np.ones(length, dtype)] * {"rmsnorm": 1, "layernorm": 2}.get(op, 0)
            got = compute(op, x, *weights, *options, "--from", name, "--device", device)
            got = got if "argmax" in job else got.view(dtype)
            expected = ROW_OPERATIONS[job](x.astype(float))
            np.testing.assert_allclose(
                got.astype(float), expected, rtol=tolerance, atol=1e-7, err_msg=f"{name}, {length}"
            )


@each_device
@pytest.mark.parametrize("name", TYPES)
def test_special_values_stay_in_their_row_and_column_of_any_gemm(compute, device, name):
    dtype, tolerance = TYPES[name]
    for m, n, k, parts in (
        (8, 8, 8, 1),
        (9, 7, 33, 1),
        (128, 128, 64, 1),
        (129, 136, 72, 1),
        (40, 40, 521, 4),
    ):
        a, b = RANDOM.uniform(0.5, 1, (m, k)), RANDOM.uniform(0.5, 1, (k, n))
        a[0, 0], a[2, -1], a[-1, -1], b[-1, 1], b[0, -1] = np.inf, np.nan, -np.inf, np.inf, np.nan
        a, b = a.astype(dtype), b.astype(dtype)
        got = compute("gemm", a, b, "--split-k", parts, "--from", name, "--device", device)
        expected = (a.astype(float)[:, :, None] * b.astype(float)).sum(1)
        np.testing.assert_allclose(got.view(dtype).astype(float), expected, rtol=tolerance)


@each_device
@pytest.mark.parametrize("channels", [3, 8, 32])
def test_special_values_stay_in_their_windows_of_any_convolution(compute, device, channels):
    x = np.ones((1, 6, 6, channels), np.float16)
    x[0, 0, 0, 0], x[0, 5, 5, -1] = np.inf, np.nan
    padded = np.pad(x[0].astype(float).sum(-1), 1)
    expected = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).sum((2, 3))
    got = compute(
        "conv2d", x, np.ones((1, 3, 3, channels), np.float16), "--padding", "1", "--device", device
    )
    np.testing.assert_allclose(got[0, :, :, 0], expected, rtol=2e-3)


@each_device
@pytest.mark.parametrize("keys", [5, 32, 33, 64, 65, 200])
def test_special_scores_do_the_same_for_any_number_of_keys(compute, device, keys):
    q = np.ones((1, 6, 2, 64), np.float16)
    k, v = RANDOM.uniform(0.5, 1, (2, 1, 6, keys, 64)).astype(np.float16)
    for head in range(6):
        k[0, head, -(head % 2), 0] = (np.inf, -np.inf, np.nan)[head // 2]
    scores = (q.astype(float)[:, :, :, None] * k[:, :, None]).sum(-1) / 8
    got = compute("attention", q, k, v, "--device", device)
    np.testing.assert_allclose(got, softmax(scores) @ v, rtol=3e-3)
