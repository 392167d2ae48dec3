"""A block's sum of 256 floats beside rocPRIM's, as machine code and compile time, in one run:
scripts/bench beside_rocprim. It is for gfx90a, the newest that Debian's hipcc knows."""

import tempfile
from pathlib import Path

from timing import ROOT, Command, cpu_seconds, kernel_build

from lanekit_perf.isa.amd import read_amd
from lanekit_perf.tables import text_table

OURS = """#include <lanekit/device.h>
typedef struct { const float *in; float *out; } sum_args;
LK_KERNEL(sum, sum_args, args, 256)
{
    LK_BLOCK_SCRATCH(scratch, 256);
    float total = lk_block_reduce(&scratch, lk_add, args.in[lk_block_id(LK_X) * 256 + lk_thread_id()]);
    if (lk_thread_id() == 0)
        args.out[lk_block_id(LK_X)] = total;
}
"""
THEIRS = """#include <hip/hip_runtime.h>
#include <rocprim/block/block_reduce.hpp>
__global__ __launch_bounds__(256) void sum(const float *in, float *out)
{
    using reduction = rocprim::block_reduce<float, 256>;
    __shared__ reduction::storage_type scratch;
    float total;
    reduction().reduce(in[blockIdx.x * 256 + threadIdx.x], total, scratch);
    if (threadIdx.x == 0)
        out[blockIdx.x] = total;
}
"""
HIPCC: Command = ["hipcc", "-x", "hip", "-std=c++17", "--genco", "--offload-arch=gfx90a", "-O3"]


def main() -> None:
    rows, times = [], []
    with tempfile.TemporaryDirectory() as folder:
        source, code = Path(folder, "sum.c"), Path(folder, "sum.hsaco")
        hipcc: list[Command] = [[*HIPCC, f"-I{ROOT}/include", source, "-o", code]]
        for name, steps, text in (
            ("rocPRIM, by hipcc", hipcc, THEIRS),
            ("lanekit, by hipcc", hipcc, OURS),
            ("lanekit, by clang 22 as C", kernel_build("gfx90a", source, code), OURS),
        ):
            source.write_text(text)
            times.append(cpu_seconds(*steps))
            (k,) = read_amd(code)
            counts = (k.instructions, k.mix["lds"], k.barriers, k.vgprs)
            rows.append((name, *counts, f"{times[-1]:.2f}", f"{times[-1] / times[0]:.2f}"))
    header = ("", "instructions", "of LDS", "barriers", "VGPRs", "CPU s", "of rocPRIM's")
    print(text_table(header, rows, "<>>>>>>"))


if __name__ == "__main__":
    main()
