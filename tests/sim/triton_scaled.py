"""triton_scaled.py FOLDER CASES: compiles a scaled product for gfx950, in Triton's own environment,
for each case of a JSON list."""

import json
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def tile(start, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return start + tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]


@triton.jit
def product(a, b, a_scales, b_scales, out, A: tl.constexpr, B: tl.constexpr, IN_K: tl.constexpr):
    if IN_K:
        left = tl.load(tile(a, 64, 128 if A == "e2m1" else 256))
        right = tl.load(tile(b, 128 if B == "e2m1" else 256, 64))
    else:
        left, right = tl.load(tile(a, 32, 256)), tl.load(tile(b, 256, 32))
    left_scales, right_scales = tl.load(tile(a_scales, 64, 8)), tl.load(tile(b_scales, 64, 8))
    sums = tl.dot_scaled(
        left, left_scales, A, right, right_scales, B, lhs_k_pack=IN_K, rhs_k_pack=IN_K
    )
    tl.store(tile(out, 64, 64), sums)


for a, b, side, in_k in json.loads(sys.argv[2]):
    types = ["*u8"] * 4 + ["*fp32"] + ["constexpr"] * 3
    source = ASTSource(
        product,
        dict(zip(product.arg_names, types, strict=True)),
        {"A": a, "B": b, "IN_K": bool(in_k)},
        {(i,): [["tt.divisibility", 16]] for i in range(5)},
    )
    options = {"num_warps": 4, "matrix_instr_nonkdim": side}
    compiled = triton.compile(source, GPUTarget("hip", "gfx950", 64), options)
    stem = Path(sys.argv[1], f"{a}-{b}-{side}-{in_k}")
    stem.with_suffix(".hsaco").write_bytes(compiled.asm["hsaco"])
    stem.with_suffix(".s").write_text(compiled.asm["amdgcn"])
    stem.with_suffix(".lds").write_text(str(compiled.metadata.shared))
