"""Where a search's patterns are going: warn if they seem not to fit there, and stop the search once that is sure."""

import io
import warnings
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from vatmine.errors import NoRoom, Note
from vatmine.family.columns import Columns
from vatmine.run.amounts import in_bytes, rounded
from vatmine.run.run import Run
from vatmine.search.probes import Amount, Probe
from vatmine.search.survey import Reckoning, Survey, bytes_of
from vatmine.storage.family.log import BlockLog
from vatmine.writers import Writer, check_target, room
from vatmine.writers.files import is_special
from vatmine.writers.text import TextWriter

FEWEST_PROBES = 3  # for a verdict
NEAR = 4  # a size within this factor of the room is worth more probes
STORED_DOUBT = 2  # the entries so far may be this many times as long as the rest
FIRST_BYTES_A_UNIT = Fraction(8)  # until rows have been measured


class _Limit(NamedTuple):
    name: object
    most: int
    size_of: Callable[[Amount], Decimal]
    doubt: int  # `size_of` may give this many times too much
    is_of_rows: bool = False

    def heading(self, total: Amount) -> str:
        start = f"{self.name}: heading for about {rounded(total.patterns)} patterns"
        if self.is_of_rows:
            return f"{start}, and this format holds at most {self.most:,} rows"
        return f"{start} in {in_bytes(self.size_of(total))}, and there is room for {in_bytes(self.most)}"

    @property
    def remedy(self) -> str:
        return "write .csv or .parquet, or " * self.is_of_rows + room.FEWER_PATTERNS


class Destinations:
    """`writer` takes the patterns as they come. Else they are stored in the log, perhaps to be written to `output`."""

    def __init__(self, run: Run, log: BlockLog, writer: Writer | None, output: str | None) -> None:
        self._run, self._log, self._writer = run, log, writer
        self._name = writer.name if writer else output
        self._place: room.Place | None = writer.place if writer else None
        self._most_rows = writer.most_rows if writer else None
        if output and not writer and not is_special(Path(output)):
            self._expect(output)
        self._bytes_a_unit = FIRST_BYTES_A_UNIT
        self._doubtful: str | None = None
        self._has_warned = False
        self._limits = list(self._limits_now())

    def _expect(self, output: str) -> None:
        """Parquet is judged only once it is to be written, as its library has no room beside a search."""
        format = check_target(output)
        if format == "xlsx":
            from vatmine.writers.xlsx import SheetWriter

            self._most_rows = SheetWriter.most_rows
        elif format != "parquet":
            self._writer = TextWriter(io.BytesIO(), Columns(self._run, self._log.columns), output, format)
            self._place = Path(output).resolve().parent

    def _limits_now(self) -> Iterator[_Limit]:
        log, writer = self._log, self._writer
        if self._most_rows:
            yield _Limit(self._name, self._most_rows, lambda amount: amount.patterns, 1, is_of_rows=True)
        elif writer and self._place is not None:
            most = max(room.SMALL, room.file_room(self._place, writer.written))
            yield _Limit(self._name, most, partial(bytes_of, a_unit=self._bytes_a_unit), writer.doubt)
        if log.nbytes:
            folder, an_entry = self._run.store_folder, Decimal(log.nbytes) / log.header.entries
            most = max(room.SMALL, room.file_room(folder, log.nbytes))
            yield _Limit(folder, most, lambda amount: amount.entries * an_entry, STORED_DOUBT)

    def may_overflow(self, amount: Amount) -> bool:
        return any(limit.size_of(amount) > limit.most for limit in self._limits)

    def judge(self, survey: Survey, probes: list[Probe], reckoning: Reckoning) -> bool:
        """Raise NoRoom if the patterns will not fit. Returns whether that is still in doubt.

        An unbiased probe is seldom far too high (Markov's inequality), and most of several hardly ever are.
        """
        total, writer = reckoning.total, self._writer
        if writer and self._place is not None and not self._most_rows and len(survey.finished) <= FEWEST_PROBES:
            self._bytes_a_unit = survey.bytes_a_unit(writer, self._log.window)
        self._limits, self._doubtful, is_open = list(self._limits_now()), None, False
        has_verdict = len(probes) >= FEWEST_PROBES or survey.is_exact
        for limit in self._limits:
            a_pattern = limit.size_of(total) / max(total.patterns, Decimal(1))
            typical = median_low(limit.size_of(probe.total) for probe in probes)
            if has_verdict and typical > limit.doubt * limit.most and reckoning.low * a_pattern > limit.most:
                raise NoRoom(f"{limit.heading(total)}; {limit.remedy}")
            if limit.size_of(total) > limit.most:
                self._doubtful = f"{limit.heading(total)}; it will stop if that proves true: {limit.remedy}"
            is_open |= min(reckoning.high, NEAR * total.patterns) * a_pattern > limit.most
        return is_open

    def warn(self) -> None:
        """Once, if the patterns seem not to fit."""
        if self._doubtful and not self._has_warned:
            self._has_warned = True
            self._run.resources.progress.clear()
            warnings.warn(Note(self._doubtful), stacklevel=1)
