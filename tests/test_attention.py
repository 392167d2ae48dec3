"""Every option of attention, beside NumPy in double precision."""

import ml_dtypes
import numpy as np
import pytest
from project import ROOT, TARGETS, tool
from python_package import EMU, SIM, checked, lanekit

BF16, E4M3, FNUZ = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e4m3fnuz
SIMS = [f"sim:{arch}" for arch in TARGETS if arch.startswith("gfx")]
each_phase = pytest.mark.parametrize("queries", [2, 70], ids=["decoding", "prefill"])


@pytest.fixture(params=[EMU, *SIMS], scope="module")
def device(request):
    return checked(request.param)


@pytest.fixture(scope="module")
def sim():
    return checked(SIM)


def normal(*shape, dtype=np.float16, seed=0):
    return np.random.default_rng((*shape, seed)).normal(size=shape).astype(dtype)


def tensors(batch, heads, kv_heads, queries, keys, dim, v_dim=None, dtype=np.float16):
    return (
        normal(batch, heads, queries, dim, dtype=dtype),
        normal(batch, kv_heads, keys, dim, dtype=dtype, seed=1),
        normal(batch, kv_heads, keys, v_dim or dim, dtype=dtype, seed=2),
    )


def reference(q, k, v, *, bias=0, sinks=None, scale=None, softcap=None, **mask):
    """The output and the log-sum-exp, for tensors that end in heads x length x size."""
    q, k, v = (np.asarray(each, np.float64) for each in (q, k, v))
    k, v = (np.repeat(each, q.shape[-3] // each.shape[-3], -3) for each in (k, v))
    scores = q @ k.swapaxes(-1, -2) * (scale or q.shape[-1] ** -0.5)
    scores = softcap * np.tanh(scores / softcap) if softcap else scores
    scores = scores + np.asarray(bias, np.float64)
    queries, keys = scores.shape[-2:]
    if mask:
        diagonal = 0 if mask.get("causal_from_start") else keys - queries
        seen = np.tri(queries, keys, diagonal, bool)
        seen &= ~np.tri(queries, keys, diagonal - mask.get("window", queries + keys), bool)
        scores = np.where(seen, scores, -np.inf)
    lse = np.logaddexp.reduce(scores, axis=-1, initial=-np.inf)
    lse = lse if sinks is None else np.logaddexp(lse, np.asarray(sinks)[:, None])
    return np.exp(scores - np.where(np.isinf(lse), 0, lse)[..., None]) @ v, lse


def assert_close(got, wanted):
    tolerance = 2 * float(ml_dtypes.finfo(got.dtype).eps)
    assert got.shape == wanted.shape
    np.testing.assert_allclose(got.astype(np.float64), wanted, tolerance, tolerance)


def check(device, q, k, v, split_keys=0, **options):
    lse = np.full(q.shape[:-1], np.nan, np.float32)
    got = lanekit.attention(q, k, v, lse=lse, split_keys=split_keys, device=device, **options)
    wanted, wanted_lse = reference(q, k, v, **options)
    assert_close(got, wanted)
    np.testing.assert_allclose(lse, wanted_lse, 1e-5, 1e-5)


@each_phase
@pytest.mark.parametrize(
    ("heads", "dim", "v_dim", "options"),
    [
        pytest.param((2, 2), 32, 32, {}, id="MiniLM"),
        pytest.param((2, 2), 96, 96, {"window": 47}, id="Phi-3"),
        pytest.param((2, 1), 256, 256, {"window": 32, "softcap": 2.0}, id="Gemma 2"),
        pytest.param((2, 2), 192, 128, {"causal": True}, id="DeepSeek"),
        pytest.param((3, 1), 64, 64, {"window": 20, "sinks": [-2.0, 0.5, 6.0]}, id="gpt-oss"),
    ],
)
def test_the_shapes_of_models(device, queries, heads, dim, v_dim, options):
    check(device, *tensors(1, *heads, queries, 100, dim, v_dim, BF16), **options)


@pytest.mark.parametrize("seed", range(24))
def test_random_options(sim, seed):
    draw = np.random.default_rng(seed)
    batch, kv_heads, group = draw.integers(1, 4, 3)
    queries, keys = draw.integers(1, draw.choice([6, 150])), draw.integers(1, 200)
    dim, v_dim = 8 * draw.integers(1, draw.choice([9, 17, 33]), 2)
    sizes = np.array([batch, kv_heads * group, queries])
    offered = {
        "causal": True,
        "causal_from_start": True,
        "window": int(draw.integers(1, 100)),
        "scale": float(draw.choice([-0.1, 0.2])),
        "softcap": 3.0,
        "sinks": draw.normal(size=kv_heads * group).astype(np.float32),
        "bias": normal(*np.where(draw.random(3) < 0.5, sizes, 1), keys),
        "split_keys": int(draw.integers(1, 6)),
    }
    options = {name: value for name, value in offered.items() if draw.random() < 0.4}
    check(sim, *tensors(batch, kv_heads * group, kv_heads, queries, keys, dim, v_dim), **options)


@pytest.mark.parametrize("corner", ["causal", "causal_from_start"])
def test_long_and_short_runs_in_pairs(corner):
    """The emulator counts as 8 compute units, so that 4 heads of 3 runs of rows are paired."""
    check(checked(EMU), *tensors(1, 4, 4, 300, 280, 16), **{corner: True})


@pytest.mark.parametrize("name", SIMS)
def test_pairs_on_the_machine_code(name):
    """Even 304 compute units pair this many runs. The middle run of each head stays alone."""
    q, k, v = tensors(1, 120, 120, 260, 20, 8)
    got = lanekit.attention(q, k, v, causal_from_start=True, device=name)
    assert_close(got, reference(q, k, v, causal_from_start=True)[0])


@pytest.mark.parametrize("dtype", [np.float16, BF16])
@pytest.mark.parametrize("growth", [0.02, 1, 60])
def test_scores_that_keep_rising(device, dtype, growth):
    """They stay below the margin that calls for a rescale, pass it, or grow huge."""
    q, k, v = tensors(1, 1, 1, 20, 330, 16, dtype=dtype)
    q[..., 0], k[..., 0] = growth, np.arange(330)
    check(device, q, k, v, split_keys=1)


@each_phase
@pytest.mark.parametrize("split_keys", [1, 2])
def test_packed_sequences(device, queries, split_keys):
    q_starts, kv_starts = np.cumsum([1, queries, 0, 3, 1]), np.cumsum([0, 90, 5, 0, 33])
    q, k, v = normal(q_starts[-1] + 2, 4, 40), normal(128, 2, 40, seed=1), normal(128, 2, 24)
    lse = np.full(q.shape[:-1], 7, np.float32)
    places = {"q_starts": q_starts, "kv_starts": kv_starts, "split_keys": split_keys}
    got = lanekit.attention(q, k, v, causal=True, lse=lse, device=device, **places)
    wanted, wanted_lse = np.zeros(got.shape), np.full(lse.shape, 7.0)
    for s in range(4):
        rows, keys = slice(*q_starts[s : s + 2]), slice(*kv_starts[s : s + 2])
        own = (each.swapaxes(0, 1) for each in (q[rows], k[keys], v[keys]))
        wanted[rows], wanted_lse[rows] = (e.swapaxes(0, 1) for e in reference(*own, causal=True))
    assert_close(got, wanted)
    np.testing.assert_allclose(lse, wanted_lse, 1e-5, 1e-5)


def gathered(cache, table):
    """A page outside the cache is zeros."""
    padded = np.concatenate([cache.astype(np.float64), np.zeros_like(cache[:1], np.float64)])
    pages = padded[np.where((table >= 0) & (table < len(cache)), table, -1)]
    return pages.transpose(0, 2, 1, 3, 4).reshape(len(table), cache.shape[1], -1, cache.shape[3])


@each_phase
@pytest.mark.parametrize(("dtype", "page_size"), [(BF16, 16), (E4M3, 32), (FNUZ, 16), (BF16, 5)])
def test_a_paged_cache_with_wild_pages_and_lengths(device, queries, dtype, page_size):
    q = normal(3, 2, queries, 48, dtype=BF16)
    k, v = (normal(9, 1, page_size, 48, dtype=dtype, seed=seed) for seed in (1, 2))
    table = np.array([[7, 2, 0, 5, 8], [3, -1, 9, 2**31 - 1, -(2**31)], [1, 4, 6, 6, 6]], np.int32)
    lengths = np.array([4 * page_size + 3, 2**31 - 1, -5], np.int32)
    scales = {"k_scale": 0.5, "v_scale": 0.75}
    got = lanekit.attention(
        q, k, v, causal=True, page_table=table, kv_lengths=lengths, device=device, **scales
    )
    keys, values = 0.5 * gathered(k, table), 0.75 * gathered(v, table)
    for s, length in enumerate(np.clip(lengths, 0, 5 * page_size)):
        wanted, _ = reference(q[s], keys[s, :, :length], values[s, :, :length], causal=True)
        assert_close(got[s], wanted)


def test_the_command_takes_packed_queries_and_a_paged_cache(compute):
    q, k, v = normal(7, 2, 24), normal(4, 1, 16, 24, seed=1), normal(4, 1, 16, 8)
    table, lengths, starts = np.array([[2, 0], [3, -1]]), np.array([30, 9]), np.array([0, 5, 7])
    bias, sinks = normal(2, 1, 32), np.array([0.5, -1])
    got = compute(
        *("attention", q, k, v, "--q-starts", starts, "--page-table", table, "--window=20"),
        *("--kv-lengths", lengths, "--bias", bias, "--sinks", sinks, "--softcap=2"),
    )
    for s, length in enumerate(lengths):
        rows = slice(*starts[s : s + 2])
        keys, values = (gathered(each, table)[s, :, :length] for each in (k, v))
        options = {"bias": bias[..., :length], "sinks": sinks, "softcap": 2, "window": 20}
        wanted, _ = reference(q[rows].swapaxes(0, 1), keys, values, **options)
        assert_close(got[rows], wanted.swapaxes(0, 1))


@each_phase
def test_wild_starts_stay_inside_the_tensors(device, queries):
    """Only the first sequence is left once the starts are clamped."""
    q, k, v = normal(queries, 2, 16), normal(50, 2, 16), normal(50, 2, 16, seed=1)
    starts = lanekit.to_device(np.array([-7, 2**31 - 1, 2**30, -(2**31)], np.int32), device)
    out = np.zeros_like(q)
    lanekit.attention(q, k, v, q_starts=starts, kv_starts=starts, split_keys=2, out=out)
    assert_close(out.swapaxes(0, 1), reference(*(e.swapaxes(0, 1) for e in (q, k, v)))[0])


@pytest.mark.parametrize("dtype", [E4M3, FNUZ])
@pytest.mark.parametrize("wide", [np.float16, BF16])
def test_every_fp8_value_is_read_exactly(device, dtype, wide):
    v = np.arange(256, dtype=np.uint8).view(dtype).reshape(1, 1, 1, 256)
    got = lanekit.attention(np.zeros(v.shape, wide), np.zeros_like(v), v, device=device)
    np.testing.assert_array_equal(got.astype(np.float32), v.astype(np.float32))


def test_split_keys_repeat_bit_for_bit(monkeypatch):
    q, k, v = tensors(1, 8, 2, 1, 3000, 32)
    results = []
    for seed in "123":
        monkeypatch.setenv("LANEKIT_SEED", seed)
        results.append(lanekit.attention(q, k, v, split_keys=45, device=checked(SIM)))
    assert_close(results[0], reference(q, k, v)[0])
    assert len({each.tobytes() for each in results}) == 1


@pytest.mark.parametrize("name", [EMU, SIM])
def test_the_alibi_example(name):
    tool("clang-22")
    kernel = lanekit.compile(ROOT / "examples/alibi/alibi.c", device=checked(name)).alibi
    q, k, v = tensors(2, 4, 2, 70, 70, 40)
    slopes = np.float32([0.5, 0.25, 0.125, 0.0625])
    bias = -slopes[:, None, None] * np.subtract.outer(np.arange(70), np.arange(70))
    got = lanekit.attention(q, k, v, causal=True, instance=kernel, user=[slopes])
    assert_close(got, reference(q, k, v, bias=bias, causal=True)[0])
    with pytest.raises(lanekit.InvalidArgumentError, match="alibi takes f16 heads of up to 64"):
        lanekit.attention(*tensors(1, 1, 1, 2, 2, 72), instance=kernel, user=[slopes])


Q, K, V = tensors(2, 2, 1, 3, 16, 8)


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (tensors(1, 1, 1, 2, 2, 12), {}, "multiple of 8 up to 256, not 12"),
        (tensors(1, 1, 1, 2, 2, 8, 264), {}, "v_dim that is a multiple of 8 up to 256"),
        ((Q, K[:1], V[:1]), {}, "2 sequences of q, and 1 of k"),
        ((Q, K.astype(E4M3), V), {}, "v must be e4m3"),
        ((Q, K, V), {"window": 0}, "window cannot be zero"),
        ((Q, K, V), {"softcap": -1}, "softcap is -1"),
        ((Q, K, V), {"bias": np.zeros((2, 16))}, r"needs \(2, 2, 3, 16\)"),
        ((Q, K, V), {"page_table": [[0.5], [1]]}, "whole numbers"),
        ((Q, K, V), {"split_keys": 4097}, "from 0 to 4096"),
        ((Q[0], K, V), {"q_starts": [0, 2, 1]}, "must rise"),
        ((Q[0], K, V), {"q_starts": [0, 0, 2], "max_q_length": 1}, "below a length of 2"),
    ],
)
def test_refusals(sim, given, options, message):
    with pytest.raises(lanekit.Error, match=message):
        lanekit.attention(*given, device=sim, **options)
