"""Read an input with the readers alone, and give its records as plain Python values."""

import pytest

from vatmine.buffer.budget import MB, Budget
from vatmine.errors import InputError
from vatmine.options.labels import value_of
from vatmine.options.reading import Reading
from vatmine.readers.opening import open_input
from vatmine.storage.backends.memory import MemoryStorage
from vatmine.vat.records import Shape

ROOMY = Budget(256 * MB, 80 * MB, 20 * MB, 20 * MB, threads=2)
CRAMPED = Budget(256 * MB, 4096, 0, MB, threads=2, page=48)
SHAPES = {
    None: None,
    "itemset": (Shape.ITEMS, Shape.EVENTS),
    "sequence": (Shape.EVENTS, Shape.ITEMS),
    "walk": (Shape.EDGES, Shape.EVENTS, Shape.ITEMS),
    "tree": (Shape.TREE,),
    "graph": (Shape.GRAPH,),
}


class Read:
    """A record is a list of labels, or of tuples of a label and its time, its parent, or its source and target."""

    def __init__(self, data, kind=None, budget=ROOMY, **options):
        store = MemoryStorage()
        self.source = open_input(data, Reading(**options), SHAPES[kind], budget, lambda: store)
        self.records, self.ids, self.classes, self.batches = [], [], [], list(self.source.batches())
        for batch in self.batches:
            names = list(map(value_of, batch.labels.tolist()))
            starts, labels, *others = (column.tolist() for column in batch.records)
            rows = [names[label] for label in labels]
            rows = list(zip(rows, *filter(None, others), strict=True)) if any(others) else rows
            self.records += [rows[starts[i] : starts[i + 1]] for i in range(len(starts) - 1)]
            self.ids += map(value_of, batch.ids.tolist() if batch.ids else [])
            self.classes += map(value_of, batch.classes.tolist() if batch.classes else [])
        (self.clock,) = {batch.clock for batch in self.batches}
        self.notes = " ".join(self.source.notes)
        assert not list(store.keys()), "scratch pages were left behind"

    def by_id(self):
        return dict(zip(self.ids, self.records, strict=True))


def read(data, kind=None, **options):
    """The same records must come out whether or not everything is cut small and spills."""
    roomy, cramped = (Read(data, kind, budget, **options) for budget in (ROOMY, CRAMPED))
    assert (roomy.records, roomy.ids, roomy.classes) == (cramped.records, cramped.ids, cramped.classes)
    assert roomy.clock == cramped.clock
    return roomy


def refusal(data, kind=None, **options):
    messages = set()
    for budget in (ROOMY, CRAMPED):
        with pytest.raises(InputError) as caught:
            Read(data, kind, budget, **options)
        messages.add(caught.value.message)
    (message,) = messages
    assert "\n" not in message
    return message


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
