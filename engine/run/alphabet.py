"""The labels that a run's patterns may hold, numbered in text order."""

import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np

from vatmine.errors import AlphabetError, InputError
from vatmine.options.labels import TYPED, order_key, spell, text_of, value_of
from vatmine.storage.forks import cached_property
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.recode import Recode, inverse_of, recode_of
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import DROPPED, NO_WORDS
from vatmine.vat.texts import Texts, texts_of

BYTES_A_LABEL = 200  # beside its text
COPIES = 4  # of the text: as spelled, as files show it, as Python's values, and in a writer's notation
LONGEST_HINT = 500  # bytes; comparing longer labels takes too long
HINTS = 3
MOST_COMPARED = 1 << 16  # labels that are searched for a likeness; of more, only the commonest are
FEW_FREQUENT = 50_000  # labels; it decides a stored run's alphabet, so it is part of the format
AT_A_TIME = 1 << 15  # labels
FEW = 4  # labels, which are quicker to compare whole than a byte at a time


Entry = tuple[bytes, int, int]  # a label, its number in the dictionary, and its count


def _frequent(dictionary: Iterable[tuple[int, Texts, I64]], min_count: int) -> Iterator[Entry]:
    for first, texts, counts in dictionary:
        for i in np.flatnonzero(counts >= min_count).tolist():
            yield texts.at(i), first + i, int(counts[i])


def _listed(dictionary: Iterable[tuple[int, Texts, I64]], numbers: I32) -> Iterator[tuple[int, Texts, I64]]:
    """The dictionary, with a count of 0 for each label but these, which ascend."""
    for first, texts, counts in dictionary:
        start, stop = np.searchsorted(numbers, [first, first + texts.number])
        places, kept = numbers[start:stop] - first, np.zeros_like(counts)
        kept[places] = counts[places]
        yield first, texts, kept


def _sort_by_label(entries: list[Entry]) -> None:
    is_typed = any(label.startswith(TYPED) for label, _, _ in entries)
    entries.sort(key=(lambda entry: order_key(entry[0])) if is_typed else None)


def _commonest(entries: Iterable[Entry], number: int) -> list[Entry]:
    """Ties go by label. A heap would take twice the memory, for its keys."""
    kept, rest = list[Entry](), iter(entries)
    while more := list(islice(rest, AT_A_TIME)):
        kept += more
        _sort_by_label(kept)
        kept.sort(key=itemgetter(2), reverse=True)
        del kept[number:]
    return kept


class _Values(Sequence[Any]):
    """Decodes each label when it is asked for."""

    def __init__(self, spelled: list[bytes]) -> None:
        self._spelled = spelled

    def __len__(self) -> int:
        return len(self._spelled)

    def __getitem__(self, number: Any) -> Any:
        return value_of(self._spelled[number])


class Alphabet:
    """If it is not `roomy`, the labels' text fits in the budget only once, and no copy of all of it may be made."""

    def __init__(self, spelled: list[bytes], counts: I64, recode: Recode, roomy: bool = True) -> None:
        self.spelled, self.roomy = spelled, roomy
        self.counts = counts  # the records that hold each label
        self.recode = recode  # for each label of the data set's dictionary, its number here or DROPPED

    def __len__(self) -> int:
        return len(self.spelled)

    @classmethod
    def of(
        cls,
        data: Dataset,
        min_count: int,
        excluded: Iterable[bytes] = (),
        only: set[bytes] | None = None,
        most: int = 1 << 62,
        has_blank: bool = False,
        first: int | None = None,
        beside: Sequence[bytes] = (),
        among: I32 | None = None,
    ) -> "Alphabet":
        """The labels in at least `min_count` records, or the `first` so many by count. They may take `most` bytes.

        With `has_blank`, every record is taken to hold the empty label, whether or not it was stored with it.
        Where the labels are many, only the records that hold all those `beside` decide which are frequent.
        `among` leaves out the labels whose numbers in the dictionary it lacks. It ascends.
        """
        banned = set(excluded)
        dictionary = with_blank(data) if has_blank else _beside(data, beside, min_count)
        entries: Iterable[Entry] = _frequent(dictionary if among is None else _listed(dictionary, among), min_count)
        if first is not None:
            entries = _commonest(entries, min(first, most // BYTES_A_LABEL + 1) + len(banned))
        found: list[Entry] = []
        text = 0
        for label, number, count in entries:
            if label not in banned and (only is None or label in only) and len(found) != first:
                found.append((label, number, count))
                text += len(label)
            if len(found) * BYTES_A_LABEL + text > most:
                raise AlphabetError(f"over {len(found) - 1:,} labels are frequent; raise --memory or the threshold")
        _sort_by_label(found)
        numbers = np.array([number for _, number, _ in found], np.int32)
        recode = recode_of(numbers, np.arange(len(found), dtype=np.int32), data.facts.labels + has_blank)
        spelled, counts = [label for label, _, _ in found], np.array([count for _, _, count in found], np.int64)
        return cls(spelled, counts, recode, roomy=len(found) * BYTES_A_LABEL + COPIES * text <= most)

    def over(self, data: Dataset) -> "Alphabet":
        """The same labels, numbers and counts, for reading another data set."""
        found = ((number, self.find(value_of(label), DROPPED)) for label, number, _ in _frequent(data.labels(), 1))
        old, new = np.fromiter((pair for pair in found if pair[1] != DROPPED), np.dtype((np.int32, 2))).T
        recode = recode_of(old, new, data.facts.labels)
        return Alphabet(self.spelled, self.counts, recode, self.roomy)

    def narrowed(self, words: I32) -> tuple["Alphabet", I32]:
        """An alphabet that may be copied and has the labels among these words, and the words in its numbers."""
        if self.roomy:
            return self, words
        used = np.unique(words[words >= 0])
        narrow = Alphabet([self.spelled[number] for number in used.tolist()], self.counts[used], NO_WORDS)
        return narrow, np.where(words >= 0, np.searchsorted(used, words), words).astype(np.int32)

    @cached_property
    def dictionary_numbers(self) -> I32:
        """What each label is in the data set's dictionary."""
        return inverse_of(self.recode, len(self))

    @cached_property
    def lengths(self) -> I64:
        """The bytes of each label."""
        return np.fromiter(map(len, self.spelled), np.int64, len(self))

    @property
    def nbytes(self) -> int:
        """What it takes of the budget's share for labels."""
        copies = COPIES if self.roomy else 1
        return len(self) * BYTES_A_LABEL + copies * int(self.lengths.sum()) + self.recode.nbytes

    def crowds(self, most: int) -> bool:
        """Whether its labels are so many, for a share of `most` bytes, that their class may not fit an arena."""
        return len(self) * BYTES_A_LABEL > most // 2

    @cached_property
    def texts(self) -> Texts:
        """The labels as files show them."""
        return texts_of(text_of(label).encode() if label.startswith(TYPED) else label for label in self.spelled)

    @cached_property
    def values(self) -> Sequence[Any]:
        """The labels as they were given."""
        return list(map(value_of, self.spelled)) if self.roomy else _Values(self.spelled)

    @cached_property
    def _numbers(self) -> dict[bytes, int]:
        return {label: number for number, label in enumerate(self.spelled)}

    def find(self, label: Hashable, default: Any = None) -> Any:
        """The label's number, or `default`."""
        return next((self._numbers[form] for form in spellings(label) if form in self._numbers), default)


def _beside(data: Dataset, labels: Sequence[bytes], min_count: int) -> Iterator[tuple[int, Texts, I64]]:
    """The dictionary, or as much of it as a pattern with these labels can hold."""
    if not labels or sum(np.count_nonzero(counts >= min_count) for _, _, counts in data.labels()) <= FEW_FREQUENT:
        return data.labels()
    from vatmine.storage.session.companions import companions

    numbers = [
        first + texts.tolist().index(label)
        for first, texts, _ in data.labels()
        for label in labels
        if _holds(texts, label)
    ]
    return companions(data, numbers, min_count)


def with_blank(data: Dataset) -> Iterator[tuple[int, Texts, I64]]:
    """The dictionary, with the empty label in every record. If that is new, it is numbered after the others."""
    is_stored = False
    for first, texts, counts in data.labels():
        is_blank = np.diff(texts.starts) == 0
        is_stored |= bool(is_blank.any())
        yield first, texts, np.where(is_blank, data.facts.records, counts)
    if not is_stored:
        yield data.facts.labels, texts_of([b""]), np.array([data.facts.records])


def spellings(label: Hashable) -> list[bytes]:
    """A label as given and, failing that, as it would be had it come from a file, or from Python as a number."""
    if not isinstance(label, str):
        return [spell(label), str(label).encode()]
    tidied = unicodedata.normalize("NFC", label.strip())
    return [spell(label), spell(tidied), TYPED + tidied.encode()]


def _holds(texts: Texts, label: bytes) -> bool:
    starts = texts.starts[:-1][np.diff(texts.starts) == len(label)]
    for place, byte in enumerate(label):
        if len(starts) <= FEW:
            break
        starts = starts[texts.data[starts + place] == byte]
    return any(texts.data[start : start + len(label)].tobytes() == label for start in starts.tolist())


def _hint(data: Dataset, label: str) -> str:
    """The commonest labels that contain the text, in any case; failing those, the one that is most like it."""
    import difflib

    sought = label.strip().casefold()
    containing: list[tuple[bool, int, str]] = []
    nearest: dict[str, str] = {}
    for _, texts, counts in data.labels():
        short = np.flatnonzero(np.diff(texts.starts) <= LONGEST_HINT)
        shown = list(map(text_of, texts.take(short).tolist()))
        containing += [
            (text.casefold() != sought, -count, text)
            for text, count in zip(shown, counts[short].tolist(), strict=True)
            if sought in text.casefold()
        ]
        containing = sorted(containing)[:HINTS]
        if not containing:
            compared = np.argsort(-counts[short], kind="stable")[: -(-MOST_COMPARED // len(data.facts.label_pages))]
            nearest |= {shown[i].casefold(): shown[i] for i in compared.tolist()}
            nearest = {key: nearest[key] for key in difflib.get_close_matches(sought, nearest, 1, 0.0)}
    offered = [repr(text) for *_, text in containing] or list(map(repr, nearest.values()))
    return f"; the nearest {'is' if len(offered) == 1 else 'are'} {', '.join(offered)}" if offered else ""


def known_label(data: Dataset, label: Hashable, option: str) -> bytes:
    """The spelling that a label has in the data. If it is not there, the error suggests others."""
    forms = spellings(label)
    present = [form for _, texts, _ in data.labels() for form in forms if _holds(texts, form)]
    if present:
        return min(present, key=forms.index)
    raise InputError(f"{option}: the label {label!r} is not in the data{_hint(data, str(label))}")
