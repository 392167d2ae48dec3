"""What makes the GEMMs fast must hold in their machine code, whatever the timing model says."""

import functools
import re

import pytest
from project import AMD, ROOT
from test_machine_code import assembly, instructions, matching

RDNA = [arch for arch in AMD if not arch.startswith("gfx9")]
PRODUCT = "^v_(mfma|wmma|dot2c)"


@functools.cache
def text_of(name, arch):
    return assembly(ROOT / f"device/gemm/gemm_{name}.c", arch)


def main_loop(text):
    """The shortest stretch with a product in it, from a label to a branch back to that label."""
    labels = {found[1]: found.end() for found in re.finditer(r"^(\.LBB\w+):", text, re.M)}
    loops = (
        instructions(text[labels[branch[1]] : branch.end()])
        for branch in re.finditer(r"^\ts_c?branch\w* (\.LBB\w+)", text, re.M)
    )
    return min((loop for loop in loops if matching(PRODUCT, loop)), key=len)


@pytest.mark.parametrize(
    ("name", "product", "count"),
    [
        ("bf16_large", "f32_16x16x32_bf16", 64),
        ("f16_large", "f32_16x16x32_f16", 64),
        ("i8_large", "i32_16x16x64_i8", 64),
        ("e4m3_large", "f32_16x16x128_f8f6f4", 32),
    ],
)
def test_gfx950_loads_straight_into_lds_and_never_drains(name, product, count):
    """In a step, each of eight waves multiplies 128 by 64 and loads an eighth of 64 KiB."""
    loop = main_loop(text_of(name, "gfx950"))
    assert len(matching(PRODUCT, loop)) == len(matching(f"^v_mfma_{product} ", loop)) == count
    loads = matching("^(buffer|global)_load", loop)
    assert loads == matching("^buffer_load_dwordx4 .* lds$", loop) and len(loads) == 8
    assert matching(r"vmcnt\([1-9]", loop) and not matching(r"^ds_write|vmcnt\(0\)", loop)
    assert "; ScratchSize: 0\n" in text_of(name, "gfx950")


def test_gfx942s_loop_keeps_loads_in_flight_and_does_little_else():
    loop = main_loop(text_of("bf16_large", "gfx942"))
    assert len(matching("^v_mfma_f32_16x16x16_bf16 ", loop)) == 128
    assert len(matching("^buffer_load_dwordx4 ", loop)) == len(matching("^buffer_", loop)) == 8
    assert len(matching("^v_(?!mfma)", loop)) <= 8


@pytest.mark.parametrize("arch", RDNA)
@pytest.mark.parametrize("name", ["f16_large", "f16_skinny"])
def test_rdna_loops_invalidate_no_cache(name, arch):
    loop = main_loop(text_of(name, arch))
    assert matching("^s_barrier", loop) and matching("^buffer_load", loop)
    assert not matching("_inv|_wb", loop)


@pytest.mark.parametrize(("arch", "stores"), [("gfx942", 16), ("gfx950", 16), ("gfx1100", 8)])
def test_the_epilogue_stores_a_whole_tile_without_a_wait_or_a_branch(arch, stores):
    """A lane stores its share of bf16 in so many vectors, and of f32 in twice as many."""
    code = instructions(text_of("bf16_large", arch))
    marks = matching("^buffer_store|^s_wait.*(vm|vs|store|load)cnt|branch", code)
    order = "".join("s" if line.startswith("buffer") else " " for line in marks)
    assert sorted(map(len, order.split())) == [stores, 2 * stores]
