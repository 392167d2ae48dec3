"""The row kernels' bandwidth as a share of a copy's, on the timing model, in one run."""

import argparse
import functools
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from lanekit_perf.lanekit import bench
from lanekit_perf.tables import text_table
from lanekit_perf.targets import TARGETS

PARTS = ["gfx942", "gfx950", "gfx1100"]
ELEMENT_BYTES = {"f32": 4, "bf16": 2, "f16": 2}
TENSOR_BYTES = 1 << 28
ONE_ROW = 0
LONG_ROW = 1 << 17
BUILD = Path(sys.argv[1])


class Work(NamedTuple):
    command: str
    tensors: int  # It reads or writes this many tensors of the rows' shape and type,
    bytes_out: int = 0  # and writes this many more bytes for each element.


WORKS = [
    Work("softmax", 2),
    Work("rmsnorm", 2),
    Work("layernorm", 2),
    Work("scan", 2),
    Work("reduce --op=sum", 1),
    Work("reduce --op=max", 1),
    Work("reduce --op=argmax", 1),
    # A layer keeps the sum. With --result=sum, the command writes it as well as the other results.
    Work("add-rmsnorm --result=sum", 4),
    Work("add-rmsnorm --result=sum --to=i8", 3, 1),
    Work("add-rmsnorm --result=sum --to={fp8}", 3, 1),
    Work("add-rmsnorm --to={fp8}", 2, 1),
]


@functools.cache
def milliseconds(arch: str, command: str, dtype: str, rows: int, columns: int) -> float:
    command = command.format(fp8="e4m3fnuz" if arch == "gfx942" else "e4m3")
    words = [*command.split(), f"--dtype={dtype}", f"--shape={rows},{columns}"]
    outcome = bench(BUILD / "lanekit", [*words, f"--device=sim:{arch}", "--model"], tuned=False)
    if outcome.status != 0:
        raise SystemExit(f"{' '.join(words)}: {outcome.message}")
    return outcome.rows[0].time


def share_of_copy(arch: str, work: Work, dtype: str, columns: int) -> float:
    """Counts each byte once, however often the kernel reads it."""
    size = ELEMENT_BYTES[dtype]
    columns = columns or TENSOR_BYTES // size
    rows = TENSOR_BYTES // size // columns
    ours = milliseconds(arch, work.command, dtype, rows, columns) / (rows * columns)
    copy = milliseconds(arch, "copy", dtype, 1, TENSOR_BYTES // size) / (TENSOR_BYTES // size)
    return (work.tensors * size + work.bytes_out) / ours / (2 * size / copy)


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench rows", description=__doc__)
    parser.add_argument("--arch", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--types", nargs="+", choices=ELEMENT_BYTES, default=list(ELEMENT_BYTES))
    parser.add_argument(
        "--columns",
        nargs="+",
        type=int,
        default=[128, 8192, ONE_ROW],
        help=f"the lengths of the rows; {ONE_ROW} makes the whole tensor one row",
    )
    arguments = parser.parse_args(sys.argv[2:])
    if not all(0 <= columns <= TENSOR_BYTES // 4 for columns in arguments.columns):
        parser.error(f"--columns takes numbers from 0 to {TENSOR_BYTES // 4}")
    products = [TARGETS[arch].peak.product for arch in arguments.arch]

    def shares(work: Work, dtype: str) -> tuple[str, ...]:
        cells = (
            " / ".join(f"{share_of_copy(arch, work, dtype, n):.2f}" for n in arguments.columns)
            for arch in arguments.arch
        )
        return work.command.format(fp8="fp8"), dtype, *cells

    def microseconds(work: Work) -> tuple[str, ...]:
        times = (milliseconds(arch, work.command, "f32", 1, LONG_ROW) for arch in arguments.arch)
        return work.command.format(fp8="fp8"), *(f"{1000 * time:.1f}" for time in times)

    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(shares, work, dtype) for work in WORKS for dtype in arguments.types]
        long_rows = list(pool.map(microseconds, WORKS))
    lengths = " / ".join(f"rows of {n}" if n else "one row" for n in arguments.columns)
    print(f"Modelled bandwidth over a copy's, on {TENSOR_BYTES >> 20} MiB in {lengths}:")
    right = ">" * len(products)
    print(text_table(("", "", *products), [job.result() for job in jobs], "<<" + right), end="\n\n")
    print(f"Modelled microseconds for one row of {LONG_ROW} in f32:")
    print(text_table(("", *products), long_rows, "<" + right))


if __name__ == "__main__":
    main()
