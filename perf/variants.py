"""What a variant of a GEMM costs a sweep, beside Triton's compilation of the same tile, for gfx942,
in one run: scripts/bench variants."""

import json
import sys
import tempfile

from compile_time import triton_seconds
from timing import ROOT, output_of

from lanekit_perf.tables import text_table

RUNS = 5


def one_run(cache: str) -> dict[str, float]:
    environment = {"LANEKIT_CACHE": cache, "PYTHONPATH": f"{sys.argv[1]}/python"}
    found = json.loads(output_of([sys.executable, ROOT / "perf/one_variant.py"], environment))
    return dict(found)


def main() -> None:
    cold, warm = [], []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as cache:
            cold.append(one_run(cache))
            warm.append(one_run(cache))
    first, later = triton_seconds()
    compiling, hit = (min(run["compile"] for run in runs) for runs in (cold, warm))
    both = min(run["compile"] + run["model"] for run in cold)
    rows = [
        ("Triton's compilation, a process's first", first),
        ("Triton's compilation, uncached in a warm process", later),
        ("lanekit.compile, with an empty cache", compiling),
        ("that, and modelling 4096³", both),
        ("lanekit.compile from the cache, a process's first", hit),
    ]
    lines = [
        (name, f"{each:.4f}", f"{each / first:.3f}", f"{each / later:.3f}") for name, each in rows
    ]
    print(text_table(("", "CPU s", "of Triton's first", "of its warm"), lines, "<>>>"))
    print(f"A cache hit takes 1/{compiling / hit:.0f} of a compilation.")


if __name__ == "__main__":
    main()
