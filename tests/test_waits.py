"""Weakens each wait of a shipped GEMM in turn. Which of them matter is worked out here, from the text
of the disassembly alone. sim: must report each that guards a register in the main loop, and none
that guards nothing. The text cannot say which branches go together, or who reads after a barrier."""

import functools
import re
from typing import NamedTuple

import pytest
from project import BUILD, KERNEL_BUILD, run, tool
from simulating import SIMULATED, is_cdna

NAME = "gemm_f16_large"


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
    return frozenset(
        f"{file}{number}"
        for file, first, last in re.findall(r"\b([vs])\[?(\d+)(?::(\d+))?", text)
        for number in range(int(first), int(last or first) + 1)
    )


COVERED = {"vmcnt": [0], "loadcnt": [0], "dscnt": [1], "kmcnt": [2], "lgkmcnt": [1, 2]}
QUEUES = {"buffer": 0, "global": 0, "ds": 1, "s_load": 2}
SCALAR = 2


@functools.cache
def after(text, queues, arch, minds_barriers):
    """The targets of the global, LDS and scalar accesses in flight after an instruction. None if it
    uses one of them, or is a barrier with an LDS access in flight."""
    name, _, operands = text.partition(" ")
    queues = list(queues)
    for counter, count in counts_of(text).items():
        for kind in COVERED[counter]:
            if kind != SCALAR or count == 0:
                queues[kind] = queues[kind][max(0, len(queues[kind]) - count) :]
    kind = next((kind for prefix, kind in QUEUES.items() if name.startswith(f"{prefix}_")), None)
    first, _, rest = operands.partition(",")
    target = registers_in(first if kind is not None and re.search("load|read", name) else "")
    for other, queue in enumerate(queues):
        used = registers_in(rest if target and other == kind != SCALAR else operands)
        if any(used & waiting for waiting in queue):
            return None
    if minds_barriers and name in ("s_barrier", "s_barrier_signal") and queues[1]:
        return None
    # A global store matters only as one more to count after a load, and only CDNA counts it there.
    if kind is not None and (kind != 0 or target or (is_cdna(arch) and queues[0])):
        queues[kind] = (*queues[kind], target)[-63:]
    return tuple(queues)


def first_product(lines):
    return next(at for at, line in lines.items() if re.match("v_(mfma|wmma)", line.text))


def edges_of(lines):
    """Where each line may lead. The loop over passes goes round only for misaligned operands, so the
    way back to its head is cut: that is the first line on a cycle with a matrix instruction."""
    edges = {}
    for address, line in lines.items():
        following = address + len(line.encoding)
        ways = [] if line.text.startswith(("s_branch", "s_endpgm")) else [following]
        if found := re.fullmatch(r"s_c?branch\w* (\d+)", line.text):
            ways.append(following + 4 * ((int(found[1]) ^ 0x8000) - 0x8000))
        edges[address] = [way for way in ways if way in lines]
    product = first_product(lines)
    later = reachable(edges, product)
    in_loop = (at for at in reachable(edges, min(lines)) if at in later)
    head = next(at for at in in_loop if product in reachable(edges, at))
    return {
        at: [way for way in ways if way != head or at not in later] for at, ways in edges.items()
    }


def reachable(edges, start):
    found, unvisited = {}, [start]
    while unvisited:
        if (address := unvisited.pop()) not in found:
            found[address] = None
            unvisited += edges[address]
    return found


def is_safe(lines, edges, arch, minds_barriers=True):
    """Along every path through the lines, which are by address."""
    unvisited, seen = [(min(lines), ((), (), ()))], set()
    while unvisited:
        address, queues = state = unvisited.pop()
        if state in seen:
            continue
        seen.add(state)
        if (queues := after(lines[address].text, queues, arch, minds_barriers)) is None:
            return False
        unvisited += [(way, queues) for way in edges[address]]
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
    path = {line.address: line for line in lines if line.address in reached}
    edges = edges_of(path)
    assert is_safe(path, edges, arch)
    shift = whole.index(b"".join(line.encoding for line in lines[:8])) - lines[0].address

    waits = [(line, counter) for line in path.values() for counter in counts_of(line.text)]
    texts = [weakened(line.text, counter) for line, counter in waits]
    assembler = tool("llvm-mc-22"), "--triple=amdgcn", f"--mcpu={arch}", "--show-encoding"
    encodings = re.findall(r"encoding: \[(.*)\]", run(*assembler, input="\n".join(texts)).stdout)
    product, reported, required = first_product(path), 0, 0
    for (wait, _), text, encoding in zip(waits, texts, encodings, strict=True):
        changed, at = bytearray(whole), wait.address + shift
        changed[at : at + 4] = bytes(int(byte, 0) for byte in encoding.split(","))
        (tmp_path / "changed").write_bytes(changed)
        weaker = path | {wait.address: wait._replace(text=text)}
        done = run(program, f"sim:{arch}", tmp_path / "changed", status=None)
        is_reported = "used before its wait" in done.stderr
        assert is_reported == bool(done.returncode), (wait, text)
        assert not (is_reported and is_safe(weaker, edges, arch)), (wait, text)
        if product in reachable(edges, wait.address) and wait.address in reachable(edges, product):
            guards_register = not is_safe(weaker, edges, arch, minds_barriers=False)
            assert is_reported or not guards_register, (wait, text)
            required += guards_register
        reported += is_reported
    print(f"{arch}: {reported} of {len(waits)} waits are reported, and {required} had to be")
    assert reported > len(waits) / 2 and required >= 8
