"""gfx950's instructions for narrow floats, and the scalar writes that aiter's kernels use."""

import json

import ml_dtypes
import numpy as np
import pytest
from project import ROOT, run
from simulating import Unset, assembly_kernel, launch

RANDOM = np.random.default_rng(5)
TYPES = {
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "e2m3": ml_dtypes.float6_e2m3fn,
    "e3m2": ml_dtypes.float6_e3m2fn,
    "e2m1": ml_dtypes.float4_e2m1fn,
}
# Types, the MFMA's side, and whether pairs of fp4 are neighbours in K.
BY_TRITON = [("e2m1", "e2m1", 16, 1), ("e4m3", "e2m1", 32, 1), ("e2m1", "e5m2", 16, 1)]
BY_TRITON += [("e4m3", "e4m3", 32, 1), ("e2m1", "e2m1", 32, 0)]


def packed(values):
    """Along the last axis, from the lowest bit up."""
    bits = np.unpackbits(values.view(np.uint8)[..., None], axis=-1, bitorder="little")
    bits = bits[..., : ml_dtypes.finfo(values.dtype).bits]
    return np.packbits(bits.reshape(*values.shape[:-1], -1), axis=-1, bitorder="little")


def operand(name, rows, depth):
    values = (2 * RANDOM.normal(size=(rows, depth))).astype(TYPES[name])
    scales = RANDOM.integers(124, 131, (rows, depth // 32), np.uint8)
    return values, scales, values.astype(float) * np.repeat(2.0 ** (scales - 127.0), 32, 1)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    if not (ROOT / ".venv/triton/requirements.txt").exists():
        pytest.skip("no Triton")
    folder = tmp_path_factory.mktemp("triton")
    command = ROOT / ".venv/triton/bin/python", ROOT / "tests/sim/triton_scaled.py"
    run(*command, folder, json.dumps(BY_TRITON), env={"TRITON_CACHE_DIR": str(folder / "cache")})
    return folder


@pytest.mark.parametrize("case", BY_TRITON, ids=str)
def test_tritons_scaled_products(compiled, case):
    (a, a_scales, left), (b, b_scales, right) = (operand(name, 64, 256) for name in case[:2])
    stem, out = compiled / "-".join(map(str, case)), np.zeros((64, 64), np.float32)
    assembly = stem.with_suffix(".s").read_text()
    assert "v_mfma_scale" in assembly and (case[3] or "ds_read_b64_tr_b4" in assembly)
    a, b = (packed(a), packed(b).T.copy()) if case[3] else (packed(a.T).T.copy(), packed(b.T))
    arguments = [a, b, a_scales, b_scales, Unset(out), None, None]
    lds = int(stem.with_suffix(".lds").read_text())
    assert not launch(stem.with_suffix(".hsaco"), "gfx950", arguments, "product", 256, lds)
    np.testing.assert_allclose(out, left @ right.T, atol=1e-6 * np.abs(left @ right.T).max())


def test_six_bits_and_each_byte_of_a_scale(tmp_path):
    """By the manual, lane l has block l / 16 of row l % 16."""
    (a, a_scales, left), (b, b_scales, right) = (
        operand(name, 16, 128) for name in ("e2m3", "e3m2")
    )
    memory = np.zeros((64, 128), np.uint8)
    for at, values in (0, packed(a)), (32, packed(b)), (66, a_scales), (69, b_scales):
        by_lane = values.reshape(16, 4, -1).swapaxes(0, 1).reshape(64, -1)
        memory[:, at : at + by_lane.shape[1]] = by_lane
    loads = "".join(
        f"global_load_dwordx4 v[{8 + 4 * i}:{11 + 4 * i}], v1, s[4:5] offset:{16 * i};"
        for i in range(5)
    )
    body = f"""v_lshlrev_b32 v1, 7, v0; {loads} s_waitcnt vmcnt(0)
        v_mfma_scale_f32_16x16x128_f8f6f4 v[4:7], v[8:13], v[16:21], 0, v24, v25 op_sel:[0,1,0] op_sel_hi:[1,0,0] cbsz:2 blgp:3
        s_nop 7; global_store_dwordx4 v1, v[4:7], s[4:5]"""
    assert not launch(assembly_kernel(tmp_path, "gfx950", body), "gfx950", [memory])
    sums = memory.view(np.float32)[:, :4].reshape(4, 16, 4).swapaxes(1, 2).reshape(16, 16)
    np.testing.assert_allclose(sums, left @ right.T, rtol=1e-6)


def test_a_transposing_read_of_six_bits(tmp_path):
    """In AMD's rocjitsu, a matrix's 16 rows are read by every other quad of 32 lanes."""
    codes = RANDOM.integers(0, 64, (64, 16), np.uint8)
    memory = np.zeros((64, 16), np.uint8)
    memory[:, :12] = packed(codes.view(TYPES["e2m3"]))
    body = """v_lshlrev_b32 v1, 4, v0; global_load_dwordx3 v[4:6], v1, s[4:5]; s_waitcnt vmcnt(0)
        ds_write_b96 v1, v[4:6]; ds_read_b96_tr_b6 v[4:6], v1; s_waitcnt lgkmcnt(0)
        global_store_dwordx3 v1, v[4:6], s[4:5]"""
    assert not launch(assembly_kernel(tmp_path, "gfx950", body), "gfx950", [memory])
    matrices = codes.reshape(2, 4, 2, 4, 16).swapaxes(1, 2).reshape(4, 16, 16)
    expected = matrices.mT.reshape(64, 16).copy().view(TYPES["e2m3"])
    assert (memory[:, :12] == packed(expected)).all()


def test_scalar_stores_and_atomics(tmp_path):
    memory = np.array([0, 0, 5, 9, 0, 0], np.uint32)
    body = """s_mov_b64 exec, 0; s_mov_b32 s8, 7; s_mov_b32 s9, 8; s_mov_b32 s10, 20; s_mov_b32 s11, 9
        s_store_dwordx2 s[8:9], s[4:5], 0 glc; s_atomic_dec s10, s[4:5], 8
        s_atomic_cmpswap s[10:11], s[4:5], 12 glc; s_waitcnt lgkmcnt(0)
        s_store_dword s10, s[4:5], 16; s_dcache_wb; s_waitcnt lgkmcnt(0)"""
    assert not launch(assembly_kernel(tmp_path, "gfx942", body), "gfx942", [memory])
    assert list(memory) == [7, 8, 4, 20, 9, 0]


def test_m0_indexes_accumulation_registers(tmp_path):
    memory = np.zeros(64, np.uint32)
    body = """v_accvgpr_write_b32 a1, 5; v_accvgpr_write_b32 a3, v0; s_mov_b32 s8, {}
        s_set_gpr_idx_on s8, gpr_idx(SRC0); v_accvgpr_read_b32 v2, a1; s_set_gpr_idx_off
        global_store_dword v1, v2, s[4:5]"""
    assert not launch(assembly_kernel(tmp_path, "gfx950", body.format(2)), "gfx950", [memory])
    assert list(memory) == list(range(64))
    beyond = assembly_kernel(tmp_path, "gfx950", body.format(31))
    assert "has 32 AGPRs" in launch(beyond, "gfx950", [memory], status=1)
