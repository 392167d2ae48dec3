"""validate passes on each sim: device, checked, and with the device tests reaches most of what ships."""

import re
from collections import defaultdict

from project import BUILD, INSTANCES, KERNEL_BUILD, build_of, lanekit, run, tool
from simulating import each_amd_target


def addresses_in(code, name):
    """Those of the kernel's instructions, without the padding after it."""
    symbols = run(tool("llvm-nm-22"), "--print-size", code).stdout
    start, size = (
        int(word, 16) for word in re.search(rf"(\w+) (\w+) T {name}$", symbols, re.M).groups()
    )
    listing = run(tool("llvm-objdump-22"), "--disassemble", code).stdout
    found = (int(word, 16) for word in re.findall(r"// (\w{12}):", listing))
    return {address for address in found if start <= address < start + size}


@each_amd_target
def test_the_checked_runs_reach_nine_tenths_of_the_instructions(tmp_path, arch):
    tool("clang-22")
    log = {"LKI_SIM_COVERAGE": str(tmp_path / "reached")}
    done = lanekit("validate", f"--device=sim:{arch}", "--check", env=log)
    assert done.stdout.count(" ok\n") >= 16 and not done.stderr
    for program in "operations_test", "attention_test":
        run(BUILD / "tests" / program, f"sim:{arch}", env=log)
    reached = defaultdict(set)
    for _, name, *addresses in map(str.split, (tmp_path / "reached").read_text().splitlines()):
        reached[name] |= {int(word, 16) for word in addresses}

    counts = {}
    for name in (source.stem for source in INSTANCES):
        shipped = addresses_in(KERNEL_BUILD / "kernels" / build_of(arch) / f"{name}.hsaco", name)
        assert reached[name] <= shipped
        counts[name] = len(reached[name]), len(shipped)
    run_count, total = map(sum, zip(*counts.values(), strict=True))
    figure = (
        f"sim:{arch} ran {run_count:,} of {total:,} shipped instructions: {run_count / total:.1%}"
    )
    (BUILD / f"coverage.{arch}.txt").write_text(figure + "\n")
    assert run_count >= 0.9 * total, (figure, counts)
