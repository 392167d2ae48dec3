"""Reads AMD code objects through LLVM's tools."""

import functools
import mmap
import re
import struct
import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import yaml

from lanekit_perf.isa.kernel import Kernel
from lanekit_perf.isa.loops import Flow, Instruction, summarise
from lanekit_perf.isa.tools import llvm, run_tool
from lanekit_perf.problems import Refusal

# ELF64, little-endian, for the HSA ABI and the machine EM_AMDGPU.
ELF_HEADER = re.compile(rb"\x7fELF\x02\x01\x01\x40.{10}\xe0\x00.{44}", re.S)
KIND_PATTERNS = {
    "matrix": r"v_(mfma|smfmac|wmma|swmmac)",
    "vector": r"v_",
    "lds": r"ds_",
    "global": r"(buffer|tbuffer|global|flat|scratch|image)_",
    "wait": r"s_(wait|nop|delay_alu|clause|sleep)",
    "barrier": r"s_barrier",
    "branch": r"s_(branch|cbranch|setpc|swappc|endpgm)",
}
KIND = re.compile("|".join(f"(?P<{kind}_>{pattern})" for kind, pattern in KIND_PATTERNS.items()))


def embedded_objects(path: Path) -> list[bytes]:
    """A code object is itself; a HIP bundle, object file, library or program holds some."""
    if not path.stat().st_size:
        raise Refusal(f"{path}: the file is empty")
    objects = []
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        for header in ELF_HEADER.finditer(data):
            sections_at, entry_bytes, sections = struct.unpack_from("<Q10xHH", header[0], 40)
            end = header.start() + sections_at + entry_bytes * sections
            if end > len(data):
                raise Refusal(f"{path}: a code object is cut short")
            objects.append(data[header.start() : end])
        if not objects and data.find(b"CCOB") >= 0:
            raise Refusal(f"{path}: its code is compressed; unpack it with clang-offload-bundler")
    if not objects:
        raise Refusal(f"{path}: holds no AMD code object, and is not a .ptx or a .cubin")
    return objects


@functools.cache
def instruction_of(name: str) -> Instruction:
    found = KIND.match(name)
    kind = found.lastgroup[:-1] if found and found.lastgroup else "scalar"
    if kind != "global" or not re.search("load|store|atomic", name):
        return Instruction(name, kind)
    if bits := re.search(r"_[biu](8|16|32|64|96|128)$", name):
        return Instruction(name, kind, int(bits[1]) // 8)
    if dwords := re.search(r"dwordx(\d)", name):
        return Instruction(name, kind, 4 * int(dwords[1]))
    return Instruction(name, kind, 1 if "byte" in name else 2 if "short" in name else 4)


def flow_of(code: list[tuple[int, str, str]]) -> Flow:
    """Of addresses, names and encodings. A branch's low half counts dwords from the next one."""
    targets = {
        address: address + 4 + 4 * int.from_bytes(bytes.fromhex(encoding[4:]), signed=True)
        for address, name, encoding in code
        if name.startswith(("s_branch", "s_cbranch"))
    }
    flow, labels = Flow(), set(targets.values())
    for address, name, _ in code:
        if address in labels:
            flow.add_label(str(address))
        goes_on = not name.startswith(("s_branch", "s_endpgm", "s_setpc"))
        flow.add(instruction_of(name), str(targets.get(address, "")), goes_on)
    return flow


def flows_of(path: Path, symbols: str) -> dict[str, Flow]:
    functions = {
        name: (int(address, 16), int(size, 0))
        for address, size, name in re.findall(r"^ *\d+: (\w+) +(\w+) FUNC .* (\S+)$", symbols, re.M)
    }
    listing = run_tool(llvm("llvm-objdump"), "-d", path)
    lines = re.findall(r"^\t(\w+)[^/\n]*// (\w+): (\w{8})", listing, re.M)
    code = [(int(address, 16), name, encoding) for name, address, encoding in lines]
    starts = [*sorted(start for start, _ in functions.values()), 2**64]
    flows = {}
    for name, (start, size) in functions.items():
        # Padding follows a function. One in assembly may have no size, and then keeps its padding.
        end = start + size if size else starts[bisect_right(starts, start)]
        flows[name] = flow_of(code[bisect_left(code, (start,)) : bisect_left(code, (end,))])
    return flows


def stand_in(index: int, kernel: dict[str, Any], arch: str) -> str:
    """An empty kernel in LLVM's IR that claims the same resources."""
    vgprs, agprs = kernel[".vgpr_count"], kernel.get(".agpr_count", 0)
    # The count takes in the AGPRs, but on gfx908, where they are a file of their own.
    claimed = {"v": vgprs if arch == "gfx908" else vgprs - agprs, "a": agprs}
    clobbers = ["~{vcc}"]
    if re.fullmatch(r"gfx9\w\w", arch):  # later, scalar registers are no limit
        claimed["s"] = kernel[".sgpr_count"] - 6  # less vcc, xnack_mask and flat_scratch
        clobbers.append("~{flat_scratch}")
    clobbers += [f"~{{{file}{count - 1}}}" for file, count in claimed.items() if count > 0]
    threads = kernel[".max_flat_workgroup_size"]
    return (
        f'define amdgpu_kernel void @k{index}() "amdgpu-flat-work-group-size"="{threads},{threads}" '
        f'"amdgpu-lds-size"="{kernel[".group_segment_fixed_size"]}" '
        f'"target-features"="+wavefrontsize{kernel[".wavefront_size"]}" {{\n'
        f'  call void asm sideeffect "", "{",".join(clobbers)}"()\n  ret void\n}}\n'
    )


def occupancies(kernels: list[dict[str, Any]], arch: str) -> list[int]:
    """A code object does not record them, so LLVM's code generator is asked."""
    module = "".join(stand_in(index, kernel, arch) for index, kernel in enumerate(kernels))
    assembly = run_tool(llvm("llc"), "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={arch}", text=module)
    return [int(waves) for waves in re.findall(r"^; Occupancy: (\d+)", assembly, re.M)]


def read_object(path: Path, wanted: Collection[str]) -> Iterator[Kernel]:
    notes = run_tool(
        llvm("llvm-readelf"), "--file-header", "--notes", "--symbols", "-p", ".comment", path
    )
    documents = re.findall(r"^ *---\n(.*?)^\.\.\.$", notes, re.M | re.S)
    listed = [
        kernel
        for text in documents
        for kernel in yaml.load(text, yaml.CSafeLoader).get("amdhsa.kernels", [])
    ]
    arch = re.search(r"Flags:.*?(gfx[\w-]+)", notes)
    if not listed or not arch or (wanted and arch[1] not in wanted):
        return
    compiler = re.search(r"\] +(.*clang version.*)", notes)
    flows = flows_of(path, notes)
    for kernel, occupancy in zip(listed, occupancies(listed, arch[1]), strict=True):
        name = str(kernel[".symbol"]).removesuffix(".kd")
        yield Kernel(
            arch=arch[1],
            name=name,
            compiler=compiler[1] if compiler else "",
            threads=kernel[".max_flat_workgroup_size"],
            vgprs=kernel[".vgpr_count"],
            agprs=kernel.get(".agpr_count", 0),
            sgprs=kernel[".sgpr_count"],
            lds_bytes=kernel[".group_segment_fixed_size"],
            scratch_bytes=kernel[".private_segment_fixed_size"],
            spills=kernel.get(".vgpr_spill_count", 0) + kernel.get(".sgpr_spill_count", 0),
            occupancy=occupancy,
            **vars(summarise(flows[name])),
        )


def read_amd(path: Path, wanted: Collection[str] = ()) -> list[Kernel]:
    """Of the wanted processors, or of all."""
    kernels: list[Kernel] = []
    for data in embedded_objects(path):
        with tempfile.NamedTemporaryFile(suffix=".hsaco") as file:
            file.write(data)
            file.flush()
            try:
                kernels += read_object(Path(file.name), wanted)
            except Refusal as refusal:
                raise Refusal(f"{path}: {str(refusal).replace(file.name, path.name)}") from None
            except (KeyError, yaml.YAMLError) as error:
                raise Refusal(f"{path}: its metadata or its symbols are damaged: {error}") from None
    if not kernels and not wanted:
        raise Refusal(f"{path}: has no kernel with metadata of code object version 3 or later")
    return kernels
