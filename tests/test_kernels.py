"""The GEMM, norms, element-wise operations, attention and convolution, against NumPy."""

import math

import ml_dtypes
import numpy as np
import pytest
from project import each_target

RANDOM = np.random.default_rng(6)


def normal(*shape, dtype=np.float16):
    """With no f16 subnormals, which gfx90a's matrix cores take for zero."""
    drawn = RANDOM.standard_normal(shape)
    return np.where(abs(drawn) < 2.0**-14, 0, drawn).astype(dtype)


def wide(x):
    return x.astype(np.float64)


def test_gemm_with_everything_fused(compute):
    a, b, c, bias = normal(2, 3, 70, 33), normal(41, 70), normal(2, 3, 33, 41), normal(41)
    x = 0.25 * wide(a).swapaxes(2, 3) @ wide(b).T - 2 * wide(c) + bias
    options = ["--transpose-a", "--transpose-b", "--alpha=0.25", "--beta=-2", "--activation=GELU"]
    got = compute("gemm", a, b, *options, "--addend", c, "--bias", bias, "--out-dtype=f32")
    np.testing.assert_allclose(got, x * (1 + np.vectorize(math.erf)(x / 2**0.5)) / 2, atol=1e-5)


@each_target
def test_int8_sums_are_exact_past_a_floats_reach(compute, arch):
    a, b = (RANDOM.integers(100, 128, shape, np.int8) for shape in [(5, 3001), (3001, 7)])
    a[0] = -128
    exact = a.astype(np.int32) @ b.astype(np.int32)
    assert (exact.astype(np.float32) != wide(exact)).any()
    np.testing.assert_array_equal(compute("gemm", a, b, f"--device=emu:{arch}"), exact, strict=True)


def finite_values(name):
    values = np.arange(256, dtype=np.uint8).view(
        getattr(ml_dtypes, f"float8_{name}{'fn' * (name == 'e4m3')}")
    )
    return values[np.isfinite(wide(values))]


@each_target
@pytest.mark.parametrize(
    "names", ["e5m2,e4m3", "e4m3,e5m2", "e5m2fnuz,e4m3fnuz", "e4m3fnuz,e5m2fnuz"]
)
def test_each_fp8_operand_is_read_in_its_own_type(compute, arch, names):
    a, b = (finite_values(name)[None, ::5] for name in names.split(","))
    options = ["--from", names, "--transpose-a", f"--device=emu:{arch}"]
    got = compute("gemm", a.view(np.uint8), b.view(np.uint8), *options)
    np.testing.assert_array_equal(got, wide(a).T @ wide(b))


@each_target
@pytest.mark.parametrize("name", ["e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz"])
def test_fp8_gemm_takes_every_finite_value(compute, arch, name):
    a = finite_values(name)[:, None]
    b, scales = np.array([[1, -2]]).astype(a.dtype), np.array([0.5, 4])
    options = ["--from", name, "--scale-a", np.array(3.0), "--scale-b", scales]
    got = compute("gemm", a.view(np.uint8), b.view(np.uint8), *options, f"--device=emu:{arch}")
    np.testing.assert_array_equal(got, 3 * wide(a) @ wide(b) * scales)


def test_more_products_than_a_grid_is_high(compute):
    a = RANDOM.integers(-9, 9, (65537, 1, 1)).astype(np.float16)
    np.testing.assert_array_equal(compute("gemm", a, a), a * a)


def test_a_long_sum_stays_accurate(compute):
    a = RANDOM.uniform(0, 1, (1, 400_000)).astype(np.float16)
    got = compute("gemm", a, a, "--transpose-b", "--out-dtype=f32")
    np.testing.assert_allclose(got, wide(a) @ wide(a).T, rtol=2e-6)


@pytest.mark.parametrize("columns", [768, 1_000_003])
def test_norms_lose_nothing_to_an_offset(compute, columns):
    x = normal(3, columns, dtype=np.float32) + np.float32([[0], [1e6], [-3e3]])
    x[0, 0] = 50
    gamma, beta = normal(2, columns, dtype=np.float32)
    z = (x - wide(x).mean(1, keepdims=True)) / np.sqrt(wide(x).var(1, keepdims=True) + 1e-5)
    np.testing.assert_allclose(compute("layernorm", x, gamma, beta), z * gamma + beta, atol=5e-5)
    z = x / np.sqrt((wide(x) ** 2).mean(1, keepdims=True) + 0.5)
    np.testing.assert_allclose(compute("rmsnorm", x, gamma, "--eps", "0.5"), z * gamma, rtol=1e-6)


@pytest.mark.parametrize("trial", range(20))
def test_broadcasting(compute, trial):
    random = np.random.default_rng(trial)
    shape = random.integers(1, 6, random.integers(0, 7))
    a, b = (
        normal(*np.where(random.random(len(shape)) < 0.4, 1, shape)[skip:])
        for skip in (0, trial % 3)
    )
    name = ["add", "multiply"][trial % 2]
    np.testing.assert_array_equal(compute(name, a, b), getattr(np, name)(a, b), strict=True)


@pytest.mark.parametrize(
    ("name", "ends"),
    [
        ("relu", [0, np.inf]),
        ("gelu", [0, np.inf]),
        ("gelu-tanh", [0, np.inf]),
        ("silu", [0, np.inf]),
        ("sigmoid", [0, 1]),
        ("tanh", [-1, 1]),
    ],
)
def test_activations_at_the_ends(compute, name, ends):
    got = compute("activate", np.float32([-np.inf, np.inf, np.nan]), "--activation", name)
    np.testing.assert_array_equal(got, [*ends, np.nan])


def attention(q, k, v, causal):
    k, v = (np.repeat(wide(x), q.shape[1] // x.shape[1], 1) for x in (k, v))
    scores = wide(q) @ k.swapaxes(2, 3) / q.shape[3] ** 0.5
    rows, keys = scores.shape[2:]
    seen = np.tri(rows, keys, keys - rows if causal else keys, bool)
    weights = np.exp(np.where(seen, scores - scores.max(3, keepdims=True), -np.inf))
    return weights @ v / np.maximum(weights.sum(3, keepdims=True), 1e-300)


@each_target
@pytest.mark.parametrize(
    ("rows", "keys", "dim", "causal"),
    [(150, 201, 64, True), (140, 33, 128, True), (3, 260, 128, False)],
)
def test_attention(compute, arch, rows, keys, dim, causal):
    q, k, v = normal(2, 4, rows, dim), normal(2, 2, keys, dim), normal(2, 2, keys, dim)
    got = compute("attention", q, k, v, f"--device=emu:{arch}", *["--causal"] * causal)
    np.testing.assert_allclose(got, attention(q, k, v, causal), atol=1e-3, rtol=1e-3)


def test_many_faint_keys_keep_their_weight(compute):
    q, k, v = (np.zeros((1, 1, length, 64), np.float16) for length in (1, 50_000, 50_000))
    q[..., 0], k[0, 0, 0, 0], v[0, 0, 1:] = 8, 18, 100
    np.testing.assert_allclose(compute("attention", q, k, v), attention(q, k, v, False), rtol=2e-3)


def test_each_sequence_has_its_own_length(compute):
    q, k, v = normal(3, 2, 1, 40, 64)
    lengths = np.array([40, 17])
    got = compute("attention", q, k, v, "--causal", "--q-lengths", lengths, "--kv-lengths", lengths)
    expected = attention(q, k, v, True)
    expected[1, :, 17:] = 0
    np.testing.assert_allclose(got, expected, atol=2e-3)


@each_target
@pytest.mark.parametrize("channels", [3, 16])
def test_convolution(compute, arch, channels):
    x, w = normal(2, 17, 14, channels), normal(10, 3, 2, channels)
    padded = np.pad(wide(x), [(0, 0), (2, 2), (1, 1), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (5, 4), (1, 2))
    expected = np.einsum("npqcrs,krsc->npqk", windows[:, ::2, :, :, ::2, ::3], wide(w))
    options = ["--stride=2,1", "--padding=2,1", "--dilation=2,3", "--out-dtype=f32"]
    np.testing.assert_allclose(
        compute("conv2d", x, w, *options, f"--device=emu:{arch}"), expected, atol=1e-4
    )


M, Q = normal(4, 4), normal(1, 3, 5, 64)
BYTES, FP4 = np.zeros((4, 16), np.uint8), ["--from=e2m1x2", "--transpose-b"]


def block_scales(a, b):
    return ["--block-scale-a", a, "--block-scale-b", b]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gemm", M, M.astype(np.float32)], "--dtype converts both"),
        (["gemm", normal(2, 4, 4), normal(3, 4, 4)], "batches do not match"),
        (["gemm", M, M, "--beta=1"], "--addend"),
        (["gemm", M, M, "--bias", normal(5)], "needs 4 values"),
        (["gemm", M, M, "--alpha=1,5"], "not a number"),
        (["gemm", M, M, "--instance=gemm_f16_256x128x32"], "needs a transposed B"),
        (["gemm", M, M, "--instance=fast"], "no instance 'fast'"),
        (["gemm", M, M, "--split-k=-1"], "from 0 to 1024"),
        (["gemm", M, M, "--dtype=i8", "--alpha=0.5"], "whole numbers"),
        (["gemm", M, M, "--out-dtype=i32"], "not i32"),
        (["gemm", M, M, "--dtype=e4m3,e5m2fnuz"], "only e4m3 and e5m2 mix"),
        (["gemm", M, M, "--dtype=e4m3,e5m2,e4m3"], "'e5m2,e4m3' is not one of"),
        (["add", M, M, "--dtype=f16,f32"], "'f16,f32' is not one of"),
        (["gemm", M, M, "--dtype=e4m3", "--block-scale-a", M[:, :1]], "come in pairs"),
        (["gemm", M, M, "--dtype=e4m3", *block_scales(M[:, :1], M[:, :1])], "-b needs (1, 1)"),
        (["gemm", M, M, *block_scales(M[:, :1], M[:1, :1])], "e2m1x2, not f16"),
        (["gemm", M, M, "--dtype=e2m1x2"], "fp4 comes already packed"),
        (["gemm", BYTES, BYTES.T, "--from=e2m1x2"], "needs --transpose-b"),
        (["gemm", BYTES, BYTES, *FP4], "fp4 needs block scales"),
        (["gemm", BYTES, BYTES, *FP4, *block_scales(M[:, :1], M[:, :1])], "the bits of e8m0"),
        (["gemm", *[BYTES[:, :4]] * 2, *FP4, *block_scales(*[BYTES[:, :1]] * 2)], "multiple of 32"),
        (["gemm", M, M, "--dtype=f64", "--activation=relu"], "f64 takes no bias"),
        (["gemm", M, M, "--dtype=f64", "--split-k=2"], "f64 does not split k"),
        (["layernorm", M, M[0], normal(3)], "BETA needs (4,)"),
        (["rmsnorm", M, M[0], "--eps=-1"], "negative"),
        (["add", M, normal(3)], "do not broadcast"),
        (["activate", M, "--activation=relu6"], "is not one of"),
        (["attention", Q, Q[:, :2], Q[:, :2]], "no multiple"),
        (["attention", Q[..., :36], Q, Q], "a multiple of 8, up to 256"),
        (["attention", Q, Q, Q, "--window", "0"], "--window takes one number, of at least 1"),
        (["attention", Q, Q, Q, "--bias", Q], "--bias needs (1, 3, 5, 5)"),
        (["attention", Q[0], Q, Q, "--q-starts", np.array([0, 2])], "rise from 0 to the 3 tokens"),
        (["attention", Q, Q, Q, "--page-table", np.array([[0.5]])], "page 0.5 is not a whole"),
        (["attention", Q, Q, Q[:, :, 1:]], "V needs (1, 3, 5, 64)"),
        (["attention", Q, Q, Q, "--kv-lengths", np.array([6])], "from 0 to 5"),
        (["conv2d", Q, Q, "--dilation=2"], "over the padded height"),
        (["conv2d", Q, Q, "--stride=0"], "stride 0"),
        (["conv2d", Q, Q[..., 1:]], "channels"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_refusals(compute, tmp_path, arguments, message):
    assert message in compute(*arguments, status=2) and not (tmp_path / "out.npy").exists()
