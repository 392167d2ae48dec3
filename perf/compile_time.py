"""Compile times beside hipcc's for an empty kernel, in one run: scripts/bench compile_time."""

import tempfile
from pathlib import Path

from timing import Command, cpu_seconds

ROOT = Path(__file__).resolve().parent.parent
CLANG = "clang-22 -std=c11 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -ffreestanding -O3"
SOURCES = {
    "empty.hip": "#include <hip/hip_runtime.h>\n__global__ void empty() {}\n",
    "empty.c": "#include <lanekit/device.h>\nLK_KERNEL(empty, int, args, 64) {}\n",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in SOURCES.items():
            (folder / file).write_text(text)
        output: Command = ["-o", folder / "out"]
        hipcc = cpu_seconds(
            ["hipcc", "--offload-arch=gfx90a", "-O3", "--genco", folder / "empty.hip", *output]
        )
        print(f"{'CPU seconds to a code object':44}{'':6}  against hipcc")
        print(f"{'hipcc, an empty kernel':44}{hipcc:6.3f}")
        for label, source in {
            "an empty kernel with <lanekit/device.h>": folder / "empty.c",
            "the quickstart": ROOT / "examples/quickstart/reverse.c",
            "gemm_f16_256x128x32": ROOT / "device/instances/gemm_f16_256x128x32.c",
        }.items():
            seconds = cpu_seconds([*CLANG.split(), f"-I{ROOT}/include", source, *output])
            print(f"{label:44}{seconds:6.3f}  {seconds / hipcc:.3f}")


if __name__ == "__main__":
    main()
