"""What a search hands over: a block of patterns, and exact totals that count folded patterns without listing them."""

from collections import Counter
from dataclasses import dataclass, field
from math import comb
from typing import Any, NamedTuple

from vatmine.vat.jit import I64


class Block(NamedTuple):
    data: bytes  # entries as `vatmine.vat.emit` writes them; empty if patterns are only counted
    tallies: I64  # rows of (size, folded labels, entries, sum of their counts)


def _runs(tallies: I64) -> list[list[int]]:
    """Rows of (size, fewest folded, most folded, entries, counts), each for tallies that differ only in folded labels.

    n labels with the same records give one such run of n tallies, which apart would take n * n long multiplications.
    """
    runs: list[list[int]] = []
    for size, entries, counts, folded in sorted(tallies[:, [0, 2, 3, 1]].tolist()):
        if runs and runs[-1][0] == size and runs[-1][2:] == [folded - 1, entries, counts]:
            runs[-1][2] = folded
        else:
            runs.append([size, folded, folded, entries, counts])
    return runs


@dataclass
class Totals:
    by_size: Counter[int] = field(default_factory=Counter)
    support_sum: int = 0

    @property
    def patterns(self) -> int:
        return sum(self.by_size.values())

    def add(self, tallies: I64, min_size: int, max_size: int) -> None:
        """The ways to choose j of f folded labels, summed over f from a to b, are C(b + 1, j + 1) - C(a, j + 1)."""
        for size, first, last, entries, counts in _runs(tallies):
            fewest = max(0, min_size - size, 1 - size)
            through, before = comb(last + 1, fewest + 1), comb(first, fewest + 1)
            for chosen in range(fewest, min(last, max_size - size) + 1):
                self.by_size[size + chosen] += (through - before) * entries
                self.support_sum += (through - before) * counts
                through = through * (last - chosen) // (chosen + 2)
                before = before * (first - chosen - 1) // (chosen + 2)

    def to_json(self) -> dict[str, Any]:
        return {"by_size": {str(size): n for size, n in sorted(self.by_size.items())}, "support_sum": self.support_sum}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "Totals":
        return cls(Counter({int(size): n for size, n in state["by_size"].items()}), state["support_sum"])
