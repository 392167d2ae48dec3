"""Compiles and models one GEMM for perf/variants.py, and prints the CPU seconds of each."""

import json
import resource

from timing import ROOT

import lanekit


def clock() -> float:
    both = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in both)


device = lanekit.Device("sim:gfx942")
a, b = (lanekit.Array((4096, 4096), "bf16", device) for _ in range(2))
start = clock()
source = ROOT / "device/gemm/gemm_bf16_large.c"
(kernel,) = lanekit.compile(source, includes=[ROOT / "device"], device=device)
compiled = clock()
with device.model(run=False):
    lanekit.gemm(a, b, transpose_b=True, instance=kernel)
print(json.dumps({"compile": compiled - start, "model": clock() - compiled}))
