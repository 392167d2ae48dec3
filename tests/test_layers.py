"""RoPE, gather, gated activation, routing and pooling, beside NumPy in double precision."""

import math

import ml_dtypes
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from python_package import EMU, SIM, checked, lanekit

BF16 = ml_dtypes.bfloat16
each_float = pytest.mark.parametrize("dtype", [np.float32, np.float16, BF16])
each_layout = pytest.mark.parametrize("interleaved", [False, True])


@pytest.fixture(params=[EMU, SIM], scope="module")
def device(request):
    return checked(request.param)


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


def wide(x):
    return np.asarray(x, np.float64)


def assert_rounded(got, wanted, dtype):
    assert (got.dtype, got.shape) == (dtype, wanted.shape)
    limits = ml_dtypes.finfo(dtype)
    floor = max(2e-6, float(limits.smallest_subnormal))
    np.testing.assert_allclose(wide(got), wanted, max(0.51 * float(limits.eps), 2e-6), floor)


def angles_of(positions, pairs):
    return np.outer(np.arange(positions), 100.0 ** (-np.arange(pairs) / pairs))


def tables_of(angles):
    return np.cos(angles), np.sin(angles)


def rotated(x, angles, interleaved=False):
    """Each pair is a complex number."""
    out, pairs = wide(x).copy(), angles.shape[1]
    real = slice(0, 2 * pairs, 2) if interleaved else slice(pairs)
    imaginary = slice(1, 2 * pairs, 2) if interleaved else slice(pairs, 2 * pairs)
    turned = (out[..., real] + 1j * out[..., imaginary]) * np.exp(1j * angles[:, None])
    out[..., real], out[..., imaginary] = turned.real, turned.imag
    return out


@each_float
@each_layout
@pytest.mark.parametrize(("dim", "pairs"), [(64, 32), (80, 10), (7, 3)])
def test_rope(device, dtype, interleaved, dim, pairs):
    x, angles, positions = normal(5, 3, dim, dtype=dtype), angles_of(9, pairs), [8, 0, 3, 3, 1]
    got = lanekit.rope(x, *tables_of(angles), positions, interleaved=interleaved, device=device)
    assert_rounded(got, rotated(x, angles[positions], interleaved), dtype)


def test_rope_in_place_numbers_its_tokens_in_order(device):
    x, angles = normal(6, 2, 32), angles_of(6, 16)
    held = lanekit.to_device(x, device)
    lanekit.rope(held, *tables_of(angles), out=held)
    assert_rounded(held.numpy(), rotated(x, angles), np.float32)


@each_layout
@pytest.mark.parametrize("cached", [BF16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e4m3fnuz])
@pytest.mark.parametrize("v_dim", [6, 24, 56])
def test_rope_writes_only_the_tokens_slots(device, interleaved, cached, v_dim):
    qkv, angles = normal(6, 5 * 24 + 2 * v_dim, dtype=BF16), angles_of(6, 10)
    slots = np.array([7, -1, 0, 12, 11, (1 << 32) + 1])
    k, v = np.full((3, 2, 4, 24), 2, cached), np.full((3, 2, 4, v_dim), 2, cached)
    options = {"k_cache": k, "v_cache": v, "slots": slots, "k_scale": 0.005, "v_scale": 3}
    q = lanekit.rope(qkv, *tables_of(angles), interleaved=interleaved, device=device, **options)
    q_and_k = rotated(qkv[:, :120].reshape(6, 5, 24), angles, interleaved)
    assert_rounded(q, q_and_k[:, :3], BF16)
    limit = float(ml_dtypes.finfo(cached).max)
    for got, rows in (k, q_and_k[:, 3:] / 0.005), (v, wide(qkv[:, 120:]).reshape(6, 2, -1) / 3):
        wanted = np.full(got.shape, 2.0)
        for token in 0, 2, 4:
            wanted[slots[token] // 4, :, slots[token] % 4] = rows[token].clip(-limit, limit)
        assert_rounded(got, wanted, cached)


def test_rope_in_c_takes_a_pitch_and_caches_that_share_their_pages(device):
    """A row of the cache is one token's K and then its V, with the heads innermost."""
    rows, angles = normal(5, 4 * 16 + 3), angles_of(5, 8)
    hosts = rows, *np.float32(tables_of(angles)), np.zeros((2, 3, 2, 2, 16), np.float32)
    qkv, cosines, sines, cache = (lanekit.to_device(each, device) for each in hosts)
    problem = {"type": lanekit._native.type_code("f32"), "tokens": 5, "kv_heads": 2, "dim": 16}
    problem |= {"qkv": qkv.address, "pitch": 67, "pages": 2, "page_size": 3, "table_rows": 5}
    problem |= {"cosines": cosines.address, "sines": sines.address}
    problem |= {"k_cache": cache.address, "k_strides": (192, 16, 64)}
    problem |= {"v_cache": cache.address + 4 * 32, "v_strides": (192, 16, 64)}
    stream = lanekit._devices.stream_of(device)
    stream.run(lanekit._native.rope(**problem))
    wanted = np.zeros((6, 4, 16))
    wanted[:5] = rows[:, :64].reshape(5, 4, 16)
    wanted[:5, :2] = rotated(wanted[:5, :2], angles)
    assert_rounded(cache.numpy().reshape(6, 4, 16), wanted, np.float32)
    for change, message in [
        ({"pitch": 63}, "63 apart"),
        ({"k_strides": (192, 0, 64)}, "rows of k_cache overlap"),
        ({"v_cache": cache.address + 4}, "k_cache overlaps v_cache"),
        ({"k_cache": qkv.address}, "k_cache overlaps qkv"),
        ({"tokens": 1 << 40}, "limit of 2\\^31"),
    ]:
        with pytest.raises(lanekit.Error, match=message):
            stream.run(lanekit._native.rope(**problem | change))


@each_float
@each_layout
def test_gated_activation(device, dtype, interleaved):
    x = 3 * normal(2, 3, 74, dtype=dtype)
    gate, up = (wide(x[..., 0::2]), wide(x[..., 1::2])) if interleaved else np.split(wide(x), 2, -1)
    gates = {
        "silu": gate / (1 + np.exp(-gate)),
        "gelu": gate * np.vectorize(math.erfc)(-gate / 2**0.5) / 2,
    }
    for name, opened in gates.items():
        got = lanekit.gated_activation(x, name, interleaved=interleaved, device=device)
        assert_rounded(got, opened * up, dtype)


@pytest.mark.parametrize("index_type", [np.int8, np.int32, np.int64, np.uint64])
@pytest.mark.parametrize("dtype", [np.int8, BF16, np.int64])
def test_gather_gives_zeros_outside_the_table(device, dtype, index_type):
    table = (1 + np.arange(7 * 3 * 5).reshape(7, 3, 5)).astype(dtype)
    limits = np.iinfo(index_type)
    indices = np.array([[6, 0, 6], [7, limits.max, limits.min or 9]], index_type)
    got = lanekit.gather(table, indices, device=device)
    assert got.dtype == dtype and got.shape == (2, 3, 3, 5)
    assert np.array_equal(got[0], table[[6, 0, 6]]) and not got[1].any()


@each_float
def test_gather_sum_skips_a_bad_index_whatever_its_weight(device, dtype):
    x, weights = normal(6, 21, dtype=dtype), normal(2, 5)
    indices = np.array([[5, 0, 2, 2, 1], [3, -1, 6, 1 << 32, 4]])
    weights[1, 1:4] = np.nan
    terms = np.nan_to_num(wide(x)[indices % 6] * weights[..., None])
    assert_rounded(lanekit.gather_sum(x, indices, weights, device=device), terms.sum(1), dtype)
    assert_rounded(lanekit.gather_sum(x, [1, 2], device=device), wide(x)[1:3].sum(0), dtype)


@each_float
@pytest.mark.parametrize(("columns", "k"), [(8, 2), (128, 4), (384, 8), (70, 64)])
def test_top_k_softmax(device, dtype, columns, k):
    logits = (np.round(4 * normal(2, 9, columns)) / 2).astype(dtype)  # They have many ties.
    order = np.argsort(-wide(logits), kind="stable")[..., :k]
    powers = np.exp(wide(logits))
    chosen = np.take_along_axis(powers, order, -1)
    for renormalize, among in (False, powers), (True, chosen):
        weights, choices = lanekit.top_k_softmax(logits, k, renormalize=renormalize, device=device)
        assert choices.dtype == np.int32 and np.array_equal(choices, order)
        assert_rounded(weights, chosen / among.sum(-1, keepdims=True), np.float32)


def test_top_k_softmax_chooses_real_columns_of_any_row(device):
    logits = np.float32([[-np.inf] * 3, [1, np.nan, 2], [-np.inf, 0, -np.inf]])
    weights, choices = lanekit.top_k_softmax(logits, 2, device=device)
    assert choices.tolist() == [[0, 1], [1, 2], [1, 0]]
    np.testing.assert_array_equal(weights, [[0, 0], [np.nan, np.nan], [1, 0]])


@pytest.mark.parametrize(("tokens", "k", "groups"), [(0, 2, 3), (1, 8, 20), (1400, 3, 5)])
def test_sort_choices_is_a_stable_sort(device, tokens, k, groups):
    choices = np.random.default_rng(1).integers(-1, groups + 1, (tokens, k))
    flat = choices.ravel()
    kept = np.flatnonzero((flat >= 0) & (flat < groups))
    order = kept[np.argsort(flat[kept], kind="stable")]
    wanted = np.full(flat.size, -1)
    wanted[order] = np.arange(order.size)
    ends, row_numbers, places = lanekit.sort_choices(choices, groups, device=device)
    assert np.array_equal(ends, np.bincount(flat[kept], minlength=groups).cumsum())
    assert row_numbers.tolist() == [*(order // k), *[-1] * (flat.size - order.size)]
    assert np.array_equal(places, wanted.reshape(tokens, k))


def test_a_mixture_of_experts_equals_a_loop_over_the_tokens(device):
    x, logits = normal(11, 32, dtype=BF16), normal(11, 6)
    up, down = (normal(6, 48, 32) / 6).astype(BF16), (normal(6, 32, 24) / 5).astype(BF16)
    shares, choices = lanekit.top_k_softmax(lanekit.to_device(logits, device), 2, renormalize=True)
    ends, row_numbers, places = lanekit.sort_choices(choices, 6)
    hidden = lanekit.gated_activation(lanekit.grouped_gemm(x, up, ends, row_numbers=row_numbers))
    got = lanekit.gather_sum(lanekit.grouped_gemm(hidden, down, ends), places, shares).numpy()
    wanted = np.zeros(x.shape)
    for token, row in enumerate(logits):
        for expert in (best := np.argsort(row)[-2:]):
            gate, value = np.split(wide(up[expert]) @ wide(x[token]), 2)
            share = np.exp(row[expert]) / np.exp(row[best]).sum()
            wanted[token] += share * wide(down[expert]) @ (gate / (1 + np.exp(-gate)) * value)
    np.testing.assert_allclose(wide(got), wanted, 0, 0.02 * np.abs(wanted).max())


def windows_of(x, window, stride, padding, fill, dilation=(1, 1), overhang=0):
    """Their pixels lie along the last two axes. What overhangs the padding is NaN."""
    padded = np.pad(wide(x), [(0, 0), *((p, p) for p in padding), (0, 0)], constant_values=fill)
    padded = np.pad(padded, [(0, 0), (0, overhang), (0, overhang), (0, 0)], constant_values=np.nan)
    spans = [(size - 1) * gap + 1 for size, gap in zip(window, dilation, strict=True)]
    every = sliding_window_view(padded, spans, (1, 2))
    return every[:, :: stride[0], :: stride[1], :, :: dilation[0], :: dilation[1]]


@each_float
def test_max_pool2d(device, dtype):
    x = (normal(2, 11, 9, 13) - 5).astype(dtype)
    x[1, 3, 3, 7] = np.nan
    options = {"stride": (2, 1), "padding": (1, 0), "dilation": (2, 3)}
    wanted = windows_of(x, (3, 2), fill=-np.inf, **options).max((-2, -1))
    got = lanekit.max_pool2d(x, (3, 2), device=device, **options)
    assert got.dtype == dtype and np.isnan(wanted).any()
    np.testing.assert_array_equal(wide(got), wanted)


@each_float
@pytest.mark.parametrize("exclude_padding", [False, True])
@pytest.mark.parametrize("ceil_mode", [False, True])
def test_avg_pool2d(device, dtype, exclude_padding, ceil_mode):
    x, fill = normal(2, 8, 7, 10, dtype=dtype), np.nan if exclude_padding else 0
    windows = windows_of(x, (3, 3), (2, 2), (1, 1), fill, overhang=int(ceil_mode))
    options = {"ceil_mode": ceil_mode, "exclude_padding": exclude_padding, "device": device}
    got = lanekit.avg_pool2d(x, 3, stride=2, padding=1, **options)
    assert_rounded(got, np.nanmean(windows, (-2, -1)), dtype)


def test_no_window_starts_in_the_last_padding(device):
    got = lanekit.max_pool2d(normal(1, 5, 1, 1), 2, padding=1, ceil_mode=True, device=device)
    assert got.shape == (1, 3, 1, 1)


X, TABLE, CACHE, IMAGE = normal(3, 4, 8), normal(3, 4), normal(1, 1, 4, 8), normal(1, 4, 4, 2)
CACHES = {"k_cache": CACHE, "v_cache": CACHE.copy()}


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("rope", (X, TABLE[:2], TABLE[:2]), {}, "3 tokens need as many rows of the tables"),
        ("rope", (X, normal(3, 5), normal(3, 5)), {}, "10 values are to be rotated"),
        ("rope", (X, TABLE, TABLE[:2]), {}, "sines must be f32 of shape"),
        ("rope", (X, TABLE, TABLE, [0.5, 1, 2]), {}, "positions must be integers"),
        ("rope", (X, TABLE, TABLE), {"k_cache": CACHE}, "come together"),
        ("rope", (X, TABLE, TABLE), {"slots": [0, 1, 2]}, "slots need k_cache"),
        ("rope", (X[:, :1], TABLE, TABLE), CACHES, "16 values for the caches"),
        ("rope", (X, TABLE, TABLE), CACHES | {"k_scale": -1}, "the scale of k_cache is -1"),
        ("rope", (normal(5, 2, 8), TABLE, TABLE, [0] * 5), CACHES, "cache, which has 4"),
        ("rope", (X, TABLE, TABLE), dict.fromkeys(CACHES, wide(CACHE)), "cache takes f32"),
        ("gated_activation", (normal(2, 3),), {}, "do not halve"),
        ("gated_activation", (wide(X),), {}, "not f64"),
        ("gather", (X, np.array([True])), {}, "indices must be integers"),
        ("gather_sum", (X, [[0, 1]], [1.0]), {}, "weights must be f32 of shape"),
        ("top_k_softmax", (X, 9), {}, "the row's 8 logits"),
        ("top_k_softmax", (normal(70), 65), {}, "at most 64"),
        ("sort_choices", ([[0]], 0), {}, "groups is 0"),
        ("max_pool2d", (IMAGE, 5), {}, "the window spans 5"),
        ("max_pool2d", (IMAGE, 2), {"stride": 0}, "stride cannot be 0"),
        ("avg_pool2d", (IMAGE, 3), {"padding": 2}, "half the window"),
    ],
)
def test_bad_arguments_are_named(name, arguments, options, message):
    with pytest.raises(lanekit.Error, match=message):
        getattr(lanekit, name)(*arguments, **options, device=EMU)


def test_the_command_takes_files_as_numpy_saves_them(compute):
    angles, slots = angles_of(3, 4), np.array([5, 0, 2])
    rope = "rope", X, "--cosines", np.cos(angles), "--sines", np.sin(angles), "--kv-heads", 1
    assert_rounded(compute(*rope), rotated(X, angles)[:, :2], np.float32)
    wanted = np.zeros((1, 1, 16, 8))
    wanted[0, 0, slots] = rotated(X, angles)[:, 2]
    assert_rounded(compute(*rope, "--slots", slots, "--result", "k"), wanted, np.float32)
    indices = np.array([[2, 0], [1, 1]], np.uint8)
    assert np.array_equal(compute("gather", X, "--indices", indices), X[indices])
    sums = compute("gather-sum", X, "--indices", indices, "--weights", np.full((2, 2), 0.5))
    assert_rounded(sums, wide(X)[indices].mean(1), np.float32)
    gated = compute("gated-activation", X, "--activation", "relu")
    assert np.array_equal(gated, X[..., :4].clip(0) * X[..., 4:])
    choices = compute("top-k-softmax", X, "--k", 1, "--result", "choices")
    assert np.array_equal(choices, X.argmax(-1, keepdims=True))
    assert compute("sort-choices", indices, "--groups", 3, "--result", "ends").tolist() == [1, 3, 4]
    pooled = compute("pool2d", IMAGE, "--op", "max", "--window", 2)
    assert np.array_equal(pooled, IMAGE.reshape(1, 2, 2, 2, 2, 2).max((2, 4)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("rope", X), "needs --cosines"),
        (("rope", X, "--cosines", TABLE, "--sines", TABLE, "--kv-heads", 3), "too few"),
        (("gather", X, "--indices", TABLE), "indices must be integers"),
        (("gather-sum", X, "--indices", np.array([1 << 40])), "which i32 cannot hold"),
        (("top-k-softmax", X, "--k", 2, "--result", "all"), "not one of weights, choices"),
        (("sort-choices", np.arange(3)), "needs --groups"),
        (("pool2d", IMAGE, "--op", "average", "--window", 2, "--dilation", 2), "no dilation"),
    ],
)
def test_the_command_names_what_is_wrong(compute, arguments, message):
    assert message in compute(*arguments, status=2)
