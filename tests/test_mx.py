"""The MX formats against ml_dtypes."""

import ctypes

import ml_dtypes
import numpy as np
import pytest
from project import ROOT, run, tool

SOURCE = """
#include <lanekit/mx.h>
#define FP6(T) void T(const float *in, lk_##T *packed, float *out, int n) { \\
    for (int i = 0; i < n; i += 32) packed[i / 32] = lk_##T##_pack(in + i); \\
    for (int i = 0; i < n; i++) out[i] = lk_##T##_get(packed[i / 32], i % 32); }
FP6(e2m3x32)
FP6(e3m2x32)
void e2m1x2(const float *in, lk_e2m1x2 *packed, float *out, int n) {
    for (int i = 0; i < n; i += 2) packed[i / 2] = lk_e2m1x2_pack(in[i], in[i + 1]);
    for (int i = 0; i < n; i++) out[i] = lk_e2m1x2_get(packed[i / 2], i % 2); }
void e8m0(const float *in, lk_e8m0 *packed, float *out, int n) {
    for (int i = 0; i < n; i++) out[i] = lk_e8m0_get(packed[i] = lk_e8m0_pack(in[i])); }
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("mx") / "mx.so"
    run(tool("gcc"), "-shared", "-fPIC", f"-I{ROOT}/include", "-xc", "-", "-o", path, input=SOURCE)
    return ctypes.CDLL(path)


@pytest.mark.parametrize(
    ("name", "dtype", "bits"),
    [
        ("e2m1x2", ml_dtypes.float4_e2m1fn, 4),
        ("e2m3x32", ml_dtypes.float6_e2m3fn, 6),
        ("e3m2x32", ml_dtypes.float6_e3m2fn, 6),
        ("e8m0", ml_dtypes.float8_e8m0fnu, 8),
    ],
)
def test_every_f32_that_rounds_differently(library, name, dtype, bits):
    top = np.arange(1 << 14, dtype=np.uint32) << 18
    x = np.concatenate([top, top | 1, top | 0x3FFFF]).view(np.float32)
    # The specification leaves NaN open, and ml_dtypes rounds every subnormal above 2^-127 up.
    x[np.isnan(x) | ((bits == 8) & (abs(x) < 2.0**-126))] = 1
    packed, out = np.zeros(x.size * bits // 8, np.uint8), np.zeros_like(x)
    getattr(library, name)(x.ctypes, packed.ctypes, out.ctypes, x.size)
    with np.errstate(all="ignore"):
        expected = x.astype(dtype)
    fields = np.unpackbits(packed, bitorder="little").reshape(-1, bits)
    codes = np.packbits(fields, axis=1, bitorder="little")[:, 0]
    np.testing.assert_array_equal(codes, expected.view(np.uint8))
    np.testing.assert_array_equal(out, expected.astype(np.float32))
