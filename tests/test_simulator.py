"""What sim: reports of machine code, each beside a twin that is right."""

import random
import re
import struct

import numpy as np
import pytest
from project import BUILD, lanekit, like, run
from simulating import SIMULATED, Unset, assemble, assembly_kernel, each_amd_target, is_cdna, launch

LOAD = "global_load_dword v2, v1, s[4:5]"
STORE = "global_store_dword v1, v2, s[4:5]"
WAIT = "s_waitcnt vmcnt(0) lgkmcnt(0)"
MFMA = "v_mov_b32 v4, 0; v_mov_b32 v5, 0; s_nop 1; v_mfma_f32_32x32x8f16 a[0:15], v[4:5], v[4:5], 0"
OLD_MFMA = "s_nop 7; v_mfma_f32_32x32x2f32 a[0:15], v1, v1, a[0:15]"
# The second wave reads what the first wrote.
HAND_OVER = "v_xor_b32 v3, 256, v1; ds_write_b32 v1, v1; {}; s_barrier; ds_read_b32 v2, v3"
TO_LDS = "s_mov_b32 m0, 0; s_nop 0; global_load_lds_dword v1, s[4:5]"

# A target, a finding, and code with a gap; then what fills the gap wrongly, and what rightly.
# fmt: off
CASES = [
    ("gfx942", "register used before its wait", f"{LOAD}; {{}}; {STORE}", "", WAIT),
    ("gfx942", "register used before its wait", f"{LOAD}; {{}}; v_mov_b32 v2, 0", "", WAIT),
    ("gfx942", "register used before its wait",
     f"{LOAD}; global_load_dword v3, v1, s[4:5]; s_waitcnt vmcnt({{}}); {STORE}", "2", "1"),
    ("gfx942", "register used before its wait",  # scalar loads complete in any order
     "s_load_dword s6, s[4:5], 0; s_load_dword s7, s[4:5], 4; s_waitcnt lgkmcnt({}); v_mov_b32 v2, s6", "1", "0"),
    ("gfx942", "register used before its wait",
     "ds_bpermute_b32 v2, v1, v1; {}; v_mov_b32 v3, v2", "s_waitcnt vmcnt(0)", WAIT),
    ("gfx1100", "register used before its wait",  # RDNA counts stores apart
     f"{LOAD}; global_store_b32 v1, v1, s[4:5] offset:1024; s_waitcnt vmcnt({{}}); {STORE}", "1", "0"),
    ("gfx1100", "register used before its wait",
     "v_mov_b32 v2, 0; global_load_d16_hi_b16 v2, v1, s[4:5]; v_add_f16 v3.l, v2.{0}, v2.{0}", "h", "l"),
    ("gfx1201", "register used before its wait", f"{LOAD}; {{}}; {STORE}", "s_wait_dscnt 0", "s_wait_loadcnt_dscnt 0x3f"),
    ("gfx942", "LDS used before its wait", HAND_OVER, "", WAIT),
    ("gfx1100", "LDS used before its wait", HAND_OVER, "s_waitcnt vmcnt(0)", WAIT),
    ("gfx942", "LDS used before its wait",
     f"v_cmpx_gt_u32 vcc, 64, v0; s_nop 4; {TO_LDS}; {{}}; ds_read_b32 v2, v1", "s_waitcnt lgkmcnt(0)", WAIT),
    ("gfx1100", "memory used before its wait",
     "v_xor_b32 v3, 256, v1; global_store_b32 v1, v1, s[4:5]; {}; s_barrier; buffer_gl0_inv; global_load_b32 v2, v3, s[4:5]",
     WAIT, "s_waitcnt_vscnt null, 0"),
    ("gfx90a", "missing wait state", "v_mov_b32 v2, v1; s_nop {}; v_mov_b32 v3, v2 row_mirror", "0", "1"),
    ("gfx90a", "missing wait state",
     "v_mov_b32 v3, s4; s_nop 0; v_readfirstlane_b32 s4, v3; s_nop {}; " + LOAD, "3", "4"),
    ("gfx908", "missing wait state", f"{OLD_MFMA}; s_nop 15; s_nop {{}}; v_accvgpr_read_b32 v2, a3", "0", "1"),
    ("gfx908", "missing wait state", f"{OLD_MFMA}; s_nop {{}}; v_accvgpr_write_b32 a3, v1", "13", "14"),
    ("gfx908", "missing wait state", "s_nop 1; v_accvgpr_write_b32 a3, v1; s_nop {}; v_accvgpr_read_b32 v2, a3", "1", "2"),
    ("gfx908", "missing wait state", "v_mov_b32 v2, v1; s_nop {}; v_accvgpr_write_b32 a3, v2", "0", "1"),
    ("gfx1030", "register used before its wait",  # RDNA counts stores apart
     f"{LOAD}; global_store_dword v1, v1, s[4:5] offset:1024; s_waitcnt vmcnt({{}}); {STORE}", "1", "0"),
    ("gfx942", "missing wait state", "v_exp_f32 v2, v1; {}; v_add_f32 v2, v2, v2", "", "s_nop 0"),
    ("gfx90a", "missing wait state", f"{MFMA}; s_nop 15; s_nop {{}}; v_accvgpr_read_b32 v2, a3", "1", "2"),
    ("gfx942", "missing wait state", f"{MFMA}; s_nop {{}}; v_accvgpr_read_b32 v2, a3", "9", "10"),
    ("gfx950", "missing wait state", f"{MFMA}; s_nop {{}}; v_accvgpr_read_b32 v2, a3", "10", "11"),
    ("gfx942", "missing wait state",  # what counts is the last MFMA to make all the sums
     f"{MFMA}; v_mfma_f32_32x32x8f16 {{}}, v[4:5], v[4:5], 0; v_mfma_f32_32x32x8f16 a[8:23], v[4:5], v[4:5], a[8:23]",
     "v[8:23]", "a[8:23]"),
    ("gfx942", "missing wait state",  # what counts is the path that was taken
     f"{MFMA}; {{}}; s_nop 15; skip: v_accvgpr_read_b32 v2, a3", "s_branch skip", "s_cbranch_execz skip"),
    ("gfx1100", "illegal encoding", "{}",
     ".long 0xd6110002, 0x024100fa, 0xff08b101", "v_bfe_i32 v2, v1, v1, 16 quad_perm:[1,0,3,2]"),
    ("gfx942", "unset bytes in an address", "v_and_b32 v1, {}, v9; " + LOAD, "4", "0"),
    ("gfx942", "unset bytes in an address",  # through LDS, where only the low half is written
     f"ds_write_b16 v1, v1; ds_read_b32 v3, v1; {WAIT}; v_bfe_u32 v1, v3, {{}}, 10; {LOAD}", "8", "0"),
    ("gfx942", "unset bytes in a branch",
     "v_lshl_or_b32 v2, v9, 16, v0; v_cmp_eq_u{} vcc, 5, v2; s_and_saveexec_b64 s[6:7], vcc", "32", "16"),
    ("gfx1201", "unset bytes in a branch", "s_cmp_lt_i32 {}, 3; s_cbranch_scc1 next; next: s_nop 0", "s20", "s4"),
    ("gfx942", "unset bytes in a download", f"v_max_f32 v2, 1.0, {{}}; {STORE}", "v9", "v1"),
    ("gfx942", "unset bytes in a download",  # copying them is no finding
     f"v_mov_b32 v2, v9; {STORE}; {{}}", "", "global_store_dword v1, v1, s[4:5]"),
    ("gfx942", "stale scalar load",
     f"global_store_dword v1, v1, s[4:5]; {WAIT}; s_barrier; {{}}; s_load_dword s6, s[4:5], 0", "buffer_inv sc1", "s_dcache_inv"),
    ("gfx942", "LDS race (write after write)", "v_mov_b32 v3, 0; ds_write_b32 v3, {}", "v1", "v3"),
    ("gfx942", "global race (write after read)",
     "v_xor_b32 v3, 256, v1; global_store_dword v1, v1, s[4:5]; {}; global_load_dword v2, v3, s[4:5]", WAIT, "s_barrier"),
    ("gfx942", "access outside an allocation", LOAD + " offset:{}", "1540", "1536"),
    ("gfx942", "access outside an LDS array", "ds_write_b32 v1, v1 offset:{}", "516", "512"),
]
UNCHECKED_CASES = [
    ("gfx942", "no model of v_msad_u8", "{}", "v_msad_u8 v2, v1, v1, v1", "v_sad_u32 v2, v1, v1, v1"),
    ("gfx942", "the modifier clamp is unknown", "v_mad_u32_u24 v2, v1, v1, v1 {}", "clamp", ""),
    ("gfx942", "the modifier blgp is unknown", MFMA + " {}", "blgp:1", ""),
    ("gfx942", "LLVM cannot disassemble it", "{}; .long 0xffffffff; next: s_nop 0", "", "s_branch next"),
    *(("gfx942", "LLVM cannot disassemble it", f"{{}}; .long {words}; .long 0; next: s_nop 0", "", "s_branch next")
      for words in ("0xe2560756, 0xff13a41d", "0xd1ef077c, 0x3b41ff6d", "0xd043e0ff, 0x65f62669", "0x0aa120f9, 0xb145e77a")),  # LLVM crashes on these
    ("gfx950", "LLVM cannot disassemble it", "{}; .long 0xd3ad8422, 0x96e968f3, 0; next: s_nop 0", "", "s_branch next"),
    ("gfx942", "gives it only 64 VGPRs", "v_mov_b32 v{}, 0", "64", "63"),
    ("gfx942", "memory fault", "s_xor_b32 s5, s5, {}; " + LOAD, "0x4000", "0"),
    ("gfx942", "is read-only", "global_store_dword v1, v1, s[{}]", "0:1", "4:5"),
    ("gfx942", "stack overflow", "{}", "scratch_store_dword off, v1, off", ""),
    ("gfx942", "wild jump", "s_getpc_b64 s[6:7]; s_add_u32 s6, s6, {}; s_setpc_b64 s[6:7]", "10", "8"),
    ("gfx942", "trap", "{}", "s_trap 2", ""),
    ("gfx942", "unknown mode", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), {}", "3", "0"),
    ("gfx942", "deadlock", "s_mov_b32 s6, 0; spin: s_add_u32 s6, s6, {}; s_cmp_lt_u32 s6, 0x100000; s_cbranch_scc1 spin", "0", "1"),
    ("gfx1201", "deadlock", "s_barrier_signal -1; s_barrier_wait -1; {}", "spin: s_branch spin", ""),
]
# fmt: on


def try_twins(folder, arch, finding, code, wrong, right, **options):
    memory = np.zeros(512, np.uint32)
    code_object = assembly_kernel(folder, arch, code.format(right))
    assert not launch(code_object, arch, [memory], threads=128, **options)
    code_object = assembly_kernel(folder, arch, code.format(wrong))
    report = launch(code_object, arch, [memory], threads=128, status=1, **options)
    assert finding in report and re.search(r" at 0x\w+: ", report), report


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]} {case[1]}")
def test_checking_reports(tmp_path, case):
    try_twins(tmp_path, *case)


@pytest.mark.parametrize("case", UNCHECKED_CASES, ids=lambda case: case[1])
def test_what_cannot_run_is_reported_without_checking(tmp_path, case):
    try_twins(tmp_path, *case, env={})


@each_amd_target
def test_registers_and_lds_start_as_garbage(tmp_path, arch):
    body = f"ds_read_b32 v3, v1; v_mov_b32 v2, v9; v_mov_b32 v4, s20; {WAIT};"
    body += "v_mul_u32_u24 v1, 3, v1; global_store_dwordx3 v1, v[2:4], s[4:5]"
    words = np.zeros((64, 3), np.float32)
    launch(assembly_kernel(tmp_path, arch, body), arch, [words], env={})
    assert np.isnan(words).all() and len(np.unique(words.view(np.uint32))) > 64


@each_amd_target
def test_a_report_names_the_source_line_of_inline_assembly(tmp_path, arch):
    source = tmp_path / "user.c"
    source.write_text("""__attribute__((amdgpu_kernel, visibility("protected"))) void kernel(int *p) {
        int value, *own = p + __builtin_amdgcn_workitem_id_x();
        __asm__ volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(own));
        *own = value + 1;
    }""")
    report = launch(assemble(source, arch, "-O2", "-g"), arch, [np.zeros(64, np.int32)], status=1)
    assert re.search(r"at \S*user.c:4\n.*\n  earlier instruction at \S*user.c:3\n", report), report


def test_a_download_of_what_nothing_wrote(tmp_path):
    arch = SIMULATED[0]
    code = assembly_kernel(tmp_path, arch, "global_store_dword v1, v1, s[4:5]")
    assert not launch(code, arch, [Unset(np.zeros(64, np.int32))])
    report = launch(code, arch, [Unset(np.zeros(65, np.int32))], status=1)
    assert "nothing has written byte 256 of allocation 1" in report


@each_amd_target
def test_a_damaged_code_object_is_a_message(tmp_path, arch):
    """Its instructions are run too, whatever they have become."""
    wait = WAIT if like(arch) != "gfx1201" else "s_wait_loadcnt 0"
    code = assembly_kernel(tmp_path, arch, f"{LOAD}; {wait}; ds_write_b32 v1, v2; {STORE}")
    whole, draw, statuses = code.read_bytes(), random.Random(arch), set()
    text = whole.index(
        struct.pack("<I", 0xBF810000 if is_cdna(arch) or like(arch) == "gfx1030" else 0xBFB00000)
    )
    (tmp_path / "memory").write_bytes(bytes(256))
    for _ in range(24):
        damaged = bytearray(whole)
        first, end = draw.choice([(0, 256), (0, len(whole)), (text - 44, text)])
        for _ in range(3):
            damaged[draw.randrange(first, end)] = draw.randrange(256)
        code.write_bytes(damaged)
        sizes = "kernel", 64, 0, 1, 1, 1, f"@{tmp_path}/memory"
        done = run(BUILD / "tests/sim/run_code_object", f"sim:{arch}", code, *sizes, status=None)
        assert done.returncode == 0 or "run_code_object: " in done.stderr, done
        statuses.add(done.returncode)
    assert {1, 2} <= statuses <= {0, 1, 2}


def test_a_code_object_for_another_target_is_refused(tmp_path):
    code = assembly_kernel(tmp_path, "gfx950", "")
    assert "not for gfx942" in launch(code, "gfx942", [None], status=2)
    assert "no kernel of that name" in launch(code, "gfx950", [None], name="other", status=2)


def test_without_llvm_the_device_says_what_is_missing():
    arguments = "validate", "copy", f"--device=sim:{SIMULATED[0]}"
    for library, text in [
        ("/nonexistent", "install libllvm22"),
        ("libm.so.6", "libm.so.6 lacks LLVM"),
    ]:
        assert text in lanekit(*arguments, env={"LANEKIT_LLVM": library}, status=2).stderr
    listed = lanekit("devices", env={"LANEKIT_LLVM": "/nonexistent"}).stdout
    assert "sim:gfx1201" in listed and "sim:sm_90" not in listed
    assert "does not model" in lanekit("validate", "--device=sim:sm_90", status=2).stderr
