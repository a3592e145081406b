"""A graph pattern as Python users see it, and its conversions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from operator import index
from typing import Any, NamedTuple

from vatmine.errors import InputError, need

FORM = 'give {"labels": [...], "edges": [[from, to, label], ...]}, connected and with at least one edge'
ELEMENTS = """
    * H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb Mo
    Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl
    Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og
""".split()
ATOMS = {name: f"[#{number}]" for number, symbol in enumerate(ELEMENTS) for name in (symbol, str(number))}
BONDS = (
    {"1": "-", "2": "=", "3": "#", "4": ":", "": "~"} | {bond: bond for bond in "-=#:$"} | {"~": "!-!=!#!:!$"}
)  # "~" labels other bonds

Edge = tuple[int, int, Any]


class GraphPattern(NamedTuple):
    """The vertices' labels, and the edges as (from, to, label), where a vertex is its place in `labels`.

    Where vertices hold sets of labels, each of `labels` is a frozenset.
    """

    labels: tuple[Any, ...]
    edges: tuple[Edge, ...]
    directed: bool = False

    def to_networkx(self) -> Any:
        """A Graph or DiGraph whose nodes and edges each have a `label`; a multigraph if some edges are parallel."""
        pairs = {(a, b) if self.directed else (min(a, b), max(a, b)) for a, b, _ in self.edges}
        name = "Multi" * (len(pairs) < len(self.edges)) + "Di" * self.directed + "Graph"
        graph = getattr(need("networkx", "graphs"), name)()
        graph.add_nodes_from((vertex, {"label": label}) for vertex, label in enumerate(self.labels))
        graph.add_edges_from((a, b, {"label": label}) for a, b, label in self.edges)
        return graph

    def to_smarts(self) -> str:
        """For vertices labelled by element symbol or atomic number, and edges by `-` `=` `#` `:` or 1 to 4."""
        pairs = {frozenset(edge[:2]) for edge in self.edges if edge[0] != edge[1]}
        if self.directed or len(pairs) < len(self.edges):
            raise InputError("SMARTS has no directed edges, loops or parallel edges; use to_networkx()")
        texts = [_symbol(ATOMS, label, "an element symbol or atomic number") for label in self.labels]
        order, tree, closings = spanning_tree(self)
        for ring, (a, b, label) in enumerate(closings, 1):
            for end in (a, b):
                texts[end] += _bond(label) + (str(ring) if ring < 10 else f"%{ring}" if ring < 100 else f"%({ring})")
        branches: dict[int, list[str]] = defaultdict(list)
        for vertex in reversed(order):
            last, *others = branches[vertex] or [""]
            texts[vertex] += "".join(f"({branch})" for branch in reversed(others)) + last
            if vertex in tree:
                a, b, label = tree[vertex]
                branches[a + b - vertex].append(_bond(label) + texts[vertex])
        return texts[0]


def _symbol(symbols: dict[str, str], label: Any, wanted: str) -> str:
    if str(label) not in symbols:
        raise InputError(f"the label {label!r} is not {wanted}, so the pattern has no SMARTS; use to_networkx()")
    return symbols[str(label)]


def _bond(label: Any) -> str:
    return _symbol(BONDS, label, "a bond (- = # : or 1 to 4)")


def _incident(graph: GraphPattern) -> dict[int, list[Edge]]:
    edges = defaultdict(list)
    for edge in dict.fromkeys(graph.edges):
        for end in {edge[0], edge[1]}:
            edges[end].append(edge)
    return edges


def spanning_tree(graph: GraphPattern) -> tuple[list[int], dict[int, Edge], list[Edge]]:
    """The vertices that vertex 0 reaches, in order; the edge that reaches each; and the other edges."""
    incident, order, tree = _incident(graph), [0], {}
    for vertex in order:
        for edge in incident[vertex]:
            other = edge[0] + edge[1] - vertex
            if other and other not in tree:
                tree[other] = edge
                order.append(other)
    taken = set(tree.values())
    return order, tree, [edge for edge in graph.edges if edge not in taken]


def pattern_of(given: Any, directed: bool) -> GraphPattern:
    """From a pattern, its JSON form or a NetworkX graph, without repeated edges."""
    try:
        if hasattr(given, "adj"):
            places = {node: place for place, node in enumerate(given)}
            labels = [data.get("label", node) for node, data in given.nodes(data=True)]
            listed = [(places[a], places[b], label) for a, b, label in given.edges(data="label", default="")]
        else:
            labels, listed = (given["labels"], given["edges"]) if isinstance(given, Mapping) else given[:2]
        triples = [(*edge, "") if len(edge) == 2 else edge for edge in listed]
        edges = [(index(a), index(b), label) for a, b, label in triples]
        edges = edges if directed else [(min(a, b), max(a, b), label) for a, b, label in edges]
        pattern = GraphPattern(tuple(labels), tuple(dict.fromkeys(edges)), directed)
        ends = {end for edge in edges for end in edge[:2]}
        if edges and ends == set(range(len(pattern.labels))) == set(spanning_tree(pattern)[0]):
            return pattern
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(f"{given!r} is not a graph pattern; {FORM}")


def mappings(pattern: GraphPattern, record: GraphPattern) -> Iterator[tuple[int, ...]]:
    """Each embedding, as the record's vertex for each of the pattern's, which each have an edge to an earlier one."""
    present = {*record.edges, *(() if pattern.directed else ((b, a, label) for a, b, label in record.edges))}
    around, incident = _incident(record), _incident(pattern)
    stack: list[tuple[int, ...]] = [()]
    while stack:
        image = stack.pop()
        if (vertex := len(image)) == len(pattern.labels):
            yield image
            continue
        needed = [edge for edge in incident[vertex] if max(edge[:2]) == vertex]
        near = image[min(min(edge[:2]) for edge in needed)] if vertex else None
        places = range(len(record.labels)) if near is None else {a + b - near for a, b, _ in around[near]}
        for place in sorted(places, reverse=True):
            longer = (*image, place)
            if record.labels[place] == pattern.labels[vertex] and place not in image:
                if all((longer[a], longer[b], label) in present for a, b, label in needed):
                    stack.append(longer)
