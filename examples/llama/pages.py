"""Hands out the pages of a cache to sequences as they grow."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

import lanekit

PAGE_SIZE = 16


def pages_for(tokens: int) -> int:
    return -(-tokens // PAGE_SIZE)


@dataclass(frozen=True)
class Batch:
    """The new tokens of several sequences, end to end, and where they lie in the cache."""

    tokens: lanekit.Array
    positions: lanekit.Array
    slots: lanekit.Array
    starts: lanekit.Array  # of each sequence among the tokens, and then their number
    lasts: lanekit.Array
    lengths: lanekit.Array  # of each whole sequence
    page_table: lanekit.Array
    most_tokens: int


class Pages:
    def __init__(self, count: int, device: lanekit.Device) -> None:
        self.free, self.device = list(range(count)), device
        self.owned: dict[int, list[int]] = defaultdict(list)
        self.lengths: dict[int, int] = defaultdict(int)

    def next_slot(self, sequence: int) -> int:
        row = self.lengths[sequence] % PAGE_SIZE
        if row == 0:
            if not self.free:
                raise ValueError("the cache has no free page")
            self.owned[sequence].append(self.free.pop())
        self.lengths[sequence] += 1
        return self.owned[sequence][-1] * PAGE_SIZE + row

    def release(self, sequence: int) -> None:
        self.free += self.owned.pop(sequence)
        del self.lengths[sequence]

    def extend(self, new: dict[int, list[int]]) -> Batch:
        """Takes the new tokens of each sequence, by its number."""
        positions = [self.lengths[s] + i for s in new for i in range(len(new[s]))]
        slots = [self.next_slot(s) for s in new for _ in new[s]]
        counts, widest = [len(new[s]) for s in new], max(len(self.owned[s]) for s in new)
        lists = {
            "tokens": np.concatenate(list(new.values())),
            "positions": positions,
            "slots": slots,
            "starts": np.cumsum([0, *counts]),
            "lasts": np.cumsum(counts) - 1,
            "lengths": [self.lengths[s] for s in new],
            "page_table": [(self.owned[s] + [-1] * widest)[:widest] for s in new],
        }
        arrays = {
            name: lanekit.to_device(np.array(values, np.int32), self.device)
            for name, values in lists.items()
        }
        return Batch(**arrays, most_tokens=max(counts))
