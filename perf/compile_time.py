"""Compile times beside hipcc's for an empty kernel, in one run: scripts/bench compile_time."""

import tempfile
from pathlib import Path

from timing import Command, cpu_seconds

ROOT = Path(__file__).resolve().parent.parent
CLANG = "clang-22 -std=c11 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -ffreestanding -O3"
SOURCES = {
    "empty.hip": "#include <hip/hip_runtime.h>\n__global__ void empty() {}\n",
    "bare.c": "__attribute__((amdgpu_kernel)) void empty(int args) {}\n",
    "empty.c": "#include <lanekit/device.h>\nLK_KERNEL(empty, int, args, 64) {}\n",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in SOURCES.items():
            (folder / file).write_text(text)
        output: Command = ["-o", folder / "out"]
        hipcc: Command = ["hipcc", "--offload-arch=gfx90a", "-O3", folder / "empty.hip", *output]
        device_only, whole = cpu_seconds([*hipcc, "--genco"]), cpu_seconds([*hipcc, "-c"])

        def clang(source: Path) -> float:
            return cpu_seconds([*CLANG.split(), f"-I{ROOT}/include", source, *output], runs=15)

        print(f"{'':36}{'CPU s':>7}{'/ --genco':>11}{'/ -c':>7}")
        for label, seconds in {
            "hipcc --genco, an empty kernel": device_only,
            "hipcc -c, an empty kernel": whole,
            "including <lanekit/device.h>": clang(folder / "empty.c") - clang(folder / "bare.c"),
            "the quickstart's code object": clang(ROOT / "examples/quickstart/reverse.c"),
            "gemm_f16_256x128x32's code object": clang(
                ROOT / "device/instances/gemm_f16_256x128x32.c"
            ),
        }.items():
            print(f"{label:36}{seconds:7.3f}{seconds / device_only:11.3f}{seconds / whole:7.3f}")


if __name__ == "__main__":
    main()
