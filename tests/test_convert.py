"""Conversions against ml_dtypes."""

import ml_dtypes
import numpy as np
import pytest
from project import each_target, lanekit

TYPES = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "f32": np.float32,
}
SMALL = list(TYPES)[:-1]


def check(folder, arch, values, source, target):
    np.save(
        folder / "in.npy",
        values if source in ("f16", "f32") else values.view(f"u{values.itemsize}"),
    )
    lanekit(
        "run",
        "convert",
        "in.npy",
        "--from",
        source,
        "--to",
        target,
        "-o",
        "out.npy",
        "--device",
        f"emu:{arch}",
        cwd=folder,
    )
    got = np.load(folder / "out.npy").view(TYPES[target])
    with np.errstate(all="ignore"):
        expected = values.astype(np.float32).astype(TYPES[target])
        is_nan = np.isnan(expected)
        np.testing.assert_array_equal(np.isnan(got), is_nan)
    bits = f"u{got.itemsize}"
    np.testing.assert_array_equal(got.view(bits)[~is_nan], expected.view(bits)[~is_nan])


@each_target
@pytest.mark.parametrize("source", SMALL)
def test_every_small_value_to_every_type(tmp_path, arch, source):
    size = np.dtype(TYPES[source]).itemsize
    values = np.arange(256**size, dtype=f"u{size}").view(TYPES[source])
    for target in TYPES:
        check(tmp_path, arch, values, source, target)


@each_target
@pytest.mark.parametrize("target", SMALL)
def test_every_f32_that_rounds_differently(tmp_path, arch, target):
    """No format keeps or looks at a bit below the top 20, but for whether any of those is set."""
    top = np.arange(1 << 20, dtype=np.uint32) << 12
    values = np.concatenate([top, top | 1, top | 0xFFF]).view(np.float32)
    check(tmp_path, arch, values, "f32", target)
