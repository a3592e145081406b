"""Frequent sequences by brute force. A record is a list of (time, items), and a pattern a tuple of sorted tuples."""

from collections import Counter
from itertools import combinations, pairwise, product


def ends(record, induced=False, min_gap=0, max_gap=float("inf"), max_span=float("inf"), exclude=()):
    """Each pattern that the record contains, with the times of the events at which a match ends."""
    found = {}
    for length in range(1, len(record) + 1):
        for places in combinations(range(len(record)), length):
            times = [record[place][0] for place in places]
            if induced and places[-1] - places[0] >= length:
                continue
            if times[-1] - times[0] > max_span or not all(min_gap <= b - a <= max_gap for a, b in pairwise(times)):
                continue
            events = [sorted(set(record[place][1]) - set(exclude)) for place in places]
            parts = [[part for n in range(len(event)) for part in combinations(event, n + 1)] for event in events]
            for pattern in product(*parts):
                found.setdefault(pattern, set()).add(times[-1])
    return found


def parents(pattern, contiguous=False):
    for i, event in enumerate(pattern):
        if not contiguous or len(event) > 1 or i in (0, len(pattern) - 1):
            for item in event:
                rest = tuple(other for other in event if other != item)
                yield (*pattern[:i], *([rest] if rest else []), *pattern[i + 1 :])


def select(counts, records, parents, labels, size, min_count=1, only=None, min_size=1, max_size=None, include=()):
    """What the options report of all the patterns that occur. `parents` gives () for the empty pattern."""
    frequent = {pattern: count for pattern, count in counts.items() if count >= min_count}
    below = {(): set()}
    for pattern in sorted(frequent, key=size):
        below[pattern] = {sub for parent in parents(pattern) for sub in (parent, *below[parent])}
    known = frequent | {(): records}
    pairs = [(sub, pattern) for pattern in frequent for sub in below[pattern]] if only else []
    dropped = {
        None: set(),
        "closed": {sub for sub, pattern in pairs if known[sub] == known[pattern]},
        "maximal": {sub for sub, _ in pairs},
        "generators": {pattern for sub, pattern in pairs if known[sub] == known[pattern]},
    }[only]
    return {
        pattern: count
        for pattern, count in frequent.items()
        if pattern not in dropped
        and min_size <= size(pattern) <= (max_size or size(pattern))
        and set(include) <= set(labels(pattern))
    }


def mine(records, **options):
    bounds = {name: options.pop(name) for name in {"induced", "min_gap", "max_gap", "max_span", "exclude"} & {*options}}
    counts = Counter(pattern for record in records for pattern in ends(record, **bounds))
    contiguous = bounds.get("induced") or "max_gap" in bounds
    return select(
        counts,
        len(records),
        lambda pattern: parents(pattern, contiguous),
        lambda pattern: sum(pattern, ()),
        lambda pattern: sum(map(len, pattern)),
        **options,
    )
