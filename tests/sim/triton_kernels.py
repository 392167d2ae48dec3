"""triton_kernels.py FOLDER ARCH...: compiles three Triton kernels, which needs no GPU. This runs in
Triton's own environment, and leaves ARCH.NAME.hsaco, with its launch sizes in a .json beside it."""

import json
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def gemm(a, b, c, m, n, k, SIDE: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * SIDE + tl.arange(0, SIDE)[:, None]
    columns = tl.program_id(1) * SIDE + tl.arange(0, SIDE)[None, :]
    sums = tl.zeros((SIDE, SIDE), tl.float32)
    for first in range(0, k, DEPTH):
        ks = first + tl.arange(0, DEPTH)
        left = tl.load(a + rows * k + ks[None, :], (rows < m) & (ks[None, :] < k), 0.0)
        right = tl.load(b + ks[:, None] * n + columns, (ks[:, None] < k) & (columns < n), 0.0)
        sums = tl.dot(left, right, sums)
    tl.store(c + rows * n + columns, sums.to(tl.float16), (rows < m) & (columns < n))


@triton.jit
def softmax(x, y, length, WIDTH: tl.constexpr):
    columns = tl.arange(0, WIDTH)
    at = tl.program_id(0) * length + columns
    row = tl.load(x + at, columns < length, -float("inf")).to(tl.float32)
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(y + at, weights / tl.sum(weights, 0), columns < length)


@triton.jit
def attention(q, k, v, out, length, scale, DIM: tl.constexpr, TILE: tl.constexpr):
    head = tl.program_id(1) * length * DIM + tl.arange(0, DIM)[None, :]
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    queries = tl.load(q + head + rows * DIM, rows < length, 0.0)
    largest = tl.full((TILE,), -float("inf"), tl.float32)
    total = tl.zeros((TILE,), tl.float32)
    sums = tl.zeros((TILE, DIM), tl.float32)
    for first in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        keys = first + tl.arange(0, TILE)
        at, inside = head + keys[:, None] * DIM, keys[:, None] < length
        scores = tl.dot(queries, tl.trans(tl.load(k + at, inside, 0.0))) * scale
        scores = tl.where(keys[None, :] <= rows, scores, -float("inf"))
        new_largest = tl.maximum(largest, tl.max(scores, 1))
        weights = tl.exp(scores - new_largest[:, None])
        fading = tl.exp(largest - new_largest)
        total = total * fading + tl.sum(weights, 1)
        values = tl.load(v + at, inside, 0.0)
        sums = tl.dot(weights.to(values.dtype), values, sums * fading[:, None])
        largest = new_largest
    tl.store(out + head + rows * DIM, sums / total[:, None], rows < length)


# The types of each kernel's arguments, how many of them are multiples of 16, and its constants.
KERNELS = [
    (gemm, ["*fp16"] * 3 + ["i32"] * 3, 6, {"SIDE": 64, "DEPTH": 32}),
    (softmax, ["*fp16", "*fp32", "i32"], 2, {"WIDTH": 1024}),
    (attention, ["*bf16"] * 3 + ["*fp32", "i32", "fp32"], 4, {"DIM": 64, "TILE": 64}),
]

for arch in sys.argv[2:]:
    lanes = 64 if arch.startswith("gfx9") else 32
    for kernel, types, aligned, constants in KERNELS:
        signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants), strict=True))
        hints = {
            (i,): [["tt.divisibility", 16]] + [["tt.pointer_range", 32]] * ("*" in types[i])
            for i in range(aligned)
        }
        source = ASTSource(kernel, signature, constants, hints)
        compiled = triton.compile(source, GPUTarget("hip", arch, lanes), {"num_warps": 4})
        stem = Path(sys.argv[1], f"{arch}.{compiled.name}.hsaco")
        stem.write_bytes(compiled.asm["hsaco"])
        sizes = {"threads": 4 * lanes, "lds": compiled.metadata.shared}
        stem.with_suffix(".json").write_text(json.dumps(sizes))
