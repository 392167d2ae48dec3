"""Reports the registers, LDS, scratch, occupancy and hottest loop of the shipped kernels, or of any
code objects; and for the shipped ones, a roofline bound from the emulator's counts."""

import argparse
import os
import re
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lanekit_perf.files import IS_INSTALLED, PACKAGE, ROOT, project_file, write_whole
from lanekit_perf.isa.amd import read_amd
from lanekit_perf.isa.baseline import compare, read_report, report_text
from lanekit_perf.isa.bounds import bound_of
from lanekit_perf.isa.kernel import KINDS, Kernel
from lanekit_perf.isa.nvidia import read_ptx
from lanekit_perf.isa.tools import llvm, run_tool
from lanekit_perf.lanekit import add_command_option, find_command
from lanekit_perf.measure import count_case
from lanekit_perf.plan import identify, plan
from lanekit_perf.problems import Refusal
from lanekit_perf.spec import Problem, read_spec
from lanekit_perf.tables import text_table
from lanekit_perf.targets import BUILDS, FIRST_CHIPS, TARGETS, without_features

GROUPS = {"all": FIRST_CHIPS, "amd": [name for name in FIRST_CHIPS if TARGETS[name].is_amd]}


def parse_architectures(text: str) -> list[str]:
    names = text.lower().replace("emu:", "").replace(",", " ").split()
    return [arch for name in names for arch in GROUPS.get(name, [without_features(name)])]


def chip_of(name: str) -> str:
    return BUILDS[name].name if name in BUILDS else name


def build_of(name: str) -> str:
    return TARGETS[name].build if name in TARGETS else name


def parse_percentage(text: str) -> float:
    if not re.fullmatch(r"\d+(\.\d+)?%?", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a percentage, such as 5")
    return float(text.removesuffix("%")) / 100


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "lanekit isa-report",
        description=__doc__,
        epilog="Exit status: 0, 1 for a regression, or 2 for bad usage or input.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help=".hsaco, HIP binary, .ptx or folder")
    add(
        "--arch",
        type=parse_architectures,
        action="extend",
        help="a list, amd or all; for shipped kernels, gfx942 or those of --against by default",
    )
    add("--kernel", metavar="TEXT", default="", help="only kernels with this in their names")
    add("-o", "--output", type=Path, metavar="FILE.json", help="save the report, for --against")
    add("--against", type=Path, metavar="FILE.json", help="fail on what is worse than in this")
    add(
        "--tolerance",
        type=parse_percentage,
        default=0,
        metavar="PERCENT",
        help="the growth allowed in registers, LDS and the loop; by default none",
    )
    add("--bounds", type=Path, metavar="SPEC.toml", help="bound these cases, and not the usual")
    add("--no-bounds", action="store_true", help="run nothing on the emulator")
    add_command_option(parser)
    return parser.parse_intermixed_args(words)


def shipped_files(command: Path, architectures: list[str]) -> list[Path]:
    """A build folder also keeps the code of kernels that have since been removed."""
    if IS_INSTALLED:
        return [PACKAGE.parents[2] / "liblanekit.so.0"]
    sources = {path.stem for path in (ROOT / "device").rglob("*.c")}
    files = []
    for arch in architectures:
        found = code_in(command.parent / "kernels" / arch) or code_in(
            command.parent / "kernels" / build_of(arch)
        )
        if not found:
            raise Refusal(f"{command.parent} has no code for {arch}, which needs clang 22 or nvcc")
        files += [path for path in found if path.stem in sources]
    return list(dict.fromkeys(files))


def code_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".hsaco", ".co", ".ptx"))


def read_kernels(files: Iterable[Path], wanted: Iterable[str] = ()) -> list[Kernel]:
    def read(path: Path) -> list[Kernel]:
        return read_ptx(path) if path.suffix in (".ptx", ".cubin") else read_amd(path, set(wanted))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        kernels = [kernel for found in pool.map(read, files) for kernel in found]
    seen: Counter[tuple[str, str]] = Counter()
    for kernel in kernels:
        seen[kernel.arch, kernel.name] += 1
        if (count := seen[kernel.arch, kernel.name]) > 1:
            kernel.name += f" #{count}"
    return kernels


def print_kernels(arch: str, kernels: list[Kernel]) -> None:
    compilers = "; ".join(sorted({kernel.compiler for kernel in kernels} - {""}))
    print(f"{arch}, by {compilers or 'an unknown compiler'}")
    print(
        "Occupancy is in waves per SIMD, and VGPRs take in AGPRs. The mix is of the hottest loop, "
        f"or of all where there is none (-){', in PTX' if arch == 'sm_90' else ''}."
    )
    names = [kernel.name for kernel in kernels]
    if any(name.startswith("_Z") for name in names):
        names = run_tool(llvm("llvm-cxxfilt"), text="\n".join(names)).splitlines()
    header = "threads VGPRs AGPRs SGPRs LDS scratch spills occupancy total loop"
    rows = [
        (
            *(k.threads, k.vgprs, k.agprs, k.sgprs, k.lds_bytes, k.scratch_bytes, k.spills),
            *(k.occupancy, k.instructions, k.loop_instructions if k.has_loop else "-"),
            *(k.mix[kind] for kind in KINDS),
            f"{name} ({k.matrix_instruction})" if k.matrix_instruction else name,
        )
        for k, name in zip(kernels, names, strict=True)
    ]
    # The name is last, since a template's can take a page.
    print(text_table([*header.split(), *KINDS, "kernel"], rows, ">" * 18 + "<"), end="\n\n")


def print_bounds(command: Path, arch: str, problems: list[Problem], kernels: list[Kernel]) -> None:
    rows = []
    for case in plan(command, problems, identify(command, f"emu:{arch}")):
        if case.planned.is_peer or case.planned.is_own:
            continue
        row = count_case(command, case)
        if row.status != "ok":
            raise Refusal(f"{row.case} on emu:{arch}: {row.status}: {row.message}")
        bound = bound_of(row, kernels)
        seconds = bound.least_seconds or float("inf")
        rows.append(
            (
                row.case.removesuffix(" default"),
                *(
                    f"{unit * 1e9:.3g}" if unit < 1e-6 else f"{unit * 1e9:.0f}"
                    for unit in bound.seconds.values()
                ),
                bound.limit,
                f"{row.bytes / seconds * 1e-9:.0f}",
                f"{row.flops / seconds * 1e-12:.1f}",
                row.bank_conflicts,
                f"{(row.useful_bytes or 0) / (row.touched_bytes or 1):.0%}",
            )
        )
    print(
        f"Roofline bounds for {arch} ({TARGETS[arch].peak.product}): upper bounds, not measurements."
    )
    print("From the emulator's counts and data-sheet peaks, with the work spread over every CU.")
    header = ("case", "memory ns", "arithmetic ns", "LDS ns", "bound by", "at most GB/s")
    header_end = ("at most TFLOP/s", "bank conflicts", "of cache lines used")
    print(text_table(header + header_end, rows, "<>>><>>>>"), end="\n\n")


def print_changes(
    earlier: list[Kernel], kernels: list[Kernel], arguments: argparse.Namespace
) -> int:
    changes = compare(earlier, kernels, arguments.tolerance)
    if not changes.compared:
        raise Refusal(f"{arguments.against} has none of these kernels, so nothing was compared")
    for word, lines in (("note", changes.notes), ("better", changes.better)):
        print("".join(f"{word}: {line}\n" for line in lines), end="")
    print("".join(f"REGRESSION: {line}\n" for line in changes.worse), end="")
    print(
        f"{len(changes.worse)} regressions in {changes.compared} kernels, against {arguments.against}"
    )
    return int(bool(changes.worse))


def main(words: list[str]) -> int:
    arguments = parse_arguments(words)
    earlier = read_report(arguments.against) if arguments.against else []
    earlier = [kernel for kernel in earlier if arguments.kernel in kernel.name]
    architectures: list[str] = list(dict.fromkeys(arguments.arch or []))
    problems = []
    if arguments.files:
        if arguments.bounds:
            raise Refusal("--bounds is for shipped kernels, which the emulator can run")
        files = [
            f for path in arguments.files for f in (code_in(path) if path.is_dir() else [path])
        ]
    else:
        architectures = architectures or list(dict.fromkeys(k.arch for k in earlier)) or ["gfx942"]
        architectures = [chip_of(name) for name in architectures]
        if unknown := set(architectures) - set(TARGETS):
            raise Refusal(f"--arch: lanekit has {', '.join(TARGETS)}, and no {min(unknown)}")
        usual = not (arguments.no_bounds or arguments.against or arguments.kernel)
        if arguments.bounds or usual:
            problems = read_spec(arguments.bounds or project_file("perf/sweeps/bounds.toml"))
        command = find_command(arguments.lanekit, [f"emu:{arch}" for arch in architectures])
        files = shipped_files(command, architectures)

    wanted = {*architectures, *map(build_of, architectures)}
    every = [k for k in read_kernels(files, wanted) if not wanted or k.arch in wanted]
    kernels = [kernel for kernel in every if arguments.kernel in kernel.name]
    if not kernels:
        raise Refusal("there is no such kernel" if files else "there is no code object there")
    for arch in dict.fromkeys(kernel.arch for kernel in kernels):
        print_kernels(arch, [kernel for kernel in kernels if kernel.arch == arch])
        for chip in architectures if problems else []:
            if arch in (chip, build_of(chip)):
                print_bounds(command, chip, problems, [k for k in every if k.arch == arch])
    status = print_changes(earlier, kernels, arguments) if arguments.against else 0
    if arguments.output:
        write_whole(arguments.output, report_text(kernels))
    return status
