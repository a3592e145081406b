"""The labels that a run's patterns may hold, numbered in text order."""

import difflib
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from vatmine.errors import BudgetError, InputError
from vatmine.options.labels import TYPED, order_key, spell, text_of, value_of
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.bulk.texts import Texts, texts_of
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import DROPPED

BYTES_A_LABEL = 250


class Alphabet:
    def __init__(self, spelled: list[bytes], counts: I64, recode: I32) -> None:
        self.spelled = spelled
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
    ) -> "Alphabet":
        """The labels in at least `min_count` records, which may take `most` bytes."""
        banned = set(excluded)
        found: list[tuple[bytes, int, int]] = []
        for first, texts, counts in data.labels():
            for i in np.flatnonzero(counts >= min_count).tolist():
                if (label := texts.at(i)) not in banned and (only is None or label in only):
                    found.append((label, first + i, counts[i]))
            if len(found) * BYTES_A_LABEL > most:
                raise BudgetError(
                    f"over {most // BYTES_A_LABEL:,} labels are frequent; raise --memory or the threshold"
                )
        typed = any(label.startswith(TYPED) for label, _, _ in found)
        found.sort(key=(lambda entry: order_key(entry[0])) if typed else None)
        recode = np.full(data.facts.labels, DROPPED, np.int32)
        recode[[number for _, number, _ in found]] = np.arange(len(found))
        return cls([label for label, _, _ in found], np.array([count for _, _, count in found], np.int64), recode)

    def over(self, data: Dataset) -> "Alphabet":
        """The same labels, numbers and counts, for reading another data set."""
        recode = np.full(data.facts.labels, DROPPED, np.int32)
        for first, texts, _ in data.labels():
            recode[first : first + texts.number] = [self.find(value_of(label), DROPPED) for label in texts.tolist()]
        return Alphabet(self.spelled, self.counts, recode)

    @cached_property
    def texts(self) -> Texts:
        """The labels as files show them."""
        return texts_of(text_of(label).encode() if label.startswith(TYPED) else label for label in self.spelled)

    @cached_property
    def values(self) -> list[Any]:
        """The labels as they were given."""
        return list(map(value_of, self.spelled))

    @cached_property
    def _numbers(self) -> dict[bytes, int]:
        return {label: number for number, label in enumerate(self.spelled)}

    def find(self, label: Hashable, default: Any = None) -> Any:
        """The label's number, or `default`."""
        return next((self._numbers[form] for form in spellings(label) if form in self._numbers), default)


def spellings(label: Hashable) -> list[bytes]:
    """A label as given and, failing that, as it would be had it come from a file, or from Python as a number."""
    if not isinstance(label, str):
        return [spell(label), str(label).encode()]
    return [spell(label), TYPED + label.encode()]


def known_label(data: Dataset, label: Hashable, option: str) -> bytes:
    """The spelling that a label has in the data. If it is not there, the error suggests the nearest one."""
    forms = spellings(label)
    present = [form for _, texts, _ in data.labels() for form in set(texts.tolist()).intersection(forms)]
    if present:
        return min(present, key=forms.index)
    nearest: dict[str, str] = {}
    for _, texts, _ in data.labels():
        nearest |= {text.casefold(): text for text in map(text_of, texts.tolist())}
        nearest = {key: nearest[key] for key in difflib.get_close_matches(str(label).casefold(), nearest, 1, 0.0)}
    hint = "".join(f"; the nearest is {text!r}" for text in nearest.values())
    raise InputError(f"{option}: the label {label!r} is not in the data{hint}")
