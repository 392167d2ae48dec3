"""The ways in which Triton may do a job. The benchmark takes the fastest for each case."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from lanekit_perf.targets import TARGETS

TYPE_BYTES = {"f32": 4, "f16": 2, "bf16": 2, "e4m3": 1, "e4m3fnuz": 1}
Pairs = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Job:
    arch: str
    operation: str
    type: str
    sizes: tuple[int, ...]
    causal: bool = False

    @property
    def out_type(self) -> str:
        return "bf16" if TYPE_BYTES[self.type] == 1 else self.type

    @property
    def is_cdna(self) -> bool:
        return self.arch.startswith("gfx9")

    @property
    def chiplets(self) -> int:
        return 8 if self.arch in ("gfx942", "gfx950") else 1

    @property
    def units(self) -> int:
        return TARGETS[self.arch].peak.compute_units


@dataclass(frozen=True)
class Variant:
    arch: str
    kernel: str
    type: str
    out_type: str
    constants: Pairs
    options: Pairs
    multiples_of_16: tuple[str, ...]


@dataclass(frozen=True)
class Tensor:
    name: str
    type: str
    count: int


@dataclass(frozen=True)
class Launch:
    variant: Variant
    grid: tuple[int, int]
    arguments: tuple[Tensor | int | float, ...]


Plan = tuple[Launch, ...]


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def launch(
    job: Job,
    kernel: str,
    grid: tuple[int, int],
    arguments: dict[str, Tensor | int | float],
    settings: dict[str, int],
) -> Launch:
    """Settings in capitals are the kernel's constants, and the others the compiler's options."""
    outputs = [
        v.type for k, v in arguments.items() if isinstance(v, Tensor) and k.startswith("out")
    ]
    sizes = "n", "k", "part_k", "count", "length", "part_keys"  # alignment matters to these
    variant = Variant(
        *(job.arch, kernel, job.type, outputs[0]),
        tuple(pair for pair in settings.items() if pair[0].isupper()),
        tuple(pair for pair in settings.items() if not pair[0].isupper()),
        tuple(k for k, v in arguments.items() if k in sizes and isinstance(v, int) and v % 16 == 0),
    )
    return Launch(variant, grid, tuple(arguments.values()))


# Tile, waves, stages, and the side of the MFMA.
# fmt: off
CDNA_TILES = [
    (256, 256, 64, 8, 2, 16), (256, 256, 64, 8, 2, 32), (256, 256, 32, 8, 2, 16),
    (256, 256, 32, 8, 3, 16), (256, 256, 64, 4, 2, 16), (256, 128, 64, 8, 2, 16),
    (256, 128, 64, 8, 3, 16), (256, 128, 32, 4, 2, 16), (256, 128, 32, 4, 2, 32),
    (128, 256, 64, 8, 2, 16), (128, 128, 64, 4, 2, 16), (128, 128, 64, 4, 2, 32),
    (128, 128, 64, 8, 3, 16), (128, 128, 128, 8, 2, 16), (128, 64, 64, 4, 2, 16),
    (128, 64, 128, 4, 2, 16), (64, 64, 128, 4, 2, 16), (64, 64, 128, 4, 3, 16),
    (64, 32, 256, 4, 2, 16),
]
RDNA_TILES = [
    (256, 128, 32, 8, 1, 16), (256, 128, 32, 8, 2, 16), (256, 128, 64, 8, 1, 16),
    (128, 128, 32, 4, 1, 16), (128, 128, 32, 4, 2, 16), (128, 128, 32, 8, 2, 16),
    (128, 128, 64, 4, 1, 16), (128, 128, 64, 8, 2, 16), (128, 64, 32, 4, 2, 16),
    (128, 64, 64, 4, 2, 16), (64, 64, 64, 4, 2, 16),
]
THIN_TILES = [
    (16, 16, 256, 1, 2, 16), (16, 16, 512, 2, 2, 16), (16, 32, 256, 2, 2, 16),
    (16, 32, 256, 2, 3, 16), (16, 64, 128, 4, 2, 16), (16, 64, 256, 4, 1, 16),
    (16, 64, 256, 4, 2, 16), (16, 128, 128, 4, 2, 16),
]
# Queries, keys, waves, stages, and the side of the MFMA.
CDNA_PREFILL = [
    (256, 64, 8, 2, 32), (256, 64, 8, 1, 32), (128, 64, 4, 1, 32), (128, 64, 4, 2, 32),
    (128, 64, 4, 1, 16), (128, 128, 4, 1, 32), (128, 32, 4, 2, 32), (64, 64, 4, 1, 16),
]
RDNA_PREFILL = [
    (128, 64, 8, 1, 16), (128, 32, 8, 1, 16), (128, 32, 4, 1, 16), (64, 64, 4, 1, 16),
    (64, 32, 4, 1, 16), (64, 32, 4, 2, 16),
]
# Keys, waves and stages.
DECODE = [(32, 1, 2), (64, 2, 2), (64, 4, 1), (64, 4, 2), (128, 4, 1), (128, 4, 2)]
# fmt: on


def matrix_options(job: Job, waves: int, stages: int, side: int) -> dict[str, int]:
    options = {"num_warps": waves, "num_stages": stages}
    if job.is_cdna:  # Two of gfx942's MFMAs take one read of 16 bytes.
        options |= {"matrix_instr_nonkdim": side, "kpack": 2 if job.arch == "gfx942" else 1}
    return options


def splits(job: Job, blocks: int, steps: int) -> set[int]:
    """The steps of each part, for no split and for those that make one to eight blocks a CU."""
    wanted = [1] + [min(32, steps, max(1, job.units * each // blocks)) for each in (1, 2, 4, 8)]
    return {ceil_div(steps, parts) for parts in wanted}


def gemm_plans(job: Job) -> Iterator[Plan]:
    m, n, k = job.sizes
    a, b = Tensor("a", job.type, m * k), Tensor("b", job.type, n * k)
    c = Tensor("out", job.out_type, m * n)
    tiles = THIN_TILES if m <= 16 else CDNA_TILES if job.is_cdna else RDNA_TILES
    for tile_m, tile_n, depth, waves, stages, side in tiles:
        tile_k = depth * 2 // TYPE_BYTES[job.type]
        if k % tile_k:
            continue
        # Only the f8f6f4 instructions reach gfx950's fp8 peak. That of side 16 needs a K of 128.
        if job.arch == "gfx950" and job.type == "e4m3" and tile_k < 128:
            side = 32
        blocks = ceil_div(m, tile_m) * ceil_div(n, tile_n)
        settings = {"M": tile_m, "N": tile_n, "K": tile_k, "CHIPLETS": job.chiplets}
        settings |= matrix_options(job, waves, stages, side)
        for steps in splits(job, blocks, k // tile_k) if m <= 16 else [k // tile_k]:
            parts = ceil_div(k, steps * tile_k)
            sums = Tensor("parts", "f32", parts * m * n) if parts > 1 else c
            operands = {"in_a": a, "in_b": b, "out_c": sums}
            sizes = {"m": m, "n": n, "k": k, "part_k": steps * tile_k}
            main = launch(job, "gemm", (blocks, parts), {**operands, **sizes}, settings)
            adding = launch(
                *(job, "add_parts", (ceil_div(m * n, 256), 1)),
                {"f32_parts": sums, "out_c": c, "count": m * n, "parts": parts},
                {"WIDTH": 256, "PARTS": power_of_two(parts), "num_warps": 1 if parts < 8 else 4},
            )
            yield (main, adding) if parts > 1 else (main,)


def attention_plans(job: Job) -> Iterator[Plan]:
    batch, heads, kv_heads, q_length, kv_length, dim = job.sizes
    queries, keys = batch * heads * q_length * dim, batch * kv_heads * kv_length * dim
    out = Tensor("out", job.type, queries)
    tensors = {"in_q": Tensor("q", job.type, queries), "in_k": Tensor("k", job.type, keys)}
    tensors |= {"in_v": Tensor("v", job.type, keys), "out_o": out}
    group, scale = heads // kv_heads, math.log2(math.e) / math.sqrt(dim)
    for tile_keys, waves, stages in DECODE if q_length == 1 else []:
        for steps in splits(job, batch * kv_heads, kv_length // tile_keys):
            parts = ceil_div(kv_length, steps * tile_keys)
            partial = {"f32_parts": Tensor("parts", "f32", parts * queries)}
            partial |= {"f32_levels": Tensor("levels", "f32", parts * batch * heads)}
            sizes = {"group": group, "kv_length": kv_length, "part_keys": steps * tile_keys}
            main = launch(
                *(job, "decode", (batch * kv_heads, parts)),
                {**tensors, **partial, **sizes, "real_scale": scale},
                {"N": tile_keys, "DIM": dim} | matrix_options(job, waves, stages, 16),
            )
            merging = launch(
                *(job, "merge_parts", (batch * heads, 1)),
                {**partial, "out_o": out, "parts": parts},
                {"DIM": dim, "PARTS": power_of_two(parts), "num_warps": 1 if parts < 8 else 4},
            )
            yield (main, merging) if parts > 1 else (main,)
    tiles = [] if q_length == 1 else CDNA_PREFILL if job.is_cdna else RDNA_PREFILL
    for (tile_m, tile_n, waves, stages, side), heads_first in itertools.product(tiles, (0, 1)):
        sizes = {"heads": batch * heads, "group": group, "q_length": q_length}
        sizes |= {"kv_length": kv_length, "heads_first": heads_first}
        settings = {"M": tile_m, "N": tile_n, "DIM": dim, "CAUSAL": int(job.causal)}
        settings |= {"CHIPLETS": job.chiplets} | matrix_options(job, waves, stages, side)
        settings |= {"waves_per_eu": 2} if job.is_cdna else {}
        grid = batch * heads * ceil_div(q_length, tile_m), 1
        yield (launch(job, "prefill", grid, {**tensors, **sizes, "real_scale": scale}, settings),)


def row_plans(job: Job) -> Iterator[Plan]:
    rows, length = job.sizes
    arguments: dict[str, Tensor | int | float] = {"in_x": Tensor("x", job.type, rows * length)}
    is_norm = job.operation == "rmsnorm"
    arguments |= {"in_weights": Tensor("weights", job.type, length)} if is_norm else {}
    arguments |= {"out_y": Tensor("out", job.type, rows * length), "length": length}
    arguments |= {"real_epsilon": 1e-5} if is_norm else {}
    for waves in 1, 2, 4, 8, 16:
        settings = {"WIDTH": power_of_two(length), "num_warps": waves}
        yield (launch(job, job.operation, (rows, 1), arguments, settings),)


def plans_for(job: Job) -> list[Plan]:
    kinds = {"gemm": gemm_plans, "attention": attention_plans}
    return list(kinds.get(job.operation, row_plans)(job))


def describe(plan: Plan) -> str:
    main = plan[0]
    settings = dict(main.variant.constants + main.variant.options)
    words = ["x".join(str(settings[name]) for name in "MNK" if name in settings)]
    names = {"num_warps": "waves", "num_stages": "stages", "matrix_instr_nonkdim": "MFMA"}
    words += [f"{word} {settings[name]}" for name, word in names.items() if name in settings]
    return ", ".join(filter(None, [*words, f"parts {main.grid[1]}" * (len(plan) > 1)]))
