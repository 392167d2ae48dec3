"""The tutorial's double-buffered GEMM beside the shipped one, on the timing model, in one run:
scripts/bench tutorial_gemm [ARCH...]."""

import sys

from timing import ROOT

import lanekit
from lanekit_perf.tables import text_table
from lanekit_perf.targets import TARGETS

SIDES = 4096, 8192


def compare(arch: str, side: int) -> tuple[object, ...]:
    device = lanekit.Device(f"sim:{arch}")
    (kernel,) = lanekit.compile(ROOT / "examples/tutorial/pipelined.c", device=device)
    a, b, c = (lanekit.Array((side, side), dtype, device) for dtype in ("f16", "f16", "f32"))
    tile = 256 if arch.startswith("gfx9") else 128
    with device.model(run=False) as tutorial:
        kernel((side // tile) ** 2, c=c, a=a, b=b, m=side, n=side, k=side)
    with device.model(run=False) as shipped:
        lanekit.gemm(a, b, transpose_b=True, out=c)
    times = (f"{1e3 * each.seconds:.3f}" for each in (tutorial, shipped))
    return TARGETS[arch].peak.product, side, *times, f"{tutorial.seconds / shipped.seconds:.2f}"


def main() -> None:
    rows = [compare(arch, side) for arch in sys.argv[2:] or ["gfx942"] for side in SIDES]
    header = "part", "M, N and K", "the tutorial's modelled ms", "the shipped one's", "ratio"
    print(text_table(header, rows, "<>>>>"))


if __name__ == "__main__":
    main()
