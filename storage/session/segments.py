"""The segments of a data set. Each page holds records of one segment, so a segment is a list of pages."""

from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.subsets import Subset, Superset


def segments_of_pages(data: Dataset) -> list[str]:
    """The name of each page's segment, in hexadecimal. It is empty where there are none."""
    names = {number: name for name, numbers in data.facts.segments.items() for number in numbers}
    return [names.get(number, "") for number in data.stored_pages]


def segment_of(shared: Superset, name: str) -> Subset:
    """An unknown name has no records."""
    return Subset(shared, shared.whole.facts.segments.get(name, []))
