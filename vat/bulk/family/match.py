"""Find which records contain which patterns, for any kind.

A record is a candidate if it holds every label of the pattern, which is an AND of one bitset a label; patterns that
begin alike share those steps. For sets that is the answer. Other kinds then search each candidate.
"""

import functools
import pkgutil
from typing import Any, NamedTuple

from vatmine.vat.bulk.family.codes import code_at, common_prefix
from vatmine.vat.frames import Search, set_top, top
from vatmine.vat.jit import I32, I64, Kernel, inline, kernel
from vatmine.vat.jit.naming import address_of
from vatmine.vat.jit.ops import lowest_bit, popcount
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Records

Enter = Kernel[[Search, Records, int], int]
Contains = Kernel[[Search, I32, int], int]
NOT_ENTERED, LEFT_OUT, NO_ROOM = -1, -2, -1
RECORDS, OCCURRENCES, CLASSES = range(3)  # a pattern's figures


class Scan(NamedTuple):
    """Some records, `width` words of bits to a bitset."""

    records: Records
    width: int
    rows: I32  # for each label, which of the bitsets is its own; -1 if no pattern holds it
    bitsets: I64
    steps: I64  # bitset i: the records with the first i labels of the code
    entries: I32  # for each record, where the arena has it
    classes: I32  # for each record; empty if classes are not counted
    figures: I64  # for each pattern, added to
    found: I32  # the records of one pattern after another; empty if they are not wanted


@kernel
def fill_bitsets(scan: Scan) -> None:
    for record in range(len(scan.records.starts) - 1):
        word, bit = record >> 6, 1 << (record & 63)
        scan.steps[word] |= bit
        for i in range(scan.records.starts[record], scan.records.starts[record + 1]):
            label = scan.records.labels[i]
            if label >= 0 and scan.rows[label] >= 0:
                scan.bitsets[scan.rows[label] * scan.width + word] |= bit


@inline
def _candidates(scan: Scan, code: I32, shared: int) -> I64:
    step = scan.steps
    for i in range(len(code)):
        if code[i] >= 0:
            before, step = step, step[scan.width :]
            if i >= shared:
                label = scan.bitsets[scan.rows[code[i]] * scan.width :]
                for word in range(scan.width):
                    step[word] = before[word] & label[word]
    return step[: scan.width]


def _matcher(verify: Kernel[[Search, Scan, I32, int], int], is_set: bool) -> Kernel[[Search, Scan, Codes, int], int]:
    @kernel
    def match(s: Search, scan: Scan, codes: Codes, first: int) -> int:
        """Match the patterns from `first` on. Returns the first one left for want of room in `found`, or NO_ROOM."""
        number, listed = len(codes.starts) - 1, 0
        for i in range(first, number):
            if 0 < len(scan.found) < listed + len(scan.entries):
                return i
            code, figures = code_at(codes, i), scan.figures[i * (len(scan.figures) // number) :]
            candidates = _candidates(scan, code, common_prefix(code, code_at(codes, i - 1)) if i > first else 0)
            if is_set and not len(scan.found) + len(scan.classes):
                count = 0
                for word in range(scan.width):
                    count += popcount(candidates[word])
                figures[RECORDS] += count
                continue
            for word in range(scan.width):
                bits = candidates[word]
                while bits:
                    record, bits = word << 6 | lowest_bit(bits), bits & bits - 1
                    occurrences = verify(s, scan, code, record)
                    if occurrences == NO_ROOM:
                        return NO_ROOM
                    if occurrences:
                        listed = _note(scan, figures, record, occurrences, listed)
        return number

    return match


@inline
def _note(scan: Scan, figures: I64, record: int, occurrences: int, listed: int) -> int:
    figures[RECORDS] += 1
    figures[OCCURRENCES] += occurrences
    if len(scan.classes):
        figures[CLASSES + scan.classes[record]] += 1
    if len(scan.found):
        scan.found[listed] = record
    return listed + 1


@inline
def _certain(s: Search, scan: Scan, code: I32, record: int) -> int:
    return 1


match_sets = _matcher(_certain, True)


def _specialised(enter: Enter, contains: Contains) -> Kernel[[Search, Scan, Codes, int], int]:
    @inline
    def search(s: Search, scan: Scan, code: I32, record: int) -> int:
        if scan.entries[record] == NOT_ENTERED:
            at, r = top(s), scan.records
            if enter(s, Records(r.starts[: record + 2], r.labels, r.times, r.sources, r.targets), record) == record:
                return NO_ROOM
            scan.entries[record] = at if top(s) > at else LEFT_OUT
        if scan.entries[record] == LEFT_OUT:
            return 0
        at = top(s)
        occurrences = contains(s, code, scan.entries[record])
        set_top(s, at)
        return occurrences

    @kernel
    def verify(s: Search, scan: Scan, code: I32, record: int) -> int:
        """Records stay in the arena until it is full."""
        for _ in range(2):
            occurrences = search(s, scan, code, record)
            if occurrences != NO_ROOM:
                return occurrences
            set_top(s, 0)
            for i in range(len(scan.entries)):
                scan.entries[i] = NOT_ENTERED
        return NO_ROOM

    return _matcher(verify, False)


@functools.cache
def matcher_of(enter: Enter, contains: Contains) -> Kernel[[Search, Scan, Codes, int], int]:
    """The matcher for one kind. It becomes a global whose name tells the compiling process how to make it again."""
    match, addresses = _specialised(enter, contains), [address_of(enter), address_of(contains)]
    if None not in addresses:
        globals()["+".join(map(str, addresses)).replace(".", "/")] = match
    return match


def __getattr__(name: str) -> Any:
    if "+" not in name:
        raise AttributeError(name)
    return matcher_of(*map(pkgutil.resolve_name, name.replace("/", ".").split("+")))
