"""The command, against NumPy."""

import re

import numpy as np
import pytest
from project import TARGETS, each_target, lanekit

from lanekit_perf import targets

RANDOM = np.random.default_rng(2026)


@pytest.fixture
def compute(tmp_path):
    def compute(operation, inputs, *options):
        paths = [tmp_path / f"in{i}.npy" for i in range(len(inputs))]
        for path, array in zip(paths, inputs, strict=True):
            np.save(path, array)
        lanekit("run", operation, *paths, "-o", tmp_path / "out.npy", *options)
        return np.load(tmp_path / "out.npy")

    return compute


def normal(*shape, dtype=np.float32):
    return RANDOM.standard_normal(shape).astype(dtype)


@each_target
@pytest.mark.parametrize("options", [[], ["--check"]])
def test_validate_is_clean(arch, options):
    done = lanekit(
        "validate",
        "--device",
        f"emu:{arch}",
        *options,
        env={"LANEKIT_SEED": "5"} if options else {},
    )
    rows = done.stdout.splitlines()[2:]
    assert (
        len(rows) >= 8
        and all(
            row.endswith(" ok" if arch == "sm_90" else (" ok", "needs clusters")) for row in rows
        )
        and not done.stderr
    )


@each_target
def test_gemm(compute, arch):
    a, b = normal(300, 200), normal(200, 150, dtype=np.float64)
    least = 2.0**-14 if arch == "gfx90a" else 0  # Its matrix cores take subnormals for zero.
    left, right = (x.astype(np.float16).astype(np.float64) for x in (a, b))
    exact = (left * (abs(left) >= least)) @ (right * (abs(right) >= least))
    wide = compute(
        "gemm", [a, b], "--dtype", "f16", "--out-dtype", "f32", "--device", f"emu:{arch}"
    )
    narrow = compute("gemm", [a, b.T], "--dtype=F16", "--transpose-b", "--device", f"emu:{arch}")
    assert (wide.dtype, narrow.dtype) == (np.float32, np.float16)
    np.testing.assert_allclose(wide, exact, atol=1e-4)
    np.testing.assert_allclose(narrow, exact, atol=1e-4, rtol=5e-4)


@each_target
def test_rows(compute, arch):
    x, device = 10 * normal(2, 3, 9000), f"--device=emu:{arch}"
    x[0, 0] = -np.inf
    x[0, 1, 8500] = np.nan
    with np.errstate(invalid="ignore"):
        powers = np.exp(x.astype(np.float64) - x.max(-1, keepdims=True))
    expected = powers / powers.sum(-1, keepdims=True)
    expected[0, 0] = 0
    np.testing.assert_allclose(compute("softmax", [x], device), expected, rtol=1e-5, atol=1e-37)
    np.testing.assert_allclose(compute("scan", [x], device), x.cumsum(-1, np.float64), atol=1e-3)
    np.testing.assert_allclose(
        compute("reduce", [x], "--op", "sum", device), x.sum(-1, np.float64), atol=1e-3
    )
    for name in ("max", "min", "argmax"):
        np.testing.assert_array_equal(
            compute("reduce", [x], "--op", name, device), getattr(x, name)(-1), strict=True
        )


def test_long_sums_do_not_drift(compute):
    x = np.full(3_000_000, 0.1, np.float32)
    np.testing.assert_allclose(
        compute("reduce", [x], "--op", "sum"), x.sum(dtype=np.float64), rtol=3e-7
    )
    np.testing.assert_allclose(compute("scan", [x]), x.cumsum(dtype=np.float64), rtol=1e-6)
    np.testing.assert_allclose(compute("softmax", [x]), 1 / x.size, rtol=1e-6)


@pytest.mark.parametrize("trial", range(40))
def test_permute(compute, trial):
    random = np.random.default_rng(trial)
    rank = random.integers(1, 7)
    shape = random.permutation(
        [*random.choice([1, 16, 17, 70], 2), *random.integers(1, 5, 4)][:rank]
    )
    x = random.integers(0, 100, shape).astype(random.choice(["u1", "f2", "f4", "i8"]))
    axes = random.permutation(rank)
    text = ", ".join(str(axis - rank * (trial % 2)) for axis in axes)
    np.testing.assert_array_equal(
        compute("permute", [x], "--axes", text, "--check"), x.transpose(axes), strict=True
    )


def test_more_matrices_than_a_grid_is_high(compute):
    x = RANDOM.integers(0, 9999, (65540, 16, 16), np.int16)
    np.testing.assert_array_equal(compute("transpose", [x]), x.transpose(0, 2, 1))


def profile_of(*arguments):
    rows = re.findall(
        r"^((?: *\d+){7})  (\S+:\d+)$", lanekit("bench", *arguments, "--profile").stdout, re.M
    )
    assert all("lanekit/kernels/" in where or "/device/" in where for _, where in rows)
    return np.array([counts.split() for counts, _ in rows], int).sum(0)


@each_target
@pytest.mark.parametrize(
    "case",
    [
        "transpose 128,128",
        "transpose 128,128 --dtype f16",
        "gemm 256,128,72 --instance gemm_f16_kn",
        "gemm 256,128,72 --instance gemm_f16_large --transpose-b",
        *(
            f"gemm 128,128,128 {layout} {kind}"
            for layout in ("--transpose-a", "--transpose-b")
            for kind in (
                "--instance=gemm_f16_tiny_any",
                "--instance=gemm_f16_any",
                *(f"--dtype={name}" for name in ("f32", "i8", "e4m3", "e4m3fnuz")),
            )
        ),
        "attention 1,1,128,64",
        "attention 1,1,128,128 --causal --dtype bf16",
        "attention 1,1,64,256",
        *(f"attention 1,4,1,1,64,{dim}" for dim in (64, 128, 256)),
        "conv2d 1,12,12,16,8,3,3",
        "conv2d 1,12,12,16,8,3,3 --dtype f32",
    ],
)
def test_shipped_tiles_have_no_bank_conflicts(arch, case):
    operation, *rest = case.split()
    shared, conflicts, *_ = profile_of(operation, "--shape", *rest, "--device", f"emu:{arch}")
    # With whole cache lines, a wave of 32 lanes transposes too little of k to reach every bank.
    transposes = operation == "gemm" and "--transpose-b" not in case
    assert shared > 0 and (conflicts == 0 or (transposes and not arch.startswith("gfx9")))


@each_target
def test_profile_counts_matrix_instructions(arch):
    volume = {"gfx950": 16 * 16 * 32, "sm_90": 16 * 8 * 16}.get(arch, 16**3)
    words = "--shape=256x128x128", "--instance=gemm_f16_any", f"--device=emu:{arch}"
    assert profile_of("gemm", *words)[6] == 256 * 128 * 128 // volume


@each_target
@pytest.mark.parametrize(
    "tile", ["large", "medium", "small", "tiny", "skinny", "skinny_wide", "kn"]
)
def test_a_gemm_loads_whole_cache_lines(arch, tile):
    words = ["--shape=32,256,512", f"--instance=gemm_f16_{tile}", "--split-k=1"]
    words += ["--transpose-b"] * (tile != "kn")
    text = lanekit("bench", "gemm", *words, f"--device=emu:{arch}", "--profile").stdout
    rows = re.findall(r"^(?: *\d+){3} +(\d+) +(\d+)(?: +\d+){2}  \S+_copy\.h:\d+$", text, re.M)
    useful, touched = np.array(rows, int).sum(0)
    assert useful == touched >= 2 * (32 + 256) * 512


@each_target
def test_an_even_k_takes_only_its_last_step_slowly(arch):
    def ragged_loads(k):
        words = f"--shape=16,16,{k}", "--transpose-b", "--instance=gemm_f16_tiny", "--split-k=1"
        text = lanekit("bench", "gemm", *words, f"--device=emu:{arch}", "--profile").stdout
        rows = re.findall(r"^(?: *\d+){3} +(\d+).*matrix_operand\.h:\d+$", text, re.M)
        return sum(map(int, rows))

    # NVIDIA's vectors are aligned to their size.
    assert ragged_loads(1030) == 2 * 32 * (1030 if arch == "sm_90" else 6)
    assert ragged_loads(1032) == 0


def test_bench_labels_emulator_times():
    line = lanekit("bench", "gemm", "--shape", "(64, 64, 64)").stdout
    milliseconds, bandwidth, speed = map(
        float, re.search(r"(\S+) ms, (\S+) GB/s, (\S+) TFLOP/s", line).groups()
    )
    assert "emulator time" in line
    assert bandwidth * milliseconds == pytest.approx(3 * 64 * 64 * 2 / 1e6, rel=0.01)
    assert speed * milliseconds == pytest.approx(2 * 64**3 / 1e9, rel=0.01)


def test_devices_and_help():
    listing = lanekit("devices").stdout
    assert listing.count("CPU emulator") == len(targets.TARGETS) and re.search(
        rf"emu:{TARGETS[0]} .*\(default\)", listing
    )
    assert "gemm A.npy B.npy" in lanekit("--help").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "usage:"),
        ("frob", "unknown command 'frob'"),
        ("validate frob", "unknown operation 'frob'"),
        ("validate --dev emu:gfx942", "unknown option --dev"),
        ("validate --device", "--device needs a value"),
        ("validate --device hip:63", "no device 'hip:63'"),
        ("run gemm a.npy -o c.npy", "takes 2 input files"),
        ("run copy a.npy -o c.npy --out-dtype f32", "copy does not take --out-dtype"),
        ("run copy a.npy -o missing/c.npy", "missing/c.npy: No such file"),
        ("bench gemm --shape 4,4", "M,N,K"),
        ("bench copy --shape 1e6", "not a list"),
        ("bench copy --shape 4,-4", "negative"),
        ("bench add --shape 1 --shape-b=-2,-2", "--shape-b: size -2 is negative"),
        ("bench copy --shape 99999999999,99999999999", "2^48"),
        ("bench copy --shape 4 --dtype f33", "'f33' is not one of"),
        ("bench permute --shape 2,3 --axes 1,1", "repeated"),
        ("bench permute --shape 1,1,1,1,1,1,1 --axes 0", "at most 6"),
        ("bench reduce --shape 2,0 --op max", "empty"),
        ("bench convert --shape 2 --to i8", "not i8"),
    ],
)
def test_bad_usage(tmp_path, arguments, message):
    assert message in lanekit(*arguments.split(), status=2, cwd=tmp_path).stderr
