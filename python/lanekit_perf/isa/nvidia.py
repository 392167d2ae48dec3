"""Reads PTX. LLVM cannot disassemble NVIDIA's machine code, so resources come from ptxas, and
instructions are counted in the PTX."""

import functools
import math
import os
import re
import shutil
from pathlib import Path

from lanekit_perf.files import read_text
from lanekit_perf.isa.kernel import Kernel
from lanekit_perf.isa.loops import Flow, Instruction, summarise
from lanekit_perf.isa.tools import run_tool
from lanekit_perf.problems import Refusal

KIND_PATTERNS = {
    "matrix": r"(mma|wmma\.mma|wgmma\.mma)",
    "wait": r"(fence|membar|cp\.async\S*\.(wait|commit))",
    "barrier": r"(bar|barrier|mbarrier)\.",
    "scalar": r"ld\.(param|const)",
    "global": r"(cp\.|(ld|st|atom|red)\.(?!\S*shared))",
    "lds": r"(ld|st|atom|red|ldmatrix|stmatrix|shfl)\.",
    "branch": r"(bra|brx|ret|exit|call|trap)\b",
}


@functools.cache
def instruction_of(name: str) -> Instruction:
    kind = next((k for k, pattern in KIND_PATTERNS.items() if re.match(pattern, name)), "vector")
    width = re.search(r"(?:\.v(\d))?\.[bfsu](\d+)$", name)
    moved = int(width[1] or 1) * int(width[2]) // 8 if width else 16
    return Instruction(name, kind, moved if kind == "global" else 0)


def flow_of(body: str) -> Flow:
    flow = Flow()
    statement = r"([$\w]+):(?!:)|(@!?\S+\s+)?([.a-z][\w.:]*)([^;]*);"
    for label, predicate, name, operands in re.findall(statement, body):
        if label:
            flow.add_label(label)
        elif not name.startswith("."):
            target = operands.strip() if name.startswith("bra") else ""
            leaves = re.match(r"(bra|ret|exit|trap)\b", name) and not predicate
            flow.add(instruction_of(name), target, not leaves)
    return flow


def occupancy(threads: int, registers: int, shared_bytes: int) -> int:
    """Warps for each of an sm_90 multiprocessor's four schedulers, by the rules of the toolkit's
    cuda_occupancy.h."""
    warps = math.ceil(threads / 32)
    by_registers = 512 // (math.ceil(max(registers, 1) / 8) * 8) * 4 // warps
    by_shared = 228 * 1024 // (math.ceil((shared_bytes + 1024) / 128) * 128)
    return math.ceil(min(32, 64 // warps, by_registers, by_shared) * warps / 4)


def number_before(words: str, log: str) -> int:
    found = re.search(rf"(\d+) {words}", log)
    return int(found[1]) if found else 0


def read_ptx(path: Path) -> list[Kernel]:
    source = path.with_suffix(".ptx")
    if source != path and not source.exists():
        raise Refusal(f"{path}: a cubin is read through its PTX, and there is no {source.name}")
    text = read_text(source)
    target = re.search(r"^\.target (sm_90a?)\b", text, re.M)
    if not target:
        raise Refusal(f"{source}: not PTX for sm_90")
    toolkit = f"{os.environ.get('CUDA_PATH', '/usr/local/cuda')}/bin"
    ptxas = shutil.which("ptxas") or shutil.which("ptxas", path=toolkit) or "ptxas"
    log = run_tool(ptxas, "-v", f"-arch={target[1]}", source.absolute(), "-o", os.devnull)
    compiler = re.search(r"Cuda compilation tools.*", text)
    code = re.sub(r"//.*|^\s*\.(loc|file)\s.*", "", text, flags=re.M)
    kernels = []
    for name, head, body in re.findall(r"\.entry ([$\w]+)(.*?)^\{$(.*?)^\}$", code, re.M | re.S):
        used = log.partition(f"entry function '{name}'")[2].partition("Compiling entry")[0]
        bound = re.search(r"\.(?:max|req)ntid ([\d, ]+)", head)
        threads = math.prod(map(int, bound[1].split(","))) if bound else 1024
        registers, shared = number_before("registers", used), number_before("bytes smem", used)
        kernels.append(
            Kernel(
                arch="sm_90",
                name=name,
                compiler=compiler[0] if compiler else "",
                threads=threads,
                vgprs=registers,
                agprs=0,
                sgprs=0,
                lds_bytes=shared,
                scratch_bytes=number_before("bytes stack frame", used),
                spills=number_before("bytes spill stores", used) // 4,
                occupancy=occupancy(threads, registers, shared),
                **vars(summarise(flow_of(body))),
            )
        )
    if not kernels:
        raise Refusal(f"{source}: has no kernel")
    return kernels
