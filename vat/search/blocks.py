"""What a search hands over: a block of patterns, and exact totals that count folded patterns without listing them."""

from collections import Counter
from dataclasses import dataclass, field
from math import comb
from typing import Any, NamedTuple

from vatmine.vat.jit import I64


class Block(NamedTuple):
    data: bytes  # entries as `vatmine.vat.emit` writes them; empty if patterns are only counted
    tallies: I64  # rows of (size, folded labels, entries, sum of their counts)


@dataclass
class Totals:
    by_size: Counter[int] = field(default_factory=Counter)
    support_sum: int = 0

    @property
    def patterns(self) -> int:
        return sum(self.by_size.values())

    def add(self, tallies: I64, min_size: int, max_size: int) -> None:
        for size, folded, entries, counts in tallies.tolist():
            fewest = max(0, min_size - size, 1 - size)
            ways = comb(folded, fewest)
            for chosen in range(fewest, min(folded, max_size - size) + 1):
                self.by_size[size + chosen] += ways * entries
                self.support_sum += ways * counts
                ways = ways * (folded - chosen) // (chosen + 1)

    def to_json(self) -> dict[str, Any]:
        return {"by_size": {str(size): n for size, n in sorted(self.by_size.items())}, "support_sum": self.support_sum}

    @classmethod
    def from_json(cls, state: dict[str, Any]) -> "Totals":
        return cls(Counter({int(size): n for size, n in state["by_size"].items()}), state["support_sum"])
