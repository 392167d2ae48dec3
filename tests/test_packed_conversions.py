"""LK_CONVERT_EACH in the machine code."""

import re

import pytest
from project import kernel_file
from test_machine_code import assembly, instructions, matching


def converting(folder, arch, source, target, macro="LK_CONVERT_EACH"):
    body = f"""
        LK_STATIC_BUFFER({source}, 8) from;
        LK_STATIC_BUFFER({target}, 8) to;
        lk_load_fast(&from, lk_bind_global(({source} *)args.f, 512), 8 * lk_thread_id(), 0);
        {macro}(to, from);
        lk_store_fast(lk_bind_global(({target} *)args.h, 512), 8 * lk_thread_id(), 0, &to);"""
    return assembly(kernel_file(folder, body), arch)


@pytest.mark.parametrize(
    ("arch", "source", "target", "saturates", "instruction"),
    [
        ("gfx942", "float", "lk_e4m3fnuz", False, "v_cvt_pk_fp8_f32"),
        ("gfx942", "lk_bf16", "lk_e5m2fnuz", True, "v_cvt_pk_bf8_f32"),
        ("gfx942", "lk_e4m3fnuz", "float", False, "v_cvt_pk_f32_fp8"),
        ("gfx950", "float", "lk_e4m3", True, "v_cvt_pk_fp8_f32"),
        ("gfx950", "float", "lk_bf16", False, "v_cvt_pk_bf16_f32"),
        ("gfx950", "float", "lk_f16", False, "v_cvt_pk_f16_f32"),
        ("gfx1201", "float", "lk_e5m2", False, "v_cvt_pk_bf8_f32"),
        ("sm_90", "float", "lk_e4m3", True, "cvt.rn.satfinite.e4m3x2.f32"),
        ("sm_90", "float", "lk_bf16", False, "cvt.rn.bf16x2.f32"),
    ],
)
def test_eight_values_take_four_conversions(tmp_path, arch, source, target, saturates, instruction):
    code = converting(tmp_path, arch, source, target, "LK_CONVERT_EACH" + "_SATURATING" * saturates)
    found = re.findall(r"\b(v_cvt_\w+?|cvt\.rn\S+)(?:_e32|_e64|_sdwa)?\s", code)
    assert found == [instruction] * 4 and "scratch_" not in code


def test_a_pair_becomes_bf16_in_seven_instructions_without_a_conversion(tmp_path):
    code = matching("^v_", instructions(converting(tmp_path, "gfx942", "float", "lk_bf16")))
    addresses = matching("^v_lshlrev_b32", code)
    assert len(addresses) == 2 and len(code) - len(addresses) == 4 * 7
