"""The instructions of the GEMM's main loop on gfx942: scripts/bench main_loop."""

import re
import sys
from pathlib import Path

from timing import output_of


def innermost_loops(disassembly: str) -> list[list[str]]:
    """The instructions from each label to the first branch back to it."""
    loops = []
    for label in re.finditer(r"^\w+ <(L\d+)>:\n", disassembly, re.M):
        back = re.search(rf"\ts_c?branch\w* {label[1]}\b.*\n", disassembly[label.end() :])
        if back:
            loops.append(re.findall(r"^\t(\w+)", disassembly[label.end() :][: back.end()], re.M))
    return loops


def main() -> None:
    code = Path(sys.argv[1], "kernels/gfx942/gemm_f16_256x128x32.hsaco")
    loops = innermost_loops(output_of(["llvm-objdump-22", "-d", "--symbolize-operands", code]))
    loop = min((each for each in loops if any("mfma" in name for name in each)), key=len)
    matrix = sum("mfma" in name for name in loop)
    registers = re.findall(r"\.vgpr_count: +(\d+)", output_of(["llvm-readelf-22", "--notes", code]))
    print(
        f"{len(loop) - matrix} other instructions per {matrix} MFMAs; {registers[0]} VGPRs and AGPRs"
    )


if __name__ == "__main__":
    main()
