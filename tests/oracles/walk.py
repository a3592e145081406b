"""Frequent walks by brute force. A record is a list of (source, target, time), and a pattern a tuple of labels."""

from collections import Counter
from itertools import combinations, pairwise

from oracles.sequence import select


def trail(labels):
    return [(source, target, time) for time, (source, target) in enumerate(pairwise(labels), 2)]


def ends(edges, exclude=()):
    """Each pattern that the record contains, with the numbers of the edges at which a match ends."""
    found = {}
    walks = [((source,), i) for i, (source, _, _) in enumerate(edges)]
    for earlier, last in walks:
        _, vertex, time = edges[last]
        for pattern in {(*part, vertex) for n in range(len(earlier)) for part in combinations(earlier, n + 1)}:
            if not set(pattern) & set(exclude):
                found.setdefault(pattern, set()).add(last)
        walks += [((*earlier, vertex), i) for i, edge in enumerate(edges) if edge[0] == vertex and edge[2] > time]
    return found


def parents(pattern):
    return set(combinations(pattern, len(pattern) - 1)) if len(pattern) > 2 else {()}


def mine(records, exclude=(), **options):
    counts = Counter(pattern for record in records for pattern in ends(record, exclude))
    return select(counts, len(records), parents, set, lambda pattern: len(pattern) - 1, **options)
