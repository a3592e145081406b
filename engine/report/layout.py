"""Where things go. A layout depends only on the shape, which many patterns share."""

from collections.abc import Sequence
from functools import lru_cache
from graphlib import TopologicalSorter
from statistics import fmean

import numpy as np

from vatmine.errors import need
from vatmine.vat.jit import F64

SWEEPS, MOST_STEPS, SETTLED = 4, 300, 1e-3
Pairs = tuple[tuple[int, int], ...]


def rows_of(number: int, edges: Sequence[tuple[int, int]]) -> list[list[int]]:
    """The nodes of an acyclic graph in rows, so that edges point down and seldom cross (Sugiyama's method)."""
    above: list[list[int]] = [[] for _ in range(number)]
    below: list[list[int]] = [[] for _ in range(number)]
    for start, end in edges:
        above[end].append(start)
        below[start].append(end)
    depths: dict[int, int] = {}
    for node in TopologicalSorter(dict(enumerate(above))).static_order():
        depths[node] = 1 + max((depths[other] for other in above[node]), default=-1)
    rows = [[node for node in range(number) if depths[node] == depth] for depth in sorted({*depths.values()})]
    places = {node: (i + 0.5) / len(row) for row in rows for i, node in enumerate(row)}
    for neighbours, sweep in [(below, rows[::-1]), (above, rows)] * SWEEPS:
        for row in sweep:
            centres = {node: fmean([places[other] for other in neighbours[node] or [node]]) for node in row}
            row.sort(key=centres.__getitem__)
            places |= {node: (i + 0.5) / len(row) for i, node in enumerate(row)}
    return rows


def tree_places(parents: Sequence[int], widths: Sequence[float]) -> F64:
    """(x, depth) for nodes in preorder: each is centred over the room that its subtree takes."""
    below = np.zeros(len(parents) + 1)  # the last place serves the root's parent, -1
    for node in reversed(range(len(parents))):
        below[parents[node]] += max(widths[node], below[node])
    free, places = np.zeros(len(parents) + 1), np.full((len(parents) + 1, 2), -1.0)
    for node, parent in enumerate(parents):
        room = max(widths[node], below[node])
        places[node] = free[parent] + room / 2, places[parent, 1] + 1
        free[node] = free[parent] + (room - below[node]) / 2
        free[parent] += room
    return places[:-1]


def _lying(places: F64, edges: Pairs) -> F64:
    """Turned so that the longest extent is horizontal, and scaled so that a usual edge has length 1."""
    centred = places - places.mean(0)
    turned = centred @ np.linalg.svd(centred)[2].T
    lengths = [float(np.linalg.norm(turned[a] - turned[b])) for a, b in edges if a != b]
    scaled: F64 = turned / (np.median(lengths or [1.0]) or 1.0)
    return scaled


def _distances(number: int, edges: Pairs) -> F64:
    """In edges. The pieces of a record that is not connected are one further apart than any other vertices."""
    apart = np.where(np.eye(number), 0, np.inf)
    for a, b in edges:
        apart[a, b] = apart[b, a] = 1
    for via in range(number):
        apart = np.minimum(apart, apart[:, [via]] + apart[[via]])
    return np.asarray(np.minimum(apart, apart[np.isfinite(apart)].max() + 1))


@lru_cache(4096)
def graph_places(number: int, edges: Pairs) -> F64:
    """Stress majorization, from classical scaling."""
    if number < 2:
        return np.zeros((number, 2))
    apart, centring = _distances(number, edges), np.eye(number) - 1 / number
    values, vectors = np.linalg.eigh(centring @ apart**2 @ centring / -2)
    turns = 2 * np.pi * np.arange(number) / number  # without a nudge, twin leaves would stay on one spot
    places = vectors[:, -2:] * np.sqrt(values[-2:].clip(0)) + np.column_stack([np.cos(turns), np.sin(turns)]) / 10
    weights = (1 - np.eye(number)) / apart.clip(1) ** 2
    inverse = np.linalg.pinv(np.diag(weights.sum(1)) - weights, hermitian=True)
    for _ in range(MOST_STEPS):
        pulls = weights * apart / np.linalg.norm(places[:, None] - places, axis=2).clip(1e-9)
        before, places = places, inverse @ (np.diag(pulls.sum(1)) - pulls) @ places
        if np.abs(places - before).max() < SETTLED:
            break
    return _lying(places, edges)


@lru_cache(4096)
def molecule_places(number: int, edges: Pairs) -> F64:
    chem, depictor = need("rdkit.Chem", "chem"), need("rdkit.Chem.rdDepictor", "chem")
    skeleton = chem.RWMol()
    for _ in range(number):
        skeleton.AddAtom(chem.Atom(6))
    for a, b in edges:
        skeleton.AddBond(a, b, chem.BondType.SINGLE)
    skeleton.UpdatePropertyCache(strict=False)
    depictor.Compute2DCoords(skeleton)
    return _lying(skeleton.GetConformer().GetPositions()[:, :2], edges)
