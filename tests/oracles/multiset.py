"""Frequent multisets by brute force. A record is a list of labels, and a pattern a sorted tuple."""

from collections import Counter
from itertools import combinations

from oracles.sequence import select


def parents(pattern):
    return set(combinations(pattern, len(pattern) - 1))


def mine(records, exclude=(), **options):
    bags = [sorted(label for label in record if label not in exclude) for record in records]
    counts = Counter(part for bag in bags for part in {p for n in range(len(bag)) for p in combinations(bag, n + 1)})
    return select(counts, len(records), parents, set, len, **options)
