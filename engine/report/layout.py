"""Where things go, as the layout libraries decide. They see only shapes, which many patterns share."""

from collections.abc import Sequence
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from vatmine.errors import need
from vatmine.vat.jit import F64

Pairs = tuple[tuple[int, int], ...]


def rows_of(number: int, edges: Sequence[tuple[int, int]]) -> list[list[int]]:
    """The nodes of an acyclic graph in rows, so that edges point down and seldom cross (Sugiyama's method)."""
    if not number:
        return []
    graphs, layouts = need("grandalf.graphs", "report"), need("grandalf.layouts", "report")
    *vertices, root = [graphs.Vertex(node) for node in (*range(number), None)]  # the library wants one component
    for vertex in (*vertices, root):
        vertex.view = SimpleNamespace(w=1, h=1)
    links = [graphs.Edge(root, vertices[node]) for node in sorted(set(range(number)) - {end for _, end in edges})]
    links += [graphs.Edge(vertices[start], vertices[end]) for start, end in edges]
    layout = layouts.SugiyamaLayout(graphs.graph_core([root, *vertices], links))
    layout.init_all(roots=[root], inverted_edges=[])
    for _ in layout.ordering_step():
        pass
    return [[vertex.data for vertex in row if isinstance(vertex, graphs.Vertex)] for row in layout.layers[1:]]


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


@cache
def _thread_pools() -> Any:
    need("scipy.optimize", "report")
    return need("threadpoolctl", "report").ThreadpoolController()


@lru_cache(4096)
def graph_places(number: int, edges: Pairs) -> F64:
    networkx = need("networkx", "report")
    graph = networkx.empty_graph(number)
    graph.add_edges_from(edges)
    distances = networkx.floyd_warshall_numpy(graph)
    apart = np.minimum(distances, distances[np.isfinite(distances)].max() + 1)  # a record may be in several pieces
    # From a circle alone, chains may stay folded; from the spectrum alone, twin leaves may stay on one spot.
    spectral, circle = networkx.spectral_layout(graph), networkx.circular_layout(graph)
    start = {vertex: spectral[vertex] + circle[vertex] / 10 for vertex in graph}
    with _thread_pools().limit(limits=1):  # on such small matrices, threads only wait for each other
        places = networkx.kamada_kawai_layout(graph, {a: dict(enumerate(row)) for a, row in enumerate(apart)}, start)
    return _lying(np.array([places[vertex] for vertex in range(number)], float), edges)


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
