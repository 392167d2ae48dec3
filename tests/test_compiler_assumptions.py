"""Where an AMD compiler, left alone, would do other than what the emulator does."""

import re

import pytest
from project import compiler, kernel_file, run

each_compiler = pytest.mark.parametrize("by", ["amd", "hip", "hipcc"])


def assembly(folder, body, by="amd", arch="gfx90a"):
    return run(*compiler(by, arch), kernel_file(folder, body), "-o", "-").stdout


def atomics(folder, call, element, scope, by="amd", arch="gfx90a"):
    body = f"lk_atomic_{call}(lk_bind_global(({element} *)args.f, 64), lk_thread_id(), args.n, LK_SCOPE_{scope});"
    return set(re.findall(r"\t(?:global|flat)_atomic_([a-z]+)", assembly(folder, body, by, arch)))


@each_compiler
def test_a_default_float_add_works_on_fine_grained_memory(tmp_path, by):
    assert atomics(tmp_path, "add", "double", "DEVICE", by) == {"cmpswap"}


@pytest.mark.parametrize(
    ("arch", "call", "element", "scope", "instruction"),
    [
        ("gfx1100", "add", "float", "DEVICE", "cmpswap"),
        ("gfx1100", "add_unsafe", "float", "DEVICE", "add"),
        ("gfx942", "add", "float", "DEVICE", "add"),
        ("gfx90a", "max", "int", "DEVICE", "smax"),
        # PCIe has an integer add, an exchange and a compare-and-swap.
        ("gfx90a", "max", "int", "SYSTEM", "cmpswap"),
        ("gfx1201", "min", "int", "SYSTEM", "cmpswap"),
        ("gfx1201", "add", "float", "SYSTEM", "cmpswap"),
        ("gfx1201", "add_unsafe", "float", "SYSTEM", "cmpswap"),
        ("gfx1201", "add", "int", "SYSTEM", "add"),
    ],
)
def test_an_atomic_reaches_its_scope(tmp_path, arch, call, element, scope, instruction):
    assert atomics(tmp_path, call, element, scope, arch=arch) == {instruction}


@each_compiler
@pytest.mark.parametrize(("policy", "loads"), [("DEFAULT", 1), ("DEVICE", 2), ("SYSTEM", 2)])
def test_memory_that_others_write_is_read_each_time(tmp_path, by, policy, loads):
    body = f"""lk_global_i32 b = lk_with_cache(lk_bind_global(args.i, 1), LK_CACHE_{policy});
               int first = lk_get(b, 0);
               args.f[0] = first * lk_get(b, 0);"""
    assert assembly(tmp_path, body, by).count("\tbuffer_load_dword") == loads


@each_compiler
def test_exp2_scales_since_the_instruction_flushes_subnormals(tmp_path, by):
    code = assembly(tmp_path, "args.f[0] = lk_exp2(args.c[0]);", by)
    assert re.search(r"\tv_exp_f32.*\tv_(ldexp|mul)_f32", code, re.S)
