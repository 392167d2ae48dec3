"""Finds the loop that a kernel most likely spends its time in, from its code alone."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from lanekit_perf.isa.kernel import KINDS


@dataclass(frozen=True)
class Instruction:
    name: str
    kind: str
    global_bytes: int = 0  # per lane


@dataclass
class Flow:
    """A kernel's basic blocks, built from its labels and instructions in order."""

    blocks: list[list[Instruction]] = field(default_factory=lambda: [[]])
    labels: dict[str, int] = field(default_factory=dict)
    jumps: dict[int, str] = field(default_factory=dict)
    stops: set[int] = field(default_factory=set)  # blocks that do not fall through

    def add_label(self, name: str) -> None:
        self.labels[name] = len(self.blocks)
        self.blocks.append([])

    def add(self, instruction: Instruction, target: str = "", goes_on: bool = True) -> None:
        self.blocks[-1].append(instruction)
        if target:
            self.jumps[len(self.blocks) - 1] = target
        if not goes_on:
            self.stops.add(len(self.blocks) - 1)
        if target or not goes_on:
            self.blocks.append([])

    def successors(self, block: int) -> list[int]:
        after = [block + 1] if block not in self.stops and block + 1 < len(self.blocks) else []
        target = self.labels.get(self.jumps.get(block, ""))
        return after if target is None else [*after, target]

    def loops(self) -> list[set[int]]:
        """Natural loops. A branch backwards is not enough, since compilers move cold blocks."""
        predecessors: dict[int, list[int]] = defaultdict(list)
        latches: dict[int, list[int]] = defaultdict(list)
        path, seen = {0: self.successors(0)}, {0}
        while path:
            block = next(reversed(path))
            if not path[block]:
                del path[block]
                continue
            successor = path[block].pop()
            predecessors[successor].append(block)
            if successor in path:
                latches[successor].append(block)
            elif successor not in seen:
                seen.add(successor)
                path[successor] = self.successors(successor)
        loops = []
        for header, waiting in latches.items():
            body = {header}
            while waiting:
                block = waiting.pop()
                if block not in body:
                    body.add(block)
                    waiting += predecessors[block]
            loops.append(body)
        return loops

    def hottest_loop(self) -> list[Instruction] | None:
        """One with matrix instructions, then one that reaches global memory, then the densest in
        either, then the longest innermost one. Density tells a fast path from the
        slow one for edges beside it, and the memory rules out a mere step of either."""
        loops = self.loops()

        def heat(loop: set[int]) -> tuple[bool, bool, float, float, bool, int]:
            code = [each for block in loop for each in self.blocks[block]]
            matrix = sum(each.kind == "matrix" for each in code)
            moved = sum(each.global_bytes for each in code)
            innermost = not any(other < loop for other in loops)
            return (
                matrix > 0,
                moved > 0,
                matrix / len(code),
                moved / len(code),
                innermost,
                len(code),
            )

        if not loops:
            return None
        return [each for block in sorted(max(loops, key=heat)) for each in self.blocks[block]]


@dataclass
class Summary:
    instructions: int
    barriers: int
    has_loop: bool
    mix: dict[str, int]
    matrix_instruction: str


def summarise(flow: Flow) -> Summary:
    whole = [each for block in flow.blocks for each in block]
    loop = flow.hottest_loop()
    kinds = Counter(each.kind for each in loop or whole)
    matrix = Counter(each.name for each in loop or whole if each.kind == "matrix")
    commonest = matrix.most_common(1)[0][0] if matrix else ""
    barriers = sum(each.kind == "barrier" for each in whole)
    mix = {kind: kinds[kind] for kind in KINDS}
    return Summary(len(whole), barriers, loop is not None, mix, commonest)
