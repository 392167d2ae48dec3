"""The row operations from Python, against NumPy, and how their machine code uses the device."""

import functools
import re

import ml_dtypes
import numpy as np
import pytest
from project import KERNEL_BUILD, build_of, run, tool
from project import lanekit as command
from python_package import EMU, SIM, checked, lanekit
from simulating import each_amd_target

RANDOM = np.random.default_rng(19)
BF16 = ml_dtypes.bfloat16
each_device = pytest.mark.parametrize("name", [EMU, SIM])


def normal(*shape, dtype=np.float32):
    return RANDOM.standard_normal(shape).astype(dtype)


def rms_normalized(x, eps=1e-5):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + eps)


REFERENCES = {
    "softmax": lambda x: np.exp(x) / np.exp(x).sum(-1, keepdims=True),
    "rmsnorm": rms_normalized,
    "layernorm": lambda x: rms_normalized(x - x.mean(-1, keepdims=True)),
    "add_rmsnorm": rms_normalized,
    "scan": lambda x: x.cumsum(-1),
    "reduce": lambda x: x.sum(-1),
}
each_operation = pytest.mark.parametrize("operation", REFERENCES)


def assert_right(operation, got, x):
    expected = REFERENCES[operation](x.astype(float))
    scale = np.abs(x).sum(-1).max() / 100 if operation in ("scan", "reduce") else expected.max()
    np.testing.assert_allclose(got, expected, rtol=1e-5, atol=1e-5 * abs(scale))


@each_device
@each_operation
def test_rows_on_both_sides_of_each_team_size(name, operation):
    device = checked(name)
    for threads in 1, 2, 4, 8, 16, 32, 64, 128, 256:
        for columns in 32 * threads, 32 * threads + 1, 32 * threads + 4:
            # The last block is not full.
            x = normal(256 // threads + 1, columns)
            assert_right(operation, getattr(lanekit, operation)(x, device=device), x)


@each_device
@each_operation
@pytest.mark.parametrize("columns", [40_000, 250_001])
def test_long_rows_repeat_bit_for_bit_in_any_order_of_waves(name, operation, columns):
    x = normal(1, columns) + np.linspace(0, 3, columns, dtype=np.float32)
    first, second = (
        getattr(lanekit, operation)(x, device=lanekit.Device(name, seed=seed)) for seed in (1, 2)
    )
    assert_right(operation, first, x)
    assert first.tobytes() == second.tobytes()


@each_device
def test_argmax_takes_the_first_of_equals_across_parts(name):
    x = normal(3, 50_001)
    x[0, [8191, 8192, 50_000]] = 9
    x[1, [49_999, 30_000]], x[1, 5] = np.nan, np.inf
    x[2] = -np.inf
    assert lanekit.reduce(x, "argmax", device=name).tolist() == [8191, 30_000, 0]
    for op in "max", "min":
        np.testing.assert_array_equal(lanekit.reduce(x, op, device=name), getattr(x, op)(1))


@each_device
@pytest.mark.parametrize("columns", [64, 1001, 30_000])
def test_bf16_layernorm_of_a_nearly_constant_row(name, columns):
    x = np.full((2, columns), 1e30, BF16)
    x[0, 7] = np.nextafter(x[0, 7], BF16(0))
    got = lanekit.layernorm(x, device=name).astype(float)
    wide = x[:1].astype(float)
    np.testing.assert_allclose(got[:1], REFERENCES["layernorm"](wide), rtol=0.01)
    assert not got[1].any()


def launches_of(operation, shape):
    device = lanekit.Device(SIM)
    x = lanekit.Array(shape, "f32", device)
    with device.model(run=False, compute_units=304) as model:
        getattr(lanekit, operation)(x)
    (estimate,) = model.estimates
    return estimate.launches, estimate.blocks


@each_operation
def test_short_rows_share_waves_and_long_rows_spread(operation):
    launches, blocks = launches_of(operation, (4096, 128))
    assert launches == 1 and blocks * 256 // 32 <= 4096 // 4
    launches, blocks = launches_of(operation, (2, 1 << 21))
    assert launches == 2 and blocks >= 304


@functools.cache
def instructions_of(arch, kernel):
    code = KERNEL_BUILD / "kernels" / build_of(arch) / f"{kernel}.hsaco"
    listing = run(tool("llvm-objdump-22"), "--disassemble", code).stdout
    return [(int(at, 16), text) for text, at in re.findall(r"^\t(.*?) *// (\w+):", listing, re.M)]


@each_amd_target
@pytest.mark.parametrize("shape", ["9,128", "1,8192", "1,16384", "1,1001"])
@pytest.mark.parametrize("dtype", ["f32", "bf16"])
@pytest.mark.parametrize(
    "job", ["softmax", "rmsnorm", "add-rmsnorm", "scan", "reduce --op=sum", "reduce --op=max"]
)
def test_four_loads_are_in_flight_before_the_first_wait(tmp_path, arch, shape, dtype, job):
    """Counts the loads among the instructions that ran, up to the first wait that stalls."""
    log = tmp_path / "reached"
    words = *job.split(), f"--shape={shape}", f"--dtype={dtype}", f"--device=sim:{arch}"
    command("bench", *words, "--check", env={"LKI_SIM_COVERAGE": str(log)})
    lines = [line.split() for line in log.read_text().splitlines()]
    (kernel,) = {line[1] for line in lines}
    reached = {int(word, 16) for line in lines for word in line[2:]}
    ran, in_flight = [text for at, text in instructions_of(arch, kernel) if at in reached], 0
    # The wait may stand at the top of a loop, above its loads, so the list is read twice.
    for text in ran * 2:
        in_flight += text.startswith("buffer_load")
        allowed = re.search(r"(?:vmcnt\(|s_wait_loadcnt )(\w+)", text)
        if allowed and int(allowed[1], 0) < in_flight:
            break
    else:
        pytest.fail("no load is waited for")
    assert in_flight >= 4


@each_device
@pytest.mark.parametrize("columns", [576, 1001, 30_000])
def test_add_rmsnorm_updates_the_residual_in_place(name, columns):
    x, residual = normal(2, 3, columns, dtype=BF16)
    gamma, device = normal(columns, dtype=BF16), checked(name)
    running, hidden = lanekit.to_device(residual, device), lanekit.to_device(x, device)
    lanekit.add_rmsnorm(hidden, running, gamma, eps=0.5, sum_out=running, out=hidden)
    total = (x.astype(np.float32) + residual.astype(np.float32)).astype(BF16)
    assert running.numpy().tobytes() == total.tobytes()
    expected = rms_normalized(total.astype(float), 0.5) * gamma.astype(float)
    np.testing.assert_allclose(hidden.numpy().astype(float), expected, rtol=2**-8 + 1e-6)


@each_device
@pytest.mark.parametrize(
    ("out_dtype", "largest", "rtol", "atol"),
    [("i8", 127, 0, 0.501), ("e4m3", 448, 0.0626, 2**-9), ("e4m3fnuz", 240, 0.0626, 2**-10)],
)
def test_add_rmsnorm_quantises_each_row(name, out_dtype, largest, rtol, atol):
    x, gamma, scales = normal(4, 200, dtype=np.float16), normal(200), np.empty(4, np.float32)
    x[2], x[3, 9] = 0, np.inf
    got = lanekit.add_rmsnorm(x, None, gamma, out_dtype=out_dtype, row_scales=scales, device=name)
    y = rms_normalized(x[:2].astype(float)) * gamma
    np.testing.assert_allclose(scales, [*np.abs(y).max(1) / largest, 1, np.nan], rtol=1e-5)
    np.testing.assert_allclose(got[:2].astype(float), y / scales[:2, None], rtol=rtol, atol=atol)
    assert not got[2].astype(float).any()


@each_device
def test_add_rmsnorm_rounds_to_even_and_saturates(name):
    gamma = np.float32([0.25, 0.75, 1.25, -0.25, -0.75, 63.75, 1e30, -1e30, np.nan])
    x = np.ones_like(gamma[:8])
    got = lanekit.add_rmsnorm(x, None, gamma[:8], eps=0, out_dtype="i8", scale=0.5, device=name)
    assert got.tolist() == [0, 2, 2, 0, -2, 127, 127, -128]
    got = lanekit.add_rmsnorm(x, None, gamma[1:], eps=0, out_dtype="i8", scale=0.5, device=name)
    assert got[-1] == 0


X = normal(2, 8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"residual": X[0]}, "residual must be"),
        ({"out_dtype": "i8"}, "needs scale or row_scales"),
        ({"out_dtype": "i8", "scale": 0}, "scale is 0"),
        ({"out_dtype": "i8", "row_scales": np.empty(3, np.float32)}, "row_scales must be"),
        ({"scale": 1}, "a scale needs an out_type"),
        ({"eps": -1}, "eps is -1"),
    ],
)
def test_add_rmsnorm_names_what_is_wrong(options, message):
    with pytest.raises(lanekit.InvalidArgumentError, match=message):
        lanekit.add_rmsnorm(X, **options, device=EMU)


def test_the_command_gives_each_result_of_add_rmsnorm(compute):
    residual, gamma = normal(2, 8), normal(8)
    job = "add-rmsnorm", X, residual, gamma
    y = rms_normalized((X + residual).astype(float)) * gamma
    np.testing.assert_allclose(compute(*job), y, rtol=1e-5)
    np.testing.assert_array_equal(compute(*job, "--result=sum"), X + residual)
    scales = compute(*job, "--to=i8", "--result=scales")
    np.testing.assert_allclose(compute(*job, "--to=i8"), y / scales[:, None], atol=0.501)
    assert "positive" in compute(*job, "--to=i8", "--scale", np.zeros(1, np.float32), status=2)
