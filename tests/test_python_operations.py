"""The Python package's operations, beside NumPy in double precision."""

import math
import threading

import ml_dtypes
import numpy as np
import pytest
from project import BUILD, ROOT, cached
from python_package import ARCH, EMU, SIM, Foreign, checked, lanekit, python

BF16, RANDOM = ml_dtypes.bfloat16, np.random.default_rng(17)
DEVICE = checked(EMU)


def normal(*shape, dtype=np.float32):
    return RANDOM.normal(size=shape).astype(dtype)


def wide(x):
    return np.asarray(x, np.float64)


def assert_near(got, wanted, dtype=np.float32):
    assert (got.dtype, got.shape) == (dtype, np.shape(wanted))
    tolerance = max(2 * float(ml_dtypes.finfo(dtype).eps), 2e-5)
    np.testing.assert_allclose(
        wide(got), wanted, tolerance, tolerance * np.abs(wanted).max(initial=0)
    )


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def normalized(x, eps=1e-5):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + eps)


GAMMA = normal(40)
ROW_OPERATIONS = {
    "copy": ((), lambda x: x),
    "softmax": ((), softmax),
    "scan": ((), lambda x: x.cumsum(-1)),
    "reduce": (("min",), lambda x: x.min(-1)),
    "transpose": ((), lambda x: x.mT),
    "permute": (((-1, 0, 1),), lambda x: x.transpose(2, 0, 1)),
    "rmsnorm": ((GAMMA,), lambda x: normalized(x) * GAMMA),
    "layernorm": ((None, GAMMA), lambda x: normalized(x - x.mean(-1, keepdims=True)) + GAMMA),
}


@pytest.mark.parametrize("dtype", [np.float32, np.float16, BF16])
@pytest.mark.parametrize("name", ROW_OPERATIONS)
def test_rows_of_any_strides(name, dtype):
    arguments, reference = ROW_OPERATIONS[name]
    for x in normal(2, 3, 40, dtype=dtype), normal(80, 3, 2, dtype=dtype).T[::-1, :, ::2]:
        assert_near(getattr(lanekit, name)(x, *arguments, device=DEVICE), reference(wide(x)), dtype)


def test_activations_and_broadcasts():
    x, y = normal(3, 1, 5), normal(4, 1)
    functions = {
        "none": lambda x: x,
        "relu": lambda x: np.maximum(x, 0),
        "gelu": lambda x: x / 2 * (1 + np.vectorize(math.erf)(x / 2**0.5)),
        "gelu_tanh": lambda x: x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))),
        "silu": lambda x: x / (1 + np.exp(-x)),
        "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
        "tanh": np.tanh,
    }
    for name, function in functions.items():
        assert_near(lanekit.activate(x, name, device=DEVICE), function(wide(x)))
        assert_near(lanekit.add(x, y, activation=name, device=DEVICE), function(wide(x) + y))
    assert_near(lanekit.multiply(x, np.float32(3), device=DEVICE), 3 * wide(x))


def test_types():
    x = np.array([1.3, -1e6, 0], ">f4")
    assert lanekit.convert(x, "e4m3", saturate=True, device=DEVICE).tolist() == [1.25, -448, 0]
    assert (lanekit.convert(x, BF16, device=DEVICE) == x.astype("=f4").astype(BF16)).all()
    assert lanekit.reduce(x, "argmax", device=DEVICE) == 0
    assert lanekit.reduce(np.array([[1 << 40, 1]]), device=DEVICE).tolist() == [(1 << 40) + 1]
    assert (
        lanekit.transpose(np.eye(2, 3, 1, bool), device=DEVICE).tolist()
        == np.eye(3, 2, -1, bool).tolist()
    )
    assert lanekit.softmax(normal(0, 4), device=DEVICE).shape == (0, 4)


@pytest.mark.parametrize("device", [DEVICE, SIM])
def test_gemm_follows_strides_and_batches(device):
    a, b = normal(2, 3, 17, 24, dtype=BF16), normal(2, 3, 24, 9, dtype=BF16)
    turned = np.ascontiguousarray(b.mT)
    for x, y in (
        (a, b),
        (a[1, 2], turned.mT),
        (a[::-1, :, ::2], b[0, 0]),
        (b.mT, a.mT),
        (a[0, 0, :1], b[0, 0, :, :1]),
    ):
        assert_near(lanekit.gemm(x, y, device=device), wide(x) @ wide(y), BF16)
    assert_near(lanekit.gemm(a, turned, transpose_b=True, device=device), wide(a) @ wide(b), BF16)
    assert_near(lanekit.gemm(a[..., :0], b[:, :, :0], device=device), np.zeros((2, 3, 17, 9)), BF16)


def test_gemm_with_its_whole_epilogue_in_parts():
    a, b = (RANDOM.integers(-9, 9, shape, np.int8) for shape in ((5, 600), (600, 7)))
    product, bias, scales, addend = a.astype(int) @ b, wide(normal(7)), normal(5), normal(5, 7)
    assert (lanekit.gemm(a, b, device=DEVICE) == product).all()
    fused = {"alpha": 2, "beta": 3, "addend": addend, "bias": bias, "activation": "relu"}
    got = lanekit.gemm(a, b, scale_a=scales, scale_b=0.5, split_k=3, device=DEVICE, **fused)
    assert_near(got, np.maximum(product * scales[:, None] + 3 * addend + bias, 0))


def test_gemm_of_doubles_keeps_alpha_and_beta_in_double():
    a, b, c = (normal(*shape, dtype=np.float64) for shape in ((2, 9, 40), (7, 40), (2, 9, 7)))
    got = lanekit.gemm(a, b.T, alpha=1e-60, beta=1e-61, addend=c, device=DEVICE)
    np.testing.assert_allclose(got, 1e-60 * (a @ b.T) + 1e-61 * c, 0, 1e-73, strict=True)


def test_gemm_of_two_fp8_types():
    a = normal(5, 40, dtype=ml_dtypes.float8_e5m2)
    b = normal(40, 7, dtype=ml_dtypes.float8_e4m3fn)
    assert_near(lanekit.gemm(a, b, device=DEVICE), wide(a) @ wide(b))


def test_attention():
    q, (k, v) = (
        normal(2, 5, 4, 64, dtype=np.float16).swapaxes(1, 2),
        normal(2, 2, 2, 9, 64, dtype=np.float16),
    )
    scores = wide(q) @ wide(k).repeat(2, 1).mT / 8
    causal = np.where(np.tri(5, 9, 4), scores, -np.inf)
    lse = np.zeros((2, 4, 5), np.float32)
    got = lanekit.attention(q, k, v, causal=True, lse=lse, device=DEVICE)
    assert_near(got, softmax(causal) @ wide(v).repeat(2, 1), np.float16)
    np.testing.assert_allclose(lse, np.log(np.exp(causal).sum(-1)), atol=2e-3)
    scores[1, ..., 3:] = -np.inf
    wanted = softmax(2 * scores) @ wide(v).repeat(2, 1)
    wanted[0, :, 2:] = 0
    got = lanekit.attention(q, k, v, scale=0.25, q_lengths=[2, 5], kv_lengths=[9, 3], device=DEVICE)
    assert_near(got, wanted, np.float16)


def test_conv2d():
    x, weights, bias = normal(2, 7, 6, 3), normal(4, 3, 2, 3), normal(4)
    padded = np.pad(wide(x), ((0, 0), (1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 2), (1, 2))[:, ::2]
    got = lanekit.conv2d(x, weights, bias, stride=(2, 1), padding=1, device=DEVICE)
    assert_near(got, np.einsum("nhwcrs,frsc->nhwf", windows, weights) + bias)


def test_a_depthwise_conv2d():
    x, weights = normal(2, 7, 6, 8), normal(8, 3, 2, 1)
    windows = np.lib.stride_tricks.sliding_window_view(wide(x), (3, 2), (1, 2))
    got = lanekit.conv2d(x, weights, groups=8, device=DEVICE)
    assert_near(got, np.einsum("nhwcrs,crs->nhwc", windows, weights[..., 0]))
    with pytest.raises(lanekit.InvalidArgumentError, match="3 groups do not divide"):
        lanekit.conv2d(x, weights, groups=3, device=DEVICE)


def test_grouped_gemm():
    a, b = normal(4, 24, dtype=np.float16), normal(3, 5, 24, dtype=np.float16)
    bias, scale_a, scale_b = normal(3, 5), normal(4), normal(3)
    rows, group = [3, 0, 0, 2, 1, 1], [0, 0, 2, 2, 2]
    wanted = np.einsum("ik,ink->in", (wide(a) * scale_a[:, None])[rows[:5]], wide(b)[group])
    wanted = np.vstack([wanted * scale_b[group, None] + bias[group], np.zeros(5)])
    fused = {"bias": bias, "scale_a": scale_a, "scale_b": scale_b, "out_dtype": "f32"}
    ends = lanekit.to_device(np.array([2, 2, 5], np.int32), DEVICE)
    assert_near(lanekit.grouped_gemm(a, b, ends, row_numbers=rows, **fused).numpy(), wanted)
    got = lanekit.grouped_gemm(a, b, [0, 4, 4], device=DEVICE)
    assert_near(got, wide(a) @ wide(b[1]).T, np.float16)
    for message, bad in ("not decrease", [3, 1, 4]), ("from 0 to 4", [1, 2, 5]):
        with pytest.raises(lanekit.InvalidArgumentError, match=message):
            lanekit.grouped_gemm(a, b, bad, device=DEVICE)


def test_arrays_stay_on_their_device():
    x = normal(6, 8)
    there = lanekit.to_device(x, DEVICE)
    product = lanekit.gemm(there.reshape(-1, 4), x[:4])
    assert isinstance(product, lanekit.Array) and product.device is DEVICE
    assert lanekit.softmax(product, out=product) is product
    assert_near(product.numpy(), softmax(wide(x).reshape(12, 4) @ x[:4]))
    assert (np.from_dlpack(lanekit.to_device(there)) == x).all() and (np.asarray(there) == x).all()
    out = np.zeros((8, 12), np.float32)
    lanekit.copy(there, out=out[:, ::2].T)
    assert (x == out[:, ::2].T).all() and not out[:, 1::2].any()


def test_any_host_tensor_that_speaks_dlpack():
    x = normal(4, 10)[:, ::3]
    assert_near(lanekit.softmax(Foreign(x), device=DEVICE), softmax(wide(x)))
    halves = lanekit.to_device(x.astype(BF16), DEVICE)
    assert (lanekit.copy(Foreign(halves), device=DEVICE) == x.astype(BF16)).all()


ON_GPU = """
import ctypes, numpy as np, lanekit
from python_package import Foreign
hip, stream = ctypes.CDLL("libamdhip64.so.6"), ctypes.c_void_p()
assert hip.hipStreamCreateWithFlags(ctypes.byref(stream), 1) == 0
x = np.arange(12, dtype=np.float32).reshape(3, 4)
with lanekit.on_stream(stream.value):
    tensor = Foreign(lanekit.to_device(x, "hip:0"))
    assert tensor.__dlpack_device__() == (10, 0)
    lanekit.scan(tensor, out=tensor)
    product = lanekit.gemm(tensor, x.T)
    assert product.device.name == "hip:0" and (product.numpy() == x.cumsum(1) @ x.T).all()
    assert set(tensor.streams) == {stream.value}
    assert hip.hipStreamBeginCapture(stream, 0) == 0
    lanekit.scan(tensor.inner, out=tensor.inner)
    graph, count = ctypes.c_void_p(), ctypes.c_size_t()
    assert hip.hipStreamEndCapture(stream, ctypes.byref(graph)) == 0
    assert hip.hipGraphGetNodes(graph, None, ctypes.byref(count)) == 0 and count.value == 1
    assert (tensor.inner.numpy() == x.cumsum(1)).all()
lanekit.softmax(tensor, device="emu:gfx942")
"""


def test_a_gpu_s_tensor_is_used_in_place_on_the_caller_s_stream():
    if "NOTFOUND" in cached("LANEKIT_HIP_INCLUDE"):
        pytest.skip("no HIP back end")
    start = BUILD / "lanekit", "exec", "--check", f"--device={SIM}", "--"
    env = {"PYTHONPATH": f"{BUILD}/python:{ROOT}/tests", "LANEKIT_BUILD_DIR": str(BUILD)}
    said = python(ON_GPU, *start, env=env, status=1).stderr
    assert (
        said.endswith("a tensor is on hip:0, and the call is on emu:gfx942\n")
        and "ERROR" not in said
    )


X = normal(2, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lanekit.gemm(X, X), "K does not match"),
        (lambda: lanekit.gemm(X, X.T.astype(BF16)), "b must be f32"),
        (lambda: lanekit.gemm(X[0], X), "at least 2 axes"),
        (lambda: lanekit.gemm(X, X.T, bias=X), "bias must be"),
        (lambda: lanekit.gemm(X, X.T, instance="quick"), "no instance 'quick'"),
        (lambda: lanekit.gemm(normal(2, 1, 1), normal(3, 1, 1)), "batches do not match"),
        (lambda: lanekit.add(X, X.T), "do not broadcast"),
        (lambda: lanekit.activate(X, "swish"), "not one of none, relu"),
        (lambda: lanekit.permute(X, (0, 0)), "no order"),
        (lambda: lanekit.rmsnorm(X, X[:, 0]), "gamma must be"),
        (lambda: lanekit.copy(X, out=X.T), "out must be"),
        (lambda: lanekit.copy(X, out=np.broadcast_to(X, X.shape)), "read-only"),
        (lambda: lanekit.copy(X.astype(complex)), "no type complex128"),
        (lambda: lanekit.copy(lanekit.to_device(X, DEVICE), device=SIM), "an array is on"),
        (lambda: lanekit.add(lanekit.to_device(X, DEVICE), lanekit.to_device(X, EMU)), "another"),
        (lambda: lanekit.Array(-1, "f32"), "no array"),
    ],
)
def test_bad_input(call, message, monkeypatch):
    monkeypatch.setenv("LANEKIT_DEVICE", EMU)
    with pytest.raises(lanekit.InvalidArgumentError, match=message):
        call()


def test_other_failures():
    with pytest.raises(lanekit.Error, match="not i16"):
        lanekit.gemm(X.astype(np.int16), X.T.astype(np.int16), out_dtype="f32", device=EMU)
    with pytest.raises(lanekit.Error, match="hip:63"):
        lanekit.copy(X, device="hip:63")
    with pytest.raises(TypeError, match="a list is not"):
        lanekit.copy([1.0], device=EMU)
    with pytest.raises(lanekit.KernelError):
        lanekit.softmax(lanekit.Array(8, "f32", checked(EMU)))
    said = python(
        f"import lanekit; lanekit.Device('{SIM}')", env={"LANEKIT_LLVM": "none"}, status=1
    )
    assert "install libllvm22" in said.stderr and {EMU, SIM} <= set(lanekit.devices())


def test_the_model():
    device, a = lanekit.Device(SIM), normal(64, 64, dtype=np.float16)
    with device.model(trace=True) as model:
        assert_near(lanekit.gemm(a, a, device=device), wide(a) @ wide(a), np.float16)
    (estimate,) = model.estimates
    assert estimate.kernel.startswith("gemm_f16") and model.seconds == estimate.seconds > 0
    assert "modelled" in str(model) and "traceEvents" in model.trace


def test_a_launch_lets_other_threads_run(tmp_path):
    """The kernel ends only once this thread has written to memory that it polls."""
    (tmp_path / "wait.c").write_text("""#include <lanekit/device.h>
        typedef struct { uint64_t flags; } arguments;
        LK_KERNEL(wait_for_flag, arguments, args, 1) {
            volatile int *flags = (volatile int *)args.flags;
            flags[0] = 1;
            for (int64_t turns = 0; turns < 1LL << 33 && !flags[2]; turns++)
                flags[2] = flags[1];
        }""")
    flags = np.zeros(3, np.int32)
    kernel = lanekit.compile(tmp_path / "wait.c", device=f"emu:{ARCH}").wait_for_flag
    thread = threading.Thread(target=kernel, args=[1], kwargs={"flags": flags.ctypes.data})
    thread.start()
    while thread.is_alive() and not flags[0]:
        pass
    flags[1] = 1
    thread.join()
    assert flags[2] == 1
