from dataclasses import dataclass

KINDS = ("matrix", "vector", "scalar", "lds", "global", "wait", "barrier", "branch")


@dataclass
class Kernel:
    arch: str
    name: str
    compiler: str
    threads: int
    vgprs: int  # with the AGPRs
    agprs: int
    sgprs: int
    lds_bytes: int  # without what a launch adds
    scratch_bytes: int
    spills: int
    occupancy: int  # waves per SIMD
    instructions: int
    barriers: int
    has_loop: bool
    mix: dict[str, int]  # of the hottest loop, or of the whole kernel if it has none
    matrix_instruction: str  # the commonest there

    @property
    def loop_instructions(self) -> int:
        return sum(self.mix.values())
