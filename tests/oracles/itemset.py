from collections import Counter
from itertools import combinations


def frequent(records, min_count, exclude=()):
    counts = Counter()
    for record in records:
        items = sorted(set(record) - set(exclude))
        counts.update(subset for size in range(1, len(items) + 1) for subset in combinations(items, size))
    return {pattern: count for pattern, count in counts.items() if count >= min_count}


def answer(records, min_count, only=None, min_size=1, max_size=None, include=(), exclude=()):
    every = frequent(records, min_count, exclude)
    labels = {label for pattern in every for label in pattern}

    def selected(pattern, count):
        larger = [every.get(tuple(sorted({*pattern, label}))) for label in labels - set(pattern)]
        smaller = [every.get(subset, len(records)) for subset in combinations(pattern, len(pattern) - 1)]
        verdicts = {"closed": count not in larger, "maximal": not any(larger), "generators": count not in smaller}
        return verdicts.get(only, True)

    return {
        pattern: count
        for pattern, count in every.items()
        if min_size <= len(pattern) <= (max_size or len(pattern))
        and set(include) <= set(pattern)
        and selected(pattern, count)
    }


def in_order(counts):
    return sorted(counts.items(), key=lambda each: (-each[1], len(each[0]), each[0]))


def frequent_by_intersection(records, min_count):
    """For records too long to list the subsets of."""
    holders = {}
    for number, record in enumerate(records):
        for label in record:
            holders[label] = holders.get(label, 0) | 1 << number
    found = {}

    def grow(prefix, members):
        for i, (label, held) in enumerate(members):
            found[*prefix, label] = held.bit_count()
            grow((*prefix, label), [(b, held & h) for b, h in members[i + 1 :] if (held & h).bit_count() >= min_count])

    grow((), [member for member in sorted(holders.items()) if member[1].bit_count() >= min_count])
    return found


def closed_or_maximal(every, only):
    beaten = {
        subset
        for pattern, count in every.items()
        for subset in combinations(pattern, len(pattern) - 1)
        if only == "maximal" or every.get(subset) == count
    }
    return {pattern: count for pattern, count in every.items() if pattern not in beaten}
