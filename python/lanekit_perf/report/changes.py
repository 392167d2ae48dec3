"""What changed from one run to another, and whether noise could explain it."""

import math
from dataclasses import dataclass
from statistics import median

from lanekit_perf.results import COUNTS, Row, noise_between

LEAST_PEERS = 8


@dataclass(frozen=True)
class Change:
    before: Row
    after: Row
    least_noise: float = 0

    @property
    def speed(self) -> float:
        """Above 1 is faster."""
        return self.before.time / self.after.time

    @property
    def noise(self) -> float:
        return max(self.least_noise, noise_between(self.before, self.after))

    @property
    def verdict(self) -> str:
        if self.speed > 1 + self.noise:
            return "faster"
        return "slower" if 1 / self.speed > 1 + self.noise else "within noise"


@dataclass
class Comparison:
    timed: list[Change]  # slowest first
    statuses: list[Change]
    counts: list[tuple[Row, str, int, int]]
    only_before: list[Row]
    only_after: list[Row]


def scatter_of_peers(changes: list[Change]) -> float:
    """Peers are the same code in both runs, so they show how far a time strays between runs. Three
    median deviations are about two standard ones."""
    logs = [math.log(change.speed) for change in changes if change.after.is_peer]
    if len(logs) < LEAST_PEERS:
        return 0
    middle = median(logs)
    return math.expm1(3 * median(abs(each - middle) for each in logs))


def compare(before: list[Row], after: list[Row]) -> Comparison:
    earlier, later = {row.case: row for row in before}, {row.case: row for row in after}
    both = [Change(earlier[case], row) for case, row in later.items() if case in earlier]
    counts = [
        (change.after, name, old, new)
        for change in both
        for name in COUNTS
        if (old := getattr(change.before, name)) is not None
        and (new := getattr(change.after, name)) not in (None, old)
    ]
    timed = sorted((c for c in both if c.before.time and c.after.time), key=lambda c: c.speed)
    scatter = scatter_of_peers(timed)
    return Comparison(
        [Change(change.before, change.after, scatter) for change in timed],
        [change for change in both if change.before.status != change.after.status],
        counts,
        [row for row in before if row.case not in later],
        [row for row in after if row.case not in earlier],
    )


def comparable(before: dict[str, list[Row]], after: dict[str, list[Row]]) -> list[tuple[str, str]]:
    """Pairs of platforms: each with itself, or else two lone ones, if their clocks are of
    one kind."""
    same = [(platform, platform) for platform in after if platform in before]
    if same or len(before) != 1 or len(after) != 1:
        return same
    (old,), (new,) = before, after
    return [(old, new)] if before[old][0].clock == after[new][0].clock else []
