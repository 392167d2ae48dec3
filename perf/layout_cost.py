"""A copy through a padded, merged and swizzled layout beside the same one indexed by hand, as
machine code for gfx942: scripts/bench layout_cost."""

import tempfile
from pathlib import Path

from timing import ROOT, kernel_build, output_of

from lanekit_perf.isa.amd import read_amd


def main() -> None:
    source = ROOT / "tests/machine_code/layout_copy.c"
    with tempfile.TemporaryDirectory() as folder:
        code = Path(folder, "copy.hsaco")
        for name, flags in (("through a layout", []), ("indexed by hand", ["-DBY_HAND"])):
            for step in kernel_build("gfx942", source, code, *flags):
                output_of(step)
            (kernel,) = read_amd(code)
            print(f"{name}: {kernel.instructions} instructions, {kernel.vgprs} VGPRs")


if __name__ == "__main__":
    main()
