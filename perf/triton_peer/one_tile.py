"""Compiles a Triton GEMM for gfx942, which needs no GPU. compile_time.py runs this in Triton's own
environment, and reads the CPU seconds of each compilation as JSON."""

import json
import time

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def gemm(a, b, c, k, lda, ldb, ldc, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    """Both operands are contiguous in k. Sizes are whole tiles, so that nothing is masked."""
    rows = tl.program_id(0) * M + tl.arange(0, M)
    columns = tl.program_id(1) * N + tl.arange(0, N)
    a_offsets = rows[:, None] * lda + tl.arange(0, K)[None, :]
    b_offsets = columns[None, :] * ldb + tl.arange(0, K)[:, None]
    sums = tl.zeros((M, N), tl.float32)
    for _ in range(k // K):
        sums = tl.dot(tl.load(a + a_offsets), tl.load(b + b_offsets), sums)
        a += K
        b += K
    tl.store(c + rows[:, None] * ldc + columns[None, :], sums.to(tl.bfloat16))


TILE = {"M": 256, "N": 256, "K": 64}
SIGNATURE = (
    dict.fromkeys("abc", "*bf16")
    | dict.fromkeys(("k", "lda", "ldb", "ldc"), "i32")
    | dict.fromkeys(TILE, "constexpr")
)
# What Triton's launcher finds out about aligned tensors under 2 GiB.
HINTS = {(i,): [["tt.divisibility", 16]] + [["tt.pointer_range", 32]] * (i < 3) for i in range(7)}

OPTIONS = {"num_warps": 8, "num_stages": 2, "matrix_instr_nonkdim": 16, "kpack": 2}

times = []
for _ in range(4):
    start = time.process_time()
    triton.compile(ASTSource(gemm, SIGNATURE, TILE, HINTS), GPUTarget("hip", "gfx942", 64), OPTIONS)
    times.append(time.process_time() - start)
print(json.dumps(times))
