"""Which of SPMF's forms a file has. Its files of itemsets would otherwise pass for plain words."""

import re
from typing import NamedTuple

from vatmine.errors import InputError
from vatmine.readers.files import TextFile
from vatmine.readers.source import Job

SAMPLE = 100
NAMES = re.compile(rb"(?:^|\r)[ \t]*@(?:ITEM=|CONVERTED_FROM_)", re.MULTILINE)
RECORD = re.compile(rb"(?:^|(?<=\r))[ \t]*([^\s#%@][^\r\n]*)", re.MULTILINE)
UTILITIES = re.compile(rb"([\d \t]+): *(-?[\d.]+) *:([-\d. \t]+)(?::\d+)?")
EVENT_END = re.compile(rb"(?<!\S)-[12](?!\S)")
VALUED_ITEM = re.compile(rb"\d+\[-?[\d.]+\]\s")


class Variant(NamedTuple):
    has_names: bool  # @ITEM= lines
    has_utilities: bool  # lines are items:total:values
    has_events: bool

    @property
    def is_itemsets(self) -> bool:
        return self.has_utilities or (self.has_names and not self.has_events)


def _are_utilities(lines: list[bytes]) -> bool:
    """A value for each item. A lone value must be the total, or else 12:30:45 would do."""
    parts = [found.groups() for line in lines if (found := UTILITIES.fullmatch(line))]
    if len(parts) < len(lines) or any(len(items.split()) != len(values.split()) for items, _, values in parts):
        return False
    return any(len(items.split()) > 1 for items, _, _ in parts) or {t == v.strip() for _, t, v in parts} == {True}


def variant_of(file: TextFile, job: Job) -> Variant:
    has_names = NAMES.search(file.head) is not None
    while has_names and not file.whole and len(RECORD.findall(file.head)) < 2:
        if len(file.head) > job.longest:
            raise job.too_long(f"{file.name}, in its names")
        file.lengthen_head()
    lines = [line.strip() for line in RECORD.findall(file.head)]
    lines = (lines if file.whole or len(lines) == 1 else lines[:-1])[:SAMPLE]
    has_events = any(map(EVENT_END.search, lines))
    if has_events and all(map(VALUED_ITEM.match, lines)):
        raise InputError(
            f"{file.name}: SPMF's sequences with utilities, such as 1[5], cannot be read; remove the utilities"
        )
    return Variant(has_names, _are_utilities(lines), has_events)
