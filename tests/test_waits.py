"""Weakens each wait of a shipped GEMM in turn. Which of them matter is worked out here, from the text
of the disassembly alone, and sim: must report exactly those."""

import re
from typing import NamedTuple

import pytest
from project import BUILD, KERNEL_BUILD, run, tool
from simulating import SIMULATED, is_cdna

NAME = "gemm_f16_256x128x32"


class Line(NamedTuple):
    text: str
    address: int
    encoding: bytes


def disassemble(code):
    listing = run(tool("llvm-objdump-22"), "--disassemble", code).stdout
    return [
        Line(text, int(address, 16), b"".join(bytes.fromhex(word)[::-1] for word in words.split()))
        for text, address, words in re.findall(r"^\t(.*?) *// (\w+): ([\w ]+)", listing, re.M)
    ]


def counts_of(text):
    """The counters that an instruction waits for, and their counts."""
    if found := re.fullmatch(r"s_wait_loadcnt_dscnt (\w+)", text):
        return dict(zip(["loadcnt", "dscnt"], divmod(int(found[1], 0), 256), strict=True))
    pairs = re.findall(r"(vmcnt|lgkmcnt|loadcnt|dscnt|kmcnt)[( ](\w+)", text)
    return {name: int(count, 0) for name, count in pairs}


def weakened(text, counter):
    if "_loadcnt_dscnt" in text:
        return (
            f"s_wait_loadcnt_dscnt {int(text.split()[1], 0) + (256 if counter == 'loadcnt' else 1)}"
        )
    return re.sub(rf"({counter}[( ])(\w+)", lambda found: f"{found[1]}{int(found[2], 0) + 1}", text)


def registers_in(text):
    return {
        f"{file}{number}"
        for file, first, last in re.findall(r"\b([vs])\[?(\d+)(?::(\d+))?", text)
        for number in range(int(first), int(last or first) + 1)
    }


def path_through(lines, reached):
    """The instructions in the order that they ran, with two iterations of each loop."""
    by_address = {line.address: line for line in lines}
    path, address, repeated = [], min(reached), set()
    while not path or path[-1].text != "s_endpgm":
        line = by_address[address]
        path.append(line)
        address += len(line.encoding)
        if found := re.fullmatch(r"s_c?branch\w* (\d+)", line.text):
            target = address + 4 * ((int(found[1]) ^ 0x8000) - 0x8000)
            loops = target < address and target in reached and line not in repeated
            if loops or address not in reached or line.text.startswith("s_branch"):
                repeated.add(line)
                address = target
    return path


def is_safe(texts, arch):
    """Whether nothing uses a load's target, and no barrier comes after an LDS access, before its wait."""
    queues = {"global": [], "lds": [], "scalar": []}
    covers = {"vmcnt": ["global"], "loadcnt": ["global"], "dscnt": ["lds"], "kmcnt": ["scalar"]}
    for text in texts:
        name, _, operands = text.partition(" ")
        for counter, count in counts_of(text).items():
            for kind in covers.get(counter, ["lds", "scalar"]):
                if kind != "scalar" or count == 0:
                    del queues[kind][: max(0, len(queues[kind]) - count)]
        kind = {"buffer": "global", "global": "global", "ds": "lds"}.get(name.split("_")[0])
        kind = "scalar" if name.startswith("s_load") else kind
        first, _, rest = operands.partition(",")
        target = registers_in(first) if re.search("load|read", name) and kind else set()
        for other, queue in queues.items():
            used = registers_in(rest if target and other == kind != "scalar" else operands)
            if any(used & waiting for waiting in queue):
                return False
        if name in ("s_barrier", "s_barrier_signal") and queues["lds"]:
            return False
        if kind and (kind != "global" or "store" not in name or is_cdna(arch)):
            queues[kind].append(target)
    return True


@pytest.mark.parametrize("arch", [a for a in ("gfx942", "gfx1100", "gfx1201") if a in SIMULATED])
def test_each_wait_that_matters_is_reported(tmp_path, arch):
    tool("clang-22")
    shipped, program = (
        KERNEL_BUILD / "kernels" / arch / f"{NAME}.hsaco",
        BUILD / "tests/sim/gemm_from_file",
    )
    run(program, f"sim:{arch}", shipped, env={"LKI_SIM_COVERAGE": str(tmp_path / "reached")})
    reached = {int(word, 16) for word in (tmp_path / "reached").read_text().split()[2:]}
    lines, whole = disassemble(shipped), shipped.read_bytes()
    path = path_through(lines, reached)
    assert {line.address for line in path} == reached and is_safe(
        [line.text for line in path], arch
    )
    shift = whole.index(b"".join(line.encoding for line in lines[:8])) - lines[0].address

    waits = [(line, counter) for line in sorted(set(path)) for counter in counts_of(line.text)]
    texts = [weakened(line.text, counter) for line, counter in waits]
    assembler = tool("llvm-mc-22"), "--triple=amdgcn", f"--mcpu={arch}", "--show-encoding"
    encodings = re.findall(r"encoding: \[(.*)\]", run(*assembler, input="\n".join(texts)).stdout)
    mattered = 0
    for (wait, _), text, encoding in zip(waits, texts, encodings, strict=True):
        changed, at = bytearray(whole), wait.address + shift
        changed[at : at + 4] = bytes(int(byte, 0) for byte in encoding.split(","))
        (tmp_path / "changed").write_bytes(changed)
        matters = not is_safe([text if line == wait else line.text for line in path], arch)
        done = run(program, f"sim:{arch}", tmp_path / "changed", status=None)
        assert ("used before its wait" in done.stderr) == matters == bool(done.returncode), (
            wait,
            text,
        )
        mattered += matters
    print(f"{arch}: {mattered} of {len(waits)} waits matter")
    assert mattered > len(waits) / 2
