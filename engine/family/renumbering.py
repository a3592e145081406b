"""Patterns in the label numbers of another alphabet, or of the dictionary."""

from vatmine.storage.session.recode import Recode
from vatmine.vat.bulk.family.batches import Patterns


def renumbered(batch: Patterns, numbers: Recode) -> Patterns:
    """Every alphabet is in the same order, so a code stays canonical."""
    words = batch.codes.words.copy()
    words[words >= 0] = numbers[words[words >= 0]]
    return batch._replace(codes=batch.codes._replace(words=words))
