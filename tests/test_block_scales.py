"""The GEMMs with block scales, against ml_dtypes, and their machine code."""

import ml_dtypes
import numpy as np
import pytest
from project import ROOT, each_target
from test_machine_code import assembly, instructions, matching

RANDOM = np.random.default_rng(18)


def assert_is_product(got, a, b):
    assert (abs(got - a @ b.T) <= 4e-6 * abs(a) @ abs(b).T).all()


@each_target
@pytest.mark.parametrize(
    ("name", "dtype"), [("e4m3", ml_dtypes.float8_e4m3fn), ("e4m3fnuz", ml_dtypes.float8_e4m3fnuz)]
)
def test_fp8_has_a_float_for_each_block(compute, arch, name, dtype):
    a, b = (RANDOM.normal(size=(rows, 656)).astype(dtype) for rows in (9, 130))
    of_a, of_b = (RANDOM.uniform(-2, 2, (rows, 6)).astype(np.float32) for rows in (9, 2))
    options = ["--block-scale-a", of_a, "--block-scale-b", of_b, f"--device=emu:{arch}"]
    got = compute(
        "gemm", a.view(np.uint8), b.view(np.uint8), "--from", name, "--transpose-b", *options
    )
    left = a.astype(float) * of_a.repeat(128, 1)[:, :656]
    right = b.astype(float) * of_b.repeat(128, 0).repeat(128, 1)[:130, :656]
    assert_is_product(got, left, right)


def fp4(rows, depth):
    codes = RANDOM.integers(0, 16, (rows, depth), np.uint8)
    scales = RANDOM.integers(120, 134, (rows, depth // 32), np.uint8)
    factors = scales.view(ml_dtypes.float8_e8m0fnu).astype(float).repeat(32, 1)
    values = codes.view(ml_dtypes.float4_e2m1fn).astype(float) * factors
    return codes[:, ::2] | codes[:, 1::2] << 4, scales, values


@each_target
def test_mx_fp4_whose_rows_of_scales_start_at_any_byte(compute, arch):
    (a, of_a, left), (b, of_b, right) = fp4(12, 1376), fp4(20, 1376)
    options = ["--block-scale-a", of_a, "--block-scale-b", of_b, f"--device=emu:{arch}"]
    assert_is_product(
        compute("gemm", a, b, "--from=e2m1x2", "--transpose-b", *options), left, right
    )


def test_gfx950_multiplies_fp4_as_it_is():
    code = instructions(assembly(ROOT / "device/gemm/gemm_mxfp4.c", "gfx950"))
    products = matching("^v_mfma", code)
    assert products and products == matching("^v_mfma_scale_.*f8f6f4 .* cbsz:4 blgp:4", code)
    between = code[code.index(products[0]) : len(code) - code[::-1].index(products[-1])]
    assert not matching(r"vmcnt\(0\)|s_cbranch|scratch_", between)
