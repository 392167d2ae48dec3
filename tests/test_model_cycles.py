"""Small kernels whose cycles follow from AMD's manuals and published traces."""

import re

import numpy as np
import pytest
from simulating import assembly_kernel, launch

ITERATIONS = 200
MFMA_32 = "v_mfma_f32_32x32x8_f16 v[16:31], v[2:3], v[4:5], v[16:31];"
MFMA_16 = "v_mfma_f32_16x16x16_f16 v[16:19], v[2:3], v[4:5], v[16:19];"
SCALED = "v_mfma_scale_f32_16x16x128_f8f6f4 v[16:19], v[32:{0}], v[40:{1}], v[16:19], v2, v3 {2};"
ADD = "v_add_f32 v6, v7, v8;"
INDEPENDENT_ADDS = "".join(f"v_add_f32 v{10 + i}, v{10 + i}, v8;" for i in range(8))
# Lane l is at byte 16 l, 32 l or 128 l.
SPREAD = "v_and_b32 v2, 63, v0; v_lshlrev_b32 v3, 5, v2; v_lshlrev_b32 v4, 7, v2; v_lshlrev_b32 v2, 4, v2;"


def report(folder, arch, body, lds=16384, **options):
    code = assembly_kernel(folder, arch, body, lds)
    memory = np.zeros(1 << 16, np.uint32)
    return launch(code, arch, [memory], env={"LANEKIT_MODEL": "1"}, **options)


def cycles(*arguments, **options):
    return int(re.search(r"(\d+) cycles at", report(*arguments, **options))[1])


def looped(body, label="again"):
    head = f"s_mov_b32 s10, {ITERATIONS}; {label}:;"
    return f"{head} {body} s_sub_u32 s10, s10, 1; s_cmp_lg_u32 s10, 0; s_cbranch_scc1 {label};"


def cycles_of_each(folder, arch, body, waves):
    """The loop's own cost cancels between a short body and a long one."""
    threads = waves * (64 if arch.startswith("gfx9") else 32)
    short, long = (
        cycles(folder, arch, SPREAD + looped(body * n), threads=threads) for n in (8, 24)
    )
    return (long - short) / 16 / ITERATIONS


# fmt: off
CASES = [
    # A SIMD of 16 lanes takes four cycles for a wave, and a CU has four.
    ("gfx942", ADD, 1, 4), ("gfx942", ADD, 4, 4), ("gfx942", ADD, 8, 8), ("gfx942", ADD, 16, 16),
    ("gfx942", "v_exp_f32 v6, v7;", 1, 16), ("gfx950", "v_exp_f32 v6, v7;", 1, 8),
    ("gfx942", "s_nop 7;", 1, 32),
    # Scalar and vector instructions issue together only from different waves.
    ("gfx942", ADD + "s_add_u32 s11, s11, 1;", 1, 8), ("gfx942", ADD + "s_add_u32 s11, s11, 1;", 8, 8),
    # The MI300X's 1,307 TFLOP/s are 512 operations a cycle for each SIMD, and the MI355X doubles that.
    ("gfx942", MFMA_32, 1, 2 * 32 * 32 * 8 / 512), ("gfx942", MFMA_16, 8, 2 * 2 * 16 * 16 * 16 / 512),
    ("gfx90a", MFMA_32.replace("x8_", "x8"), 1, 2 * 32 * 32 * 8 / 256),
    ("gfx950", "v_mfma_f32_32x32x16_f16 v[16:31], v[2:5], v[6:9], v[16:31];", 1, 2 * 32 * 32 * 16 / 1024),
    ("gfx950", SCALED.format(39, 47, ""), 1, 2 * 16 * 16 * 128 / 2048),
    ("gfx950", SCALED.format(35, 43, "cbsz:4 blgp:4"), 1, 2 * 16 * 16 * 128 / 4096),
    # Seven vector instructions hide beside an MFMA of 32 cycles, but a packed one does not.
    ("gfx942", MFMA_32 + 7 * ADD, 1, 32), ("gfx942", MFMA_32 + 9 * ADD, 1, 40),
    ("gfx950", MFMA_32 + 7 * ADD, 1, 36),
    ("gfx950", MFMA_32 + "v_pk_add_f32 v[6:7], v[8:9], v[10:11];", 1, 48),
    # LDS gives 128 or 256 bytes a cycle, and less where lanes meet in a bank.
    ("gfx942", "ds_read_b128 v[8:11], v2;", 4, 4 * 1024 / 128),
    ("gfx950", "ds_read_b128 v[8:11], v2;", 4, 4 * 1024 / 256),
    ("gfx950", "ds_read_b128 v[8:11], v3;", 4, 2 * 4 * 1024 / 256),
    ("gfx942", "ds_read_b32 v8, v4;", 4, 4 * 64),
    # L1 gives 64 bytes a cycle.
    ("gfx942", "global_load_dwordx4 v[8:11], v2, s[4:5];", 4, 4 * 1024 / 64),
    # A barrier makes three waves wait for the one that sleeps.
    ("gfx942", "v_readfirstlane_b32 s12, v0; s_cmp_eq_u32 s12, 0; s_cbranch_scc0 1; s_sleep 20; s_barrier;", 4, 64 * 20),
    # An RDNA SIMD issues each cycle, two operations at best, and a result takes five cycles.
    ("gfx1100", INDEPENDENT_ADDS, 1, 8), ("gfx1100", "v_add_f32 v6, v6, v8;", 1, 5),
    ("gfx1100", "v_dual_mul_f32 v10, v4, v5 :: v_dual_mul_f32 v11, v6, v7;", 1, 1),
    ("gfx1100", "v_wmma_f32_16x16x16_f16 v[16:23], v[32:39], v[40:47], v[16:23];", 1, 2 * 16**3 / 256),
]
# fmt: on


@pytest.mark.parametrize(("arch", "body", "waves", "expected"), CASES)
def test_the_cycles_of_a_loop(tmp_path, arch, body, waves, expected):
    assert cycles_of_each(tmp_path, arch, body, waves) == pytest.approx(expected, rel=0.04)


def test_a_counted_wait_lets_later_loads_stay_in_flight(tmp_path):
    def each(left):
        body = f"global_load_dword v8, v1, s[4:5]; s_waitcnt vmcnt({left});"
        return cycles_of_each(tmp_path, "gfx942", body, 1)

    assert each(0) == pytest.approx(100, rel=0.1)  # measured on an MI308X
    assert each(3) == pytest.approx(each(0) / 4, rel=0.1)


def test_the_wave_of_the_higher_priority_has_the_matrix_pipe(tmp_path):
    def total(priority):
        """Waves 0 and 4 share a SIMD. After its products, wave 4 sleeps for as long again."""
        is_last = "v_readfirstlane_b32 s12, v0; s_cmp_eq_u32 s12, 256;"
        products, sleep = looped(16 * MFMA_32), looped("s_sleep 8;", "rest")
        body = f"{is_last} s_cbranch_scc0 1; s_setprio {priority}; {products}"
        body += f"{is_last} s_cbranch_scc0 done; {sleep} done:"
        return cycles(tmp_path, "gfx942", body, threads=320) / (ITERATIONS * 16 * 32)

    assert (total(3), total(0)) == pytest.approx((2.1, 3.1), abs=0.15)


@pytest.mark.parametrize(
    ("lds", "blocks", "rounds"),
    [(65536, 304, 1), (65536, 305, 2), (65536, 913, 4), (32768, 608, 1), (21504, 913, 2)],
)
def test_lds_limits_the_blocks_of_a_round(tmp_path, lds, blocks, rounds):
    """An MI300X has 304 CUs, each with 64 KiB."""
    found = cycles(tmp_path, "gfx942", looped("s_sleep 100;"), lds, grid=(blocks, 1, 1))
    assert found == pytest.approx(rounds * ITERATIONS * 6400, rel=0.02)


def test_registers_limit_the_blocks_of_a_round(tmp_path):
    """Of a SIMD's 512 registers, five waves can have 96."""
    assert "5 at once" in report(tmp_path, "gfx942", "", 0, threads=256, grid=(5000, 1, 1))


@pytest.mark.parametrize(
    ("arch", "body", "is_calibrated"),
    [
        *((arch, ADD, True) for arch in ("gfx942", "gfx950", "gfx1100")),
        *((arch, ADD, False) for arch in ("gfx90a", "gfx1101", "gfx1201")),
        ("gfx1100", "v_wmma_f32_16x16x16_f16 v[16:23], v[32:39], v[40:47], v[16:23]", False),
    ],
)
def test_what_has_no_data_says_so(tmp_path, arch, body, is_calibrated):
    assert ("(modelled)" if is_calibrated else "uncalibrated") in report(tmp_path, arch, body)
