"""The records of a session, whole: its root pages, from which every other page can be rebuilt.

Page `records/N` numbers its labels by itself and lists what each is in the dictionary, `labels/N`. Its records'
outcomes are in `outcomes/N`, and its rows' values in `values/N`.
"""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.storage.arrays import pack, unpack
from vatmine.storage.base import Bytes, Storage
from vatmine.storage.session.amounts import Extent
from vatmine.storage.session.kept_dictionary import KeptDictionary
from vatmine.storage.session.labels import LABELS_A_PAGE, LabelNumbering, LabelRoom
from vatmine.storage.session.recode import Recode
from vatmine.vat.bulk.dictionary import Dictionary, record_counts
from vatmine.vat.decimals import PLACES, from_limbs, limbs_of, scaled
from vatmine.vat.hashing import GOLDEN
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import FURTHER, NO_TIMES, Batch, Clock, Records, Shape
from vatmine.vat.texts import Texts, starts_of

MOST_RECORDS = (1 << 31) - 1
MOST_CLASSES = 1000
HELD_LABELS = 1 << 20  # for which a number each is held, by work that takes the dictionary in stretches


@dataclass
class Facts:
    """What the manifest says of the data."""

    shape: str
    records: int = 0
    rows: int = 0
    longest: int = 0
    pages: int = 0
    labels: int = 0
    label_cuts: list[int] = field(default_factory=list)  # the labels that follow a page which ended early
    has_ids: bool = False
    classes: list[str] = field(default_factory=list)  # each name's bytes, in hexadecimal
    class_sizes: list[int] = field(default_factory=list)
    clock: dict[str, Any] = field(default_factory=dict)
    outcome_limbs: int = 0  # none without outcomes
    outcome_places: int = 0
    outcome_total: int = 0  # in units of the last place
    has_values: bool = False
    value_places: int = 0
    has_losses: bool = False  # whether any value is negative
    has_label_sets: bool = False  # whether any node holds several labels
    segments: dict[str, list[int]] = field(default_factory=dict)  # by name, in hexadecimal, the pages of each
    edition: int = 0  # how many times records were added
    spans: list[list[int]] = field(default_factory=list)  # after that, the ranges of the pages' stored numbers
    label_editions: dict[str, int] = field(default_factory=dict)  # by page of labels, the edition that rewrote it
    last_id: str = ""  # in hexadecimal; of grouped records, the last in order
    outcome_extent: list[Any] = field(default_factory=list)  # the fields of an Extent
    value_extent: list[Any] = field(default_factory=list)

    @property
    def label_pages(self) -> list[range]:
        """The labels of each."""
        stretches = pairwise([0, *self.label_cuts, self.labels])
        firsts = [first for start, end in stretches for first in range(start, end, LABELS_A_PAGE)]
        return [range(first, end) for first, end in pairwise([*firsts, self.labels])]


def stored_pages(facts: Facts) -> Sequence[int]:
    """The number in the keys of each page."""
    return [number for first, stop in facts.spans for number in range(first, stop)] or range(facts.pages)


class Dataset:
    def __init__(self, storage: Storage, prefix: str, facts: Facts) -> None:
        self.storage, self.prefix, self.facts = storage, prefix, facts
        self.shape, self.clock = Shape(facts.shape), Clock(**facts.clock)
        self.class_names = [bytes.fromhex(name) for name in facts.classes]
        self.stored_pages = stored_pages(facts)
        self.roundings: list[str] = []  # what `write` has to say of numbers that it could not keep whole

    @classmethod
    def write(cls, storage: Storage, prefix: str, shape: Shape, batches: Iterable[Batch], room: LabelRoom) -> "Dataset":
        """Store the batches. Nothing refers to them until the caller commits the facts."""
        parts, facts, outcomes, values = room.parts, Facts(shape), Extent(), Extent()
        classes = KeptDictionary(parts, "classes")
        for name, holder in (("facts", facts), ("outcomes", outcomes), ("values", values)):
            parts.attributes(name, holder, *vars(holder))
        is_read: bool = parts.resumed("is read", lambda: is_read) or False
        if parts.has_kept:
            storage.delete(set(storage.keys(prefix)) - set(cls(storage, prefix, facts).keys()))
        with LabelNumbering(room) as labels:
            for batch in () if is_read else batches:
                if batch.records.number:
                    batch = _write_amounts(storage, prefix, facts, batch, outcomes, values)
                    _write_batch(storage, prefix, facts, batch, labels.epoch, classes)
                    _check_limits(facts, classes)
                    labels.end_page()
            is_read = True
            _write_labels(storage, prefix, facts, labels)
            _renumber(storage, prefix, labels, room)
        facts.classes, facts.class_sizes = [name.hex() for name in classes.texts.tolist()], classes.counts.tolist()
        dataset = cls(storage, prefix, facts)
        dataset.settle_scales(outcomes, values)
        if facts.outcome_limbs:
            facts.outcome_total = sum(from_limbs(dataset.outcomes(page).sum(axis=1)) for page in range(facts.pages))
        return dataset

    def settle_scales(self, outcomes: Extent, values: Extent) -> None:
        facts = self.facts
        facts.outcome_extent, facts.value_extent = list(astuple(outcomes)), list(astuple(values))
        if facts.outcome_limbs:
            facts.outcome_places, facts.outcome_limbs = outcomes.outcome_scale()
        facts.value_places = values.value_places()
        if facts.outcome_places < outcomes.places:
            self.roundings.append(f"outcomes are cut to {facts.outcome_places} decimals")
        if facts.value_places < values.places:
            self.roundings.append(f"values are rounded to {facts.value_places} decimals, so that sums have 18 digits")

    def label_key(self, page: int) -> str:
        edition = self.facts.label_editions.get(str(page))
        return f"{self.prefix}labels/{page}" + (f"-{edition}" if edition else "")

    def keys(self) -> Iterator[str]:
        yield from map(self.label_key, range(len(self.facts.label_pages)))
        facts = self.facts
        stored = {"records": True, "ids": facts.has_ids, "outcomes": facts.outcome_limbs, "values": facts.has_values}
        for name in filter(stored.get, stored):
            yield from (f"{self.prefix}{name}/{page}" for page in self.stored_pages)

    def labels(self, first_page: int = 0) -> Iterator[tuple[int, Texts, I64]]:
        """The dictionary in parts: the first label's number, the labels, and how many records hold each."""
        for page, numbers in enumerate(self.facts.label_pages[first_page:], first_page):
            lengths, data, counts = unpack(self.storage.get(self.label_key(page)))
            yield numbers.start, Texts(starts_of(lengths), data), counts.astype(np.int64)

    def _arrays(self, name: str, page: int) -> list[np.ndarray]:
        return unpack(self.storage.get(f"{self.prefix}{name}/{self.stored_pages[page]}"))

    def _columns(self, page: int) -> list[np.ndarray]:
        return self._arrays("records", page)

    def records(self, page: int, recode: Recode | None = None) -> Records:
        """The page's records, with `recode[n]` for the dictionary's label n; by default, with n."""
        lengths, numbers, labels, times, sources, targets, *_ = self._columns(page)
        sources = labels if self.shape is Shape.EDGES else sources
        recoded = (numbers.astype(np.int32) if recode is None else recode[numbers]).take(labels, mode="clip")
        return Records(
            starts_of(lengths), recoded, times.astype(np.int64), sources.astype(np.int32), targets.astype(np.int32)
        )

    def whole_records(self, page: int) -> Records:
        """With all their labels, numbered as in the dictionary."""
        return self.records(page)

    def digest(self) -> list[str]:
        """The same for two data sets with the same records, however those were cut into pages."""
        hashes = [hashlib.sha256(repr((self.shape, self.clock, self.class_names)).encode()) for _ in range(8)]
        amounts = [hashlib.sha256(), hashlib.sha256(b"%d" % self.facts.value_places)]
        for page in range(self.facts.pages):
            records, ids = self.records(page), self.ids(page)
            links = records[3:] if self.shape is not Shape.EDGES else ()
            columns = [np.diff(records.starts), records.times, *links, self.classes(page)]
            for each, column in zip(hashes, columns + ([np.diff(ids.starts), ids.data] if ids else []), strict=False):
                each.update(column.data)
            if self.facts.outcome_limbs:
                amounts[0].update(self.outcome_decimals(page).data)
            if self.facts.has_values:
                amounts[1].update(self.values(page).data)
        has_amounts = self.facts.outcome_limbs or self.facts.has_values
        hashes[0].update(b"%d" % self._label_sum())
        return [each.hexdigest() for each in (hashes + amounts if has_amounts else hashes)]

    def _label_marks(self) -> Iterator[tuple[int, np.ndarray]]:
        """A checksum of each label, in stretches: the number of the first, and the checksums."""
        start, held = 0, []
        for first, texts, _ in self.labels():
            held.append(np.fromiter(map(zlib.crc32, texts.tolist()), np.uint32))
            end = first + texts.number
            if end - start >= HELD_LABELS or end == self.facts.labels:
                yield start, np.concatenate(held)
                start, held = end, []

    def _label_sum(self) -> int:
        """The sum of a hash of each row's place and label, which can be taken for some labels at a time."""
        total = 0
        for first, marks in self._label_marks():
            rows_before = 0
            for page in range(self.facts.pages):
                labels = self.records(page).labels - first
                rows = np.flatnonzero((labels >= 0) & (labels < len(marks)))
                words = _scrambled(_scrambled((rows + rows_before).astype(np.uint64)) + marks[labels[rows]])
                total += int(words.sum())
                rows_before += len(labels)
        return total % (1 << 64)

    def classes(self, page: int) -> I32:
        """Each record's place in `class_names`."""
        return self._columns(page)[6].astype(np.int32)

    def outcome_decimals(self, page: int) -> I64:
        return np.column_stack(self._arrays("outcomes", page)).astype(np.int64)

    def outcomes(self, page: int) -> I64:
        """A row for each limb and a column for each record: see `decimals.limbs_of`. The unit is the last place."""
        return limbs_of(self.outcome_decimals(page), self.facts.outcome_places, self.facts.outcome_limbs)

    def values(self, page: int) -> I64:
        """The value of each row of the page's records, in units of the last place. No sum of them reaches 2**62."""
        codes, *columns = self._arrays("values", page)
        return scaled(np.column_stack(columns).astype(np.int64), self.facts.value_places).take(codes)

    def value_decimals(self, page: int) -> I64:
        codes, *columns = self._arrays("values", page)
        return np.column_stack(columns).astype(np.int64).take(codes, axis=0)

    def first_record(self, page: int) -> int:
        return int(self._columns(page)[7][0])

    def ids(self, page: int) -> Texts | None:
        """The users' ids of the page's records; None if a record's id is its position."""
        if not self.facts.has_ids:
            return None
        lengths, data = self._arrays("ids", page)
        return Texts(starts_of(lengths), data)


def _scrambled(words: np.ndarray) -> np.ndarray:
    for _ in range(2):
        words = (words ^ words >> np.uint64(32)) * np.uint64(GOLDEN % (1 << 64))
    return np.asarray(words ^ words >> np.uint64(32))


def _write_labels(storage: Storage, prefix: str, facts: Facts, labels: LabelNumbering) -> None:
    written = facts.label_pages
    is_short = bool(written) and len(written[-1]) < LABELS_A_PAGE
    for page, ((starts, data), counts) in enumerate(labels.pages(), len(written)):
        storage.put(f"{prefix}labels/{page}", pack([np.diff(starts), data[starts[0] : starts[-1]], counts]))
        if is_short:
            facts.label_cuts.append(facts.labels)
        facts.labels += len(counts)
        is_short = len(counts) < LABELS_A_PAGE


def _renumber(storage: Storage, prefix: str, labels: LabelNumbering, room: LabelRoom) -> None:
    """Where checkpoints are made, no page is replaced before one holds all the new pages. A kill then loses none."""
    parts, aside = room.parts, room.parts.scratch(room.scratch)
    waiting: list[int] = parts.resumed("to replace", lambda: waiting) or [0, 0]  # a range of pages

    def put_in_place(page: int, renumbered: Bytes) -> None:
        storage.delete([f"{prefix}records/{page}"])
        storage.put(f"{prefix}records/{page}", renumbered)

    for page, final in labels.renumberings():
        lengths, numbers, *others = unpack(storage.get(f"{prefix}records/{page}"))
        renumbered = pack([lengths, final[numbers], *others])
        if parts.keeps:
            aside().put(f"renumbered/{page}", renumbered)
            waiting[1] = page + 1
        else:
            put_in_place(page, renumbered)
    if waiting[1]:
        parts.settle()
    for page in range(*waiting):
        room.watch("numbering labels in", page, "pages", page / waiting[1])
        put_in_place(page, aside().get(f"renumbered/{page}"))
        waiting[0] = page + 1
        parts.pause()


def _write_amounts(
    storage: Storage, prefix: str, facts: Facts, batch: Batch, outcomes: Extent, values: Extent
) -> Batch:
    """Gives what remains to be written."""
    if batch.outcomes is not None:
        facts.outcome_limbs = 1  # until all are known
        outcomes.add(batch.outcomes)
        storage.put(f"{prefix}outcomes/{facts.pages}", pack(list(batch.outcomes.T)))
    if facts.pages and facts.has_values != (batch.values is not None):
        raise InputError("only some of the files have values; give them to all, or mine the files apart")
    if batch.values is None:
        return batch
    uses = np.bincount(batch.records.times, minlength=len(batch.values))
    used, codes = batch.values[uses > 0], (np.cumsum(uses > 0) - 1)[batch.records.times]
    values.add(used, uses[uses > 0])
    facts.has_values = True
    facts.has_losses |= bool((used[:, :PLACES] < 0).any())
    storage.put(f"{prefix}values/{facts.pages}", pack([codes, *used.T]))
    return replace(batch, records=batch.records._replace(times=NO_TIMES))


def _write_batch(
    storage: Storage, prefix: str, facts: Facts, batch: Batch, labels: Dictionary, classes: Dictionary
) -> None:
    records, lengths = batch.records, np.diff(batch.records.starts)
    numbers = labels.add(batch.labels)
    if not np.diff(np.sort(numbers)).all():  # a label that is listed twice must count once in a record
        numbers, places = np.unique(numbers, return_inverse=True)
        records = records._replace(labels=places.astype(np.int32)[records.labels])
    labels.counts[numbers] += record_counts(records.starts, records.labels, len(numbers))
    class_numbers = np.zeros(0, np.int32)
    if batch.classes is not None:
        class_numbers = classes.add(batch.classes)
        classes.counts[:] += np.bincount(class_numbers, minlength=classes.number).astype(np.int32)
    columns = [lengths, numbers, *records[1:], class_numbers, np.array([facts.records])]
    storage.put(f"{prefix}records/{facts.pages}", pack(columns))
    if batch.ids is not None:
        starts, facts.last_id = batch.ids.starts, batch.ids.at(records.number - 1).hex()
        storage.put(f"{prefix}ids/{facts.pages}", pack([np.diff(starts), batch.ids.data[starts[0] : starts[-1]]]))
    facts.has_ids, facts.clock = batch.ids is not None, asdict(batch.clock)
    facts.has_label_sets |= bool(records.sources.min(initial=0) <= FURTHER)
    facts.pages += 1
    facts.records += records.number
    facts.rows += len(records.labels)
    facts.longest = max(facts.longest, int(lengths.max()))


def _check_limits(facts: Facts, classes: Dictionary) -> None:
    if facts.records > MOST_RECORDS:
        raise InputError(f"the input has more than {MOST_RECORDS:,} records, which is the limit; mine it in parts")
    if classes.number > MOST_CLASSES:
        raise InputError(f"the records have more than {MOST_CLASSES:,} classes, which is the limit; group them first")
