"""The GEMM and the softmax beside Composable Kernel's, as machine code for gfx942 and as compile
time: scripts/bench ck_table. CK's figures were taken separately, with clang 22."""

import tempfile
from pathlib import Path

from timing import ROOT, Command, cpu_seconds, kernel_build, output_of

from lanekit_perf.isa.amd import read_amd
from lanekit_perf.isa.kernel import Kernel
from lanekit_perf.tables import text_table

ROUNDS = 7
GEMM = ROOT / "device/gemm/gemm_f16_256x128x32.c"
SOURCES = {
    "empty.hip": "#include <hip/hip_runtime.h>\n__global__ void empty() {}\n",
    "bare.c": "__attribute__((amdgpu_kernel)) void empty(int args) {}\n",
    "empty.c": "#include <lanekit/device.h>\nLK_KERNEL(empty, int, args, 64) {}\n",
}


def kernels_of(source: Path, folder: Path) -> list[Kernel]:
    for step in kernel_build("gfx942", source, folder / "out"):
        output_of(step)
    return read_amd(folder / "out")


def compile_times(folder: Path) -> dict[str, float]:
    """The least of each, taken by turns so that a busy moment falls on all alike."""
    for name, text in SOURCES.items():
        (folder / name).write_text(text)
    out = folder / "out"
    hipcc: Command = ["hipcc", "--offload-arch=gfx90a", "-O3", folder / "empty.hip", "-o", out]
    commands: dict[str, list[Command]] = {
        "genco": [[*hipcc, "--genco"]],
        "whole": [[*hipcc, "-c"]],
        "bare": kernel_build("gfx942", folder / "bare.c", out),
        "included": kernel_build("gfx942", folder / "empty.c", out),
        "quickstart": kernel_build("gfx942", ROOT / "examples/quickstart/reverse.c", out),
        "gemm": kernel_build("gfx942", GEMM, out),
        "fused": kernel_build("gfx942", GEMM.with_stem(f"{GEMM.stem}_fused"), out),
    }
    rounds = [
        {name: cpu_seconds(*steps, runs=1) for name, steps in commands.items()}
        for _ in range(ROUNDS)
    ]
    return {name: min(each[name] for each in rounds) for name in commands}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        (gemm,) = kernels_of(GEMM, Path(name))
        softmaxes = sorted((ROOT / "device/softmax").glob("softmax_*.c"))
        barriers = max(k.barriers for source in softmaxes for k in kernels_of(source, Path(name)))
        times = compile_times(Path(name))
    if "32x32x8" not in gemm.matrix_instruction:
        raise SystemExit(
            f"the GEMM uses {gemm.matrix_instruction}, so its counts are not like CK's"
        )
    others = 32 * (gemm.loop_instructions / gemm.mix["matrix"] - 1)
    figures = [
        ("other instructions in the main loop, per 32 MFMAs", others, "52 to 55", 49),
        ("VGPRs and AGPRs", gemm.vgprs, "214 to 218", 200),
        (
            "compile time, of hipcc --genco on an empty kernel",
            times["gemm"] / times["genco"],
            "20 to 40",
            0.5,
        ),
        ("compile time, of hipcc -c on an empty kernel", times["gemm"] / times["whole"], "", 0.5),
        ("barriers in softmax", barriers, "15", 4),
    ]
    rows = [
        (label, f"{ours:.3g}", theirs, most, "holds" if ours <= most else "MISSED")
        for label, ours, theirs, most in figures
    ]
    print(text_table(("", "lanekit", "CK", "at most", ""), rows, "<>>><"), end="\n\n")
    costs = {
        "hipcc --genco, an empty kernel": times["genco"],
        "hipcc -c, an empty kernel": times["whole"],
        "including <lanekit/device.h>": times["included"] - times["bare"],
        "the quickstart's code object": times["quickstart"],
        "the GEMM's code object": times["gemm"],
        "the same with every fused epilogue": times["fused"],
    }
    lines = [
        (label, *(f"{seconds / unit:.2f}" for unit in (1, times["genco"], times["whole"])))
        for label, seconds in costs.items()
    ]
    print(text_table(("", "CPU s", "of --genco", "of -c"), lines, "<>>>"))


if __name__ == "__main__":
    main()
