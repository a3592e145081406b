"""The figures that `--json` prints."""

from dataclasses import asdict, dataclass
from typing import Any

from vatmine.run.run import Run
from vatmine.vat.search.blocks import Totals


@dataclass(frozen=True)
class Summary:
    kind: str
    records: int
    min_count: int
    patterns: int
    support_sum: int
    by_size: dict[int, int]
    complete: bool
    seconds: float
    peak_memory: int
    spilled_bytes: int
    buffer: dict[str, int]
    cut_tie: bool = False  # `top` left out a pattern as frequent as the last one kept
    exhaustive: bool = True  # False for colossal patterns, which are a sample
    tests: int | None = None  # the rows that `max_p` has tested
    rules: int | None = None  # that recommendations come from
    recommendations: int | None = None
    segments: int | None = None

    @classmethod
    def of(cls, run: Run, totals: Totals, cut_tie: bool, tests: int | None) -> "Summary":
        by_size = {size: number for size, number in sorted(totals.by_size.items()) if number}
        return cls(
            *(run.kind.name, run.records, run.min_count, totals.patterns, totals.support_sum, by_size, run.complete),
            **run.measures(),
            cut_tie=cut_tie,
            exhaustive=not run.query.colossal,
            tests=tests,
        )

    def to_json(self) -> dict[str, Any]:
        figures = {name: value for name, value in asdict(self).items() if value is not None}
        return figures | {"by_size": {str(size): number for size, number in self.by_size.items()}}
