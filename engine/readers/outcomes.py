"""Outcomes that are given apart from the records: a list, or a file with one a line."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from vatmine.errors import InputError
from vatmine.options.reading import is_path
from vatmine.readers.files import TextFile
from vatmine.readers.numbers import read_numbers, why_no_number
from vatmine.readers.relabel import of_kept_records
from vatmine.readers.source import Job
from vatmine.readers.values import as_text
from vatmine.vat.records import Batch
from vatmine.vat.texts import texts_of


def with_outcomes(batches: Iterable[Batch], job: Job) -> Iterator[Batch]:
    given = job.reading.outcomes
    if is_path(given):
        name, unit = os.fspath(given), "line"
        numbered = iter(TextFile(name, job.reading.encoding).lines(job.longest))
    elif isinstance(given, Iterable):
        name, unit = "outcomes", "record"
        numbered = enumerate(given, 1)
    else:
        raise InputError(f"--outcomes {given!r:.40} will not do; give a file or a list, with a number for each record")
    seen: int = job.parts.resumed("outcomes seen", lambda: seen) or 0
    numbered = of_kept_records(numbered, seen, job, job.unmeasured)
    for batch in batches:
        part = list(islice(numbered, batch.records.number))
        cells = texts_of(as_text(cell) for _, cell in part)
        outcomes, is_number = read_numbers(cells)
        if not is_number.all():
            bad = np.flatnonzero(~is_number)[:1]
            cause = why_no_number(cells.take(bad))
            raise InputError(f"{name}, {unit} {part[bad[0]][0]}: the outcome {cause}; give each record a number")
        seen += len(part)
        if len(part) < batch.records.number:
            raise InputError(f"{name}: there are {seen:,} outcomes, but more records; give each record one")
        yield replace(batch, outcomes=outcomes)
    if seen and next(numbered, None) is not None:
        raise InputError(f"{name}: there are more outcomes than the {seen:,} records; give each record one")
