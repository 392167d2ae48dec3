"""Triton's side of the comparison. These run in Triton's own environment. An argument's name says
its type: see compiler.py."""

import triton
import triton.language as tl


@triton.jit
def by_chiplet(block, blocks, CHIPLETS: tl.constexpr):
    """Blocks are dealt to the chiplets in turn. This gives each chiplet a run of neighbours."""
    chiplet = block % CHIPLETS
    return chiplet * (blocks // CHIPLETS) + min(chiplet, blocks % CHIPLETS) + block // CHIPLETS


@triton.jit
def gemm(
    in_a, in_b, out_c, m, n, k, part_k,
    M: tl.constexpr, N: tl.constexpr, K: tl.constexpr, CHIPLETS: tl.constexpr,
):  # fmt: skip
    """B is N x K, and K is whole steps. Along y, blocks take parts of K, and each writes a C."""
    tl.assume(m > 0)
    tl.assume(n > 0)
    tl.assume(k > 0)
    GROUP: tl.constexpr = 4
    tiles_m, tiles_n = tl.cdiv(m, M), tl.cdiv(n, N)
    tile = by_chiplet(tl.program_id(0), tiles_m * tiles_n, CHIPLETS)
    first_m = tile // (GROUP * tiles_n) * GROUP
    height = min(tiles_m - first_m, GROUP)
    tile_m = first_m + tile % (GROUP * tiles_n) % height
    tile_n = tile % (GROUP * tiles_n) // height
    tl.assume(tile_m >= 0)
    tl.assume(tile_n >= 0)
    rows, columns = tile_m * M + tl.arange(0, M), tile_n * N + tl.arange(0, N)
    first_k = tl.program_id(1) * part_k
    # Rows past the end repeat earlier ones, so that the loop needs no mask.
    a_offsets = (rows % m)[:, None] * k + tl.arange(0, K)[None, :]
    b_offsets = (columns % n)[None, :] * k + tl.arange(0, K)[:, None]
    in_a += first_k
    in_b += first_k
    sums = tl.zeros((M, N), tl.float32)
    steps = min(part_k, k - first_k) // K
    tl.assume(steps > 0)
    for _ in range(steps):
        sums = tl.dot(tl.load(in_a + a_offsets), tl.load(in_b + b_offsets), sums)
        in_a += K
        in_b += K
    out_c += tl.program_id(1) * m * n
    inside = (rows < m)[:, None] & (columns < n)[None, :]
    tl.store(out_c + rows[:, None] * n + columns[None, :], sums.to(out_c.dtype.element_ty), inside)


@triton.jit
def add_parts(f32_parts, out_c, count, parts, WIDTH: tl.constexpr, PARTS: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    part = tl.arange(0, PARTS)[:, None]
    values = tl.load(f32_parts + part * count + at[None, :], (part < parts) & (at < count), 0.0)
    tl.store(out_c + at, tl.sum(values, 0).to(out_c.dtype.element_ty), at < count)


@triton.jit
def attend(
    sums, total, largest, queries, in_k, in_v, first, end, rows, scale,
    N: tl.constexpr, DIM: tl.constexpr, MASKED: tl.constexpr, CAUSAL: tl.constexpr,
):  # fmt: skip
    """The online softmax over keys `first` to `end`, in powers of two."""
    k_offsets = tl.arange(0, N)[None, :] * DIM + tl.arange(0, DIM)[:, None]
    v_offsets = tl.arange(0, N)[:, None] * DIM + tl.arange(0, DIM)[None, :]
    in_k += first * DIM
    in_v += first * DIM
    for start in range(first, end, N):
        keys = start + tl.arange(0, N)
        if MASKED:
            scores = tl.dot(queries, tl.load(in_k + k_offsets, keys[None, :] < end, 0.0))
            seen = keys[None, :] <= rows[:, None] if CAUSAL else keys[None, :] < end
            scores = tl.where(seen, scores, -float("inf"))
            values = tl.load(in_v + v_offsets, keys[:, None] < end, 0.0)
        else:
            scores = tl.dot(queries, tl.load(in_k + k_offsets))
            values = tl.load(in_v + v_offsets)
        new_largest = tl.maximum(largest, tl.max(scores, 1) * scale)
        weights = tl.exp2(scores * scale - new_largest[:, None])
        fading = tl.exp2(largest - new_largest)
        total = total * fading + tl.sum(weights, 1)
        sums = tl.dot(weights.to(values.dtype), values, sums * fading[:, None])
        largest = new_largest
        in_k += N * DIM
        in_v += N * DIM
    return sums, total, largest


@triton.jit
def prefill(
    in_q, in_k, in_v, out_o, heads, group, q_length, kv_length, heads_first, real_scale,
    M: tl.constexpr, N: tl.constexpr, DIM: tl.constexpr, CAUSAL: tl.constexpr,
    CHIPLETS: tl.constexpr,
):  # fmt: skip
    """Either all heads take their longest tiles first, or each chiplet takes whole heads."""
    tiles = tl.cdiv(q_length, M)
    if heads_first:
        head, tile = tl.program_id(0) % heads, tl.program_id(0) // heads
    else:
        block = by_chiplet(tl.program_id(0), heads * tiles, CHIPLETS)
        head, tile = block // tiles, block % tiles
    first_row = (tiles - 1 - tile) * M
    rows = first_row + tl.arange(0, M)
    offsets = rows[:, None] * DIM + tl.arange(0, DIM)[None, :]
    queries = tl.load(in_q + head * q_length * DIM + offsets, rows[:, None] < q_length, 0.0)
    in_k += head // group * kv_length * DIM
    in_v += head // group * kv_length * DIM
    sums, total = tl.zeros((M, DIM), tl.float32), tl.zeros((M,), tl.float32)
    largest = tl.full((M,), -float("inf"), tl.float32)
    whole = (first_row if CAUSAL else kv_length) // N * N
    end = min(first_row + M, kv_length) if CAUSAL else kv_length
    sums, total, largest = attend(
        sums, total, largest, queries, in_k, in_v, 0, whole, rows, real_scale, N, DIM, False, CAUSAL
    )
    sums, total, largest = attend(
        sums,
        total,
        largest,
        queries,
        in_k,
        in_v,
        whole,
        end,
        rows,
        real_scale,
        N,
        DIM,
        True,
        CAUSAL,
    )
    result = (sums * (1 / total)[:, None]).to(out_o.dtype.element_ty)
    tl.store(out_o + head * q_length * DIM + offsets, result, rows[:, None] < q_length)


@triton.jit
def decode(
    in_q, in_k, in_v, out_o, f32_parts, f32_levels, group, kv_length, part_keys, real_scale,
    N: tl.constexpr, DIM: tl.constexpr,
):  # fmt: skip
    """One query a head. The heads that share keys are the rows of a tile, and along y blocks take
    parts of the keys, each of whole steps."""
    kv_head, part, parts = tl.program_id(0), tl.program_id(1), tl.num_programs(1)
    rows = tl.arange(0, 16)
    heads, inside = kv_head * group + rows, rows[:, None] < group
    queries = tl.load(in_q + heads[:, None] * DIM + tl.arange(0, DIM)[None, :], inside, 0.0)
    sums, total, largest = attend(
        tl.zeros((16, DIM), tl.float32), tl.zeros((16,), tl.float32),
        tl.full((16,), -float("inf"), tl.float32), queries,
        in_k + kv_head * kv_length * DIM, in_v + kv_head * kv_length * DIM,
        part * part_keys, min((part + 1) * part_keys, kv_length), rows, real_scale,
        N, DIM, False, False,
    )  # fmt: skip
    places = heads * parts + part
    offsets, result = places[:, None] * DIM + tl.arange(0, DIM)[None, :], sums / total[:, None]
    if parts == 1:
        tl.store(out_o + offsets, result.to(out_o.dtype.element_ty), inside)
    else:
        tl.store(f32_parts + offsets, result, inside)
        tl.store(f32_levels + places, largest + tl.log2(total), rows < group)


@triton.jit
def merge_parts(f32_parts, f32_levels, out_o, parts, DIM: tl.constexpr, PARTS: tl.constexpr):
    head, part = tl.program_id(0), tl.arange(0, PARTS)
    levels = tl.load(f32_levels + head * parts + part, part < parts, -float("inf"))
    offsets = (head * parts + part)[:, None] * DIM + tl.arange(0, DIM)[None, :]
    values = tl.load(f32_parts + offsets, part[:, None] < parts, 0.0)
    weights = tl.exp2(levels - tl.max(levels, 0))
    result = tl.sum(values * weights[:, None], 0) / tl.sum(weights, 0)
    tl.store(out_o + head * DIM + tl.arange(0, DIM), result.to(out_o.dtype.element_ty))


@triton.jit
def softmax(in_x, out_y, length, WIDTH: tl.constexpr):
    columns, first = tl.arange(0, WIDTH), tl.program_id(0) * length
    row = tl.load(in_x + first + columns, columns < length, -float("inf")).to(tl.float32)
    weights = tl.exp(row - tl.max(row, 0))
    result = weights * (1 / tl.sum(weights, 0))
    tl.store(out_y + first + columns, result.to(out_y.dtype.element_ty), columns < length)


@triton.jit
def rmsnorm(in_x, in_weights, out_y, length, real_epsilon, WIDTH: tl.constexpr):
    columns, first = tl.arange(0, WIDTH), tl.program_id(0) * length
    row = tl.load(in_x + first + columns, columns < length, 0.0).to(tl.float32)
    weights = tl.load(in_weights + columns, columns < length, 0.0).to(tl.float32)
    result = row * tl.rsqrt(tl.sum(row * row, 0) / length + real_epsilon) * weights
    tl.store(out_y + first + columns, result.to(out_y.dtype.element_ty), columns < length)
