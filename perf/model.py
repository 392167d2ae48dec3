"""What the timing model costs, beside a full run on sim:, in one run: scripts/bench model [ARCH...]."""

import json
import sys
import time
from pathlib import Path

from timing import output_of

from lanekit_perf.tables import text_table


def least_seconds(command: list[str | Path]) -> float:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        output_of(command)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    rows = []
    for arch in sys.argv[2:] or ["gfx942"]:
        start = [f"{sys.argv[1]}/lanekit", "bench", "gemm", "--transpose-b", "--format=jsonl"]
        start.append(f"--device=sim:{arch}")
        launch = json.loads(output_of([*start, "--shape=1024,1024,1024"]))["median_ms"]
        modelled = 1e3 * least_seconds([*start, "--shape=8192,8192,8192", "--model"])
        rows.append((arch, f"{launch:.0f}", f"{modelled:.0f}", f"{modelled / launch:.2f}"))
    header = "", "a launch of 1024³ on all cores, ms", "a command that models 8192³, ms", "ratio"
    print(text_table(header, rows, "<>>>"))


if __name__ == "__main__":
    main()
