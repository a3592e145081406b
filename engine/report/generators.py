"""The minimal generators of a few closed patterns, from the records: the least sub-patterns with the same count."""

from typing import NamedTuple

import numpy as np

from vatmine.run.run import Run
from vatmine.storage.bitmaps import masks
from vatmine.vat.patterns import codes_of
from vatmine.vat.records import Records

Code = tuple[int, ...]
MOST = 12  # generators of one pattern
MOST_STEPS = 5000


class Generators(NamedTuple):
    codes: list[Code]
    more: bool  # there may be others


def _least(sets: np.ndarray) -> np.ndarray:
    """Of the columns that are not empty, those that contain no other."""
    sizes = np.bitwise_count(sets).sum(0)
    sets, sizes, kept = sets[:, sizes > 0], sizes[sizes > 0], [sets[:, :0]]
    while len(sizes):
        kept.append(sets[:, [sizes.argmin()]])
        others = (kept[-1] & ~sets).any(0)
        sets, sizes = sets[:, others], sizes[others]
    return np.hstack(kept)


def faces_of(run: Run, itemsets: list[Code]) -> list[list[Code]]:
    """For each closed itemset, the least sets of its items that some record lacks. Without one, it is the next closed
    itemset down."""
    if not itemsets:
        return []
    labels = np.unique(np.concatenate(itemsets))
    wholes = np.hstack([*masks(Records(*codes_of(itemsets)), labels, len(run.alphabet))])
    faces = [wholes[:, :0]] * len(itemsets)
    for held in run.db.masks(labels):
        faces = [_least(np.hstack([known, wholes[:, [i]] & ~held])) for i, known in enumerate(faces)]
    flags = (np.unpackbits(each.T.astype("<u8", order="C").view(np.uint8), 1, bitorder="little") for each in faces)
    return [[tuple(labels[np.flatnonzero(row)].tolist()) for row in rows] for rows in flags]


def meeting(faces: list[Code]) -> Generators:
    """A subset has a closed itemset's count exactly if it meets every face, and is minimal if no item can be spared."""
    sets, found = sorted(map(frozenset, faces), key=len), list[Code]()
    stack: list[tuple[frozenset[int], frozenset[int]]] = [(frozenset(), frozenset())]
    for _ in range(MOST_STEPS):
        if not stack or len(found) > MOST:
            break
        chosen, banned = stack.pop()
        shared = [face & chosen for face in sets]
        if len({items for items in shared if len(items) == 1}) < len(chosen):
            continue
        if all(shared):
            found.append(tuple(sorted(chosen)))
        else:
            items = sorted(sets[shared.index(frozenset())] - banned)[: MOST + 1]
            stack += [(chosen | {item}, banned.union(items[:i])) for i, item in reversed([*enumerate(items)])]
    return Generators(sorted(found[:MOST], key=lambda code: (len(code), code)), bool(stack) or len(found) > MOST)


def parents_of(run: Run, codes: list[Code]) -> dict[Code, set[Code]]:
    parents, owners = run.kind.parents(codes_of(codes))
    found: dict[Code, set[Code]] = {code: set() for code in codes}
    for parent, owner in zip(parents.tolist(), owners.tolist(), strict=True):
        found[codes[owner]].add(tuple(parent))
    return found


def descend(run: Run, closed: dict[Code, int], known: dict[Code, int]) -> list[Generators]:
    """For any kind: step down through parents of the same count, a few at a time. `known` caches counts."""
    levels = {code: [code] for code, count in closed.items() if count < run.records}
    found: dict[Code, list[Code]] = {code: [] if code in levels else [()] for code in closed}
    narrowed = set()
    while levels:
        parents = parents_of(run, sorted({code for level in levels.values() for code in level}))
        if unknown := sorted(set().union(*parents.values()) - known.keys()):
            known.update(zip(unknown, run.db.counts(codes_of(unknown)).tolist(), strict=True))
        for top, level in levels.items():
            equal = {code: {parent for parent in parents[code] if known[parent] == closed[top]} for code in level}
            found[top] += [code for code in level if not equal[code]]
            levels[top] = sorted(set().union(*equal.values()))
        narrowed |= {top for top, level in levels.items() if len(level) > MOST}
        levels = {top: level[:MOST] for top, level in levels.items() if level}
    return [Generators(found[top][::-1][:MOST], top in narrowed or len(found[top]) > MOST) for top in closed]
