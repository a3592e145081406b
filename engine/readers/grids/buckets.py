"""Put the rows of a log in order of id and time, however long one id's history is.

They are grouped by id and *bucket* of time. A bucket is no longer than the length that cuts the log, so it lies within
one session, or within two windows, and is held whole. Its id is the rows' own, then its number in ordered bytes.
"""

import math
from fractions import Fraction

import numpy as np

from vatmine.readers.grids.grouping import NO_CLASSES
from vatmine.readers.strings import concatenate, distinct_rows, joined, spelled_numbers
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.cells import Numbers
from vatmine.vat.bulk.parse.pieces import Coded, Rows
from vatmine.vat.bulk.parse.times import BILLION
from vatmine.vat.texts import Texts, gather, starts_of, texts_of

LONGEST = (1 << 63) - 1
NUMBER = np.dtype([("whole", ">u8"), ("part", ">u4")])  # of a bucket
CLASS = 0xFB  # opens a label that is a row's class; UTF-8 never holds it


def by_bucket(rows: Rows, length: Fraction, labeller: Labeller) -> Rows:
    """With the ids of their buckets. `length` is in the units of the times."""
    ids = rows.ids
    wholes = rows.whole // min(max(1, math.floor(length)), LONGEST)
    parts = rows.nanos // min(max(1, math.floor(length * BILLION)), BILLION)
    codes, distinct = distinct_rows(np.column_stack([ids[0], wholes, parts]).view(np.int32), labeller)
    owners, wholes, parts = distinct.view(np.int64).T
    names = ids.texts.take(owners) if isinstance(ids, Coded) else spelled_numbers(Numbers(owners, ids.mark))
    numbers = np.empty(len(owners), NUMBER)
    numbers["whole"], numbers["part"] = wholes.astype(np.uint64) + np.uint64(1 << 63), parts
    suffixes = Texts(np.arange(len(owners) + 1) * NUMBER.itemsize, numbers.view(np.uint8))
    pairs = np.arange(2 * len(owners)).reshape(2, -1).T
    return rows._replace(ids=Coded(codes, joined(pairs, concatenate([names, suffixes]), [b"", b"", b""])))


def owners_of(buckets: Texts) -> Texts:
    """The rows' own ids, from those of their buckets."""
    return gather(buckets.data, np.column_stack([buckets.starts[:-1], buckets.starts[1:] - NUMBER.itemsize]).ravel())


def with_classes_as_items(rows: Rows) -> Rows:
    """A class belongs to a record, not to a bucket. A row with no item gets an empty class, which keeps its time."""
    is_marked = (np.diff(rows.starts) == 0) | bool(len(rows.classes.codes))
    if not is_marked.any():
        return rows
    codes, names = rows.classes if len(rows.classes.codes) else (np.zeros(len(is_marked), np.int32), texts_of([b""]))
    marks = joined(np.arange(names.number)[:, None], names, [bytes([CLASS]), b""])
    items = np.insert(rows.items.codes, rows.starts[:-1][is_marked], rows.items.texts.number + codes[is_marked])
    return rows._replace(
        classes=NO_CLASSES,
        starts=rows.starts + starts_of(is_marked),
        items=Coded(items, concatenate([rows.items.texts, marks])),
    )
